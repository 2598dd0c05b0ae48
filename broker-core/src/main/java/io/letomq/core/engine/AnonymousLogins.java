package io.letomq.core.engine;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.letomq.core.security.Authenticator;
import io.letomq.core.security.Credentials;
import io.letomq.core.security.User;
import io.letomq.core.settings.SecuritySettings;
import io.letomq.core.settings.Settings;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Decides on anonymous clients by the settings in force, and passes all others on. */
final class AnonymousLogins implements Authenticator {
  private final Authenticator named;
  private final Supplier<Settings> security;

  AnonymousLogins(Authenticator named, Supplier<Settings> security) {
    this.named = named;
    this.security = security;
  }

  @Override
  public CompletableFuture<Optional<User>> authenticate(Credentials credentials) {
    return isAnonymous(credentials)
        ? completedFuture(anonymous())
        : named.authenticate(credentials);
  }

  @Override
  public CompletableFuture<Optional<User>> authenticate(Credentials credentials, String host) {
    return isAnonymous(credentials)
        ? completedFuture(anonymous())
        : named.authenticate(credentials, host);
  }

  @Override
  public CompletableFuture<Optional<User>> recheck(Credentials credentials) {
    return isAnonymous(credentials) ? completedFuture(anonymous()) : named.recheck(credentials);
  }

  @Override
  public Optional<User> lookUp(User earlier) {
    if (!earlier.name().equals(User.ANONYMOUS)) return named.lookUp(earlier);
    // An account may have that name, but it does not inherit the anonymous role.
    return anonymous().or(() -> named.lookUp(new User(earlier.name(), Set.of())));
  }

  private boolean isAnonymous(Credentials credentials) {
    return credentials instanceof Credentials.Anonymous
        || SecuritySettings.ignoresLogins(security.get());
  }

  private Optional<User> anonymous() {
    return SecuritySettings.anonymousUser(security.get());
  }
}
