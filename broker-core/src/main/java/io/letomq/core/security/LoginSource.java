package io.letomq.core.security;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * One way to check logins, or several in a row. It is the broker's own code, called from event
 * loops: it returns at once, never throws and always answers. A plug-in is an {@link
 * Authenticator}.
 */
public interface LoginSource {
  /**
   * Fails only with a refusal that is meant for the client, such as that of a limit.
   *
   * @param host the client's IP address, without brackets or a port
   */
  CompletableFuture<LoginAnswer> logIn(Credentials credentials, String host);

  /** Decides again on a login that it accepted, whose time is up. To abstain is to reject. */
  default CompletableFuture<LoginAnswer> renew(LoginAnswer.Accepted login) {
    return CompletableFuture.completedFuture(new LoginAnswer.Rejected());
  }

  /**
   * A user who has left, such as the owner of a will, with the roles that it is last known to have;
   * or empty if it was removed.
   */
  default Optional<User> lookUp(User earlier) {
    return Optional.of(earlier);
  }
}
