package io.letomq.core.internal.admin;

import io.letomq.core.internal.commit.CommitBatcher;
import io.letomq.core.internal.rules.Names;
import io.letomq.core.management.StoredUser;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.store.Change;
import io.letomq.core.store.RecordSpaces;
import io.letomq.core.store.Recovered;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** The logins that are kept in the store. */
final class StoredUsers {
  private static final String SPACE = RecordSpaces.USERS;
  private static final int MAX_USERS = 100_000;

  private final CommitBatcher log;
  private final Map<String, StoredUser> byName = new TreeMap<>();
  private final CompletableFuture<Boolean> loaded = new CompletableFuture<>();

  StoredUsers(CommitBatcher log) {
    this.log = log;
  }

  void load(Recovered recovered) {
    log.readSpace(recovered, SPACE, record -> byName.put(record.key(), StoredUser.of(record)))
        .thenAccept(loaded::complete);
  }

  CompletableFuture<List<StoredUser>> list() {
    return loaded.thenApply(done -> List.copyOf(byName.values()));
  }

  StoredUser put(StoredUser user) {
    checkLoaded();
    if (byName.size() >= MAX_USERS && !byName.containsKey(user.name()))
      throw new BrokerException(
          Reason.LIMIT_EXCEEDED,
          "The store holds %d users, the most allowed. Remove one.".formatted(MAX_USERS));
    Names.check(user.name());
    log.add(new Change.PutRecord(user.toRecord()));
    byName.put(user.name(), user);
    return user;
  }

  StoredUser setRoles(String name, List<String> roles) {
    checkLoaded();
    StoredUser user = byName.get(name);
    if (user == null)
      throw new BrokerException(
          Reason.INVALID_ARGUMENT,
          "The store has no user '%s', and a new user needs a password.".formatted(name));
    return put(new StoredUser(name, user.passwordHash(), roles));
  }

  StoredUser remove(String name) {
    checkLoaded();
    StoredUser user = byName.remove(name);
    if (user == null)
      throw AdminChanges.notFound("The store has no user '%s'. Check the name.".formatted(name));
    log.add(new Change.DeleteRecord(SPACE, name));
    return user;
  }

  private void checkLoaded() {
    if (!loaded.isDone())
      throw new BrokerException(
          Reason.LIMIT_EXCEEDED, "The broker is still reading its users. Try again shortly.");
  }
}
