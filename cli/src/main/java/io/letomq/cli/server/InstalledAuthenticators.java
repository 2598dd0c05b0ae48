package io.letomq.cli.server;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.letomq.cli.users.FileAuthenticator;
import io.letomq.console.LruMap;
import io.letomq.core.security.Authenticator;
import io.letomq.core.security.Credentials;
import io.letomq.core.security.User;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Checks the broker's own users itself, and asks the authenticators in lib/ about other names. */
final class InstalledAuthenticators implements Authenticator {
  private static final int MAX_REMEMBERED = 10_000;

  private final FileAuthenticator own;
  private final List<Authenticator> installed =
      ServiceLoader.load(Authenticator.class).stream().map(ServiceLoader.Provider::get).toList();

  /** By name. A plug-in needs credentials to answer, and a will has none. */
  private final Map<String, Optional<User>> lastAnswers =
      Collections.synchronizedMap(new LruMap<>(MAX_REMEMBERED));

  InstalledAuthenticators(FileAuthenticator own) {
    this.own = own;
  }

  @Override
  public CompletableFuture<Optional<User>> authenticate(Credentials credentials) {
    if (isOwn(credentials)) return own.authenticate(credentials);
    return firstOf(plugIn -> plugIn.authenticate(credentials))
        .thenApply(user -> user.isPresent() ? remember(credentials, user) : user);
  }

  @Override
  public CompletableFuture<Optional<User>> recheck(Credentials credentials) {
    if (isOwn(credentials)) return own.recheck(credentials);
    return firstOf(plugIn -> plugIn.recheck(credentials))
        .thenApply(user -> remember(credentials, user));
  }

  @Override
  public Optional<User> lookUp(User earlier) {
    Optional<User> found = own.lookUp(earlier);
    if (found.isPresent() || installed.isEmpty()) return found;
    return lastAnswers
        .getOrDefault(earlier.name(), Optional.of(earlier))
        .flatMap(
            last -> installed.stream().flatMap(plugIn -> plugIn.lookUp(last).stream()).findFirst());
  }

  private boolean isOwn(Credentials credentials) {
    return installed.isEmpty() || own.knows(credentials);
  }

  private Optional<User> remember(Credentials credentials, Optional<User> answer) {
    lastAnswers.put(answer.map(User::name).orElse(FileAuthenticator.nameIn(credentials)), answer);
    return answer;
  }

  private CompletableFuture<Optional<User>> firstOf(
      Function<Authenticator, CompletableFuture<Optional<User>>> question) {
    CompletableFuture<Optional<User>> found = completedFuture(Optional.empty());
    for (Authenticator next : installed)
      found =
          found.thenCompose(
              user -> user.isPresent() ? completedFuture(user) : question.apply(next));
    return found;
  }
}
