package io.letomq.core.engine;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.letomq.core.security.Credentials;
import io.letomq.core.security.LoginAnswer;
import io.letomq.core.security.LoginAnswer.Accepted;
import io.letomq.core.security.LoginSource;
import io.letomq.core.security.User;
import io.letomq.core.settings.SecuritySettings;
import io.letomq.core.settings.Settings;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Decides on anonymous clients by the settings in force, and passes all others on. */
record AnonymousLogins(LoginSource named, Supplier<Settings> security) implements LoginSource {

  @Override
  public CompletableFuture<LoginAnswer> logIn(Credentials credentials, String host) {
    return isAnonymous(credentials)
        ? completedFuture(decide(credentials))
        : named.logIn(credentials, host);
  }

  @Override
  public CompletableFuture<LoginAnswer> renew(Accepted login) {
    return completedFuture(decide(requireNonNull(login.credentials())));
  }

  @Override
  public Optional<User> lookUp(User earlier) {
    if (!earlier.name().equals(User.ANONYMOUS)) return named.lookUp(earlier);
    // An account may have that name, but it does not inherit the anonymous role.
    return anonymous().or(() -> named.lookUp(new User(earlier.name(), Set.of())));
  }

  private LoginAnswer decide(Credentials credentials) {
    return anonymous()
        .filter(user -> isAnonymous(credentials))
        .<LoginAnswer>map(user -> new Accepted(user, this, credentials, Accepted.BRIEFLY))
        .orElseGet(LoginAnswer.Rejected::new);
  }

  private boolean isAnonymous(Credentials credentials) {
    return credentials instanceof Credentials.Anonymous
        || SecuritySettings.ignoresLogins(security.get());
  }

  private Optional<User> anonymous() {
    return SecuritySettings.anonymousUser(security.get());
  }
}
