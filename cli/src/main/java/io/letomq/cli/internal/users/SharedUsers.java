package io.letomq.cli.internal.users;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.letomq.console.UserDirectory;
import io.letomq.core.engine.BrokerEngine;
import io.letomq.core.management.Management;
import io.letomq.core.management.StoredUser;
import io.letomq.core.node.Activation;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.store.Entry;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps the authenticator in step with the users in the store, and edits those. */
public record SharedUsers(LocalUsers authenticator) implements UserDirectory, Activation {
  private static final long LOAD_SECONDS = 60;

  @Override
  public AutoCloseable activate(BrokerEngine engine) throws IOException {
    try {
      refresh(engine.management()).orTimeout(LOAD_SECONDS, TimeUnit.SECONDS).join();
    } catch (CompletionException unreadable) {
      throw new IOException(
          "The users in the store cannot be read: " + unreadable.getCause(), unreadable);
    }
    // They outlast the term, so that operators can log in to learn why it ended.
    return () -> {};
  }

  @Override
  public CompletableFuture<List<Entry>> list(Management management) {
    return management
        .storedUsers()
        .thenApply(
            stored ->
                Stream.concat(
                        authenticator.accountsInFile().values().stream()
                            .map(account -> new Entry(account.name(), account.roles(), false)),
                        stored.stream().map(SharedUsers::entry))
                    .toList());
  }

  @Override
  public CompletableFuture<Entry> put(
      Management management, String name, @Nullable String password, List<String> roles) {
    return management
        .mayChange()
        // The hash is slow, so it is made off the loop, and not for someone who will be refused.
        .thenComposeAsync(
            mayChange -> {
              if (!mayChange) return completedFuture("");
              if (password != null)
                return completedFuture(checked(name, roles, () -> hash(password)));
              return management
                  .storedUsers()
                  .thenApply(stored -> checked(name, roles, () -> presentHash(name, stored)));
            })
        .thenCompose(hash -> management.putUser(new StoredUser(name, hash, roles)))
        .thenCompose(user -> refresh(management).thenApply(done -> entry(user)));
  }

  @Override
  public CompletableFuture<Entry> remove(Management management, String name) {
    return management
        .removeUser(name)
        .thenCompose(user -> refresh(management).thenApply(done -> entry(user)));
  }

  private CompletableFuture<Void> refresh(Management management) {
    return management.storedUsers().thenAccept(authenticator::share);
  }

  private static PasswordHash hash(String password) {
    if (password.isEmpty()) throw new IllegalArgumentException("a password cannot be empty");
    return PasswordHash.of(password);
  }

  private static PasswordHash presentHash(String name, List<StoredUser> stored) {
    return stored.stream()
        .filter(user -> user.name().equals(name))
        .map(user -> PasswordHash.parse(user.passwordHash()))
        .findAny()
        .orElseThrow(() -> new IllegalArgumentException("a new user needs a password"));
  }

  /** The text of the hash, if the user may be stored. */
  private String checked(String name, List<String> roles, Supplier<PasswordHash> password) {
    try {
      if (authenticator.accountsInFile().containsKey(name))
        throw new IllegalArgumentException(
            "this node's users.yaml has that name, and would win. Remove it there with 'leto user rm'");
      return new Account(name, password.get(), roles).password().text();
    } catch (IllegalArgumentException invalid) {
      throw new BrokerException(
          Reason.INVALID_ARGUMENT, "Nothing was changed: " + invalid.getMessage() + ".");
    }
  }

  private static Entry entry(StoredUser user) {
    return new Entry(user.name(), user.roles(), true);
  }
}
