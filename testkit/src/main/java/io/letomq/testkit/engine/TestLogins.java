package io.letomq.testkit.engine;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.letomq.core.security.Credentials;
import io.letomq.core.security.LoginAnswer;
import io.letomq.core.security.LoginAnswer.Accepted;
import io.letomq.core.security.LoginSource;
import io.letomq.core.security.User;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Takes any password for a name that it knows. */
final class TestLogins implements LoginSource {
  Function<String, Optional<User>> byName = name -> Optional.of(new User(name, Set.of(name)));

  @Override
  public CompletableFuture<LoginAnswer> logIn(Credentials credentials, String host) {
    return credentials instanceof Credentials.Password login
        ? decide(login.user())
        : completedFuture(new LoginAnswer.Rejected());
  }

  @Override
  public CompletableFuture<LoginAnswer> renew(Accepted login) {
    return decide(login.user().name());
  }

  private CompletableFuture<LoginAnswer> decide(String name) {
    return completedFuture(name)
        .thenApply(byName)
        .thenApply(
            found ->
                found
                    .<LoginAnswer>map(user -> new Accepted(user, this, null, Accepted.BRIEFLY))
                    .orElseGet(LoginAnswer.Rejected::new));
  }
}
