package io.letomq.cli.internal.users;

import io.letomq.console.UserDirectory;
import io.letomq.core.engine.BrokerEngine;
import io.letomq.core.management.Management;
import io.letomq.core.management.StoredUser;
import io.letomq.core.node.Activation;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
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
              if (mayChange) check(name, password, roles);
              if (password == null) return management.setRoles(name, roles);
              String hash = mayChange ? PasswordHash.of(password).text() : "";
              return management.putUser(new StoredUser(name, hash, roles));
            })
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

  private void check(String name, @Nullable String password, List<String> roles) {
    try {
      if (authenticator.accountsInFile().containsKey(name))
        throw new IllegalArgumentException(
            "this node's users.yaml has that name, and would win. Remove it there with 'leto user rm'");
      if ("".equals(password)) throw new IllegalArgumentException("a password cannot be empty");
      Account.check(name, roles);
    } catch (IllegalArgumentException invalid) {
      throw new BrokerException(
          Reason.INVALID_ARGUMENT, "Nothing was changed: " + invalid.getMessage() + ".");
    }
  }

  private static Entry entry(StoredUser user) {
    return new Entry(user.name(), user.roles(), true);
  }
}
