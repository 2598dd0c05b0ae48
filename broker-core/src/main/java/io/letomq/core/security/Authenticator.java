package io.letomq.core.security;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Checks logins. The engine itself decides on anonymous ones. */
public interface Authenticator {
  /**
   * Completes with the user, or empty if the credentials are wrong. It is called from event loops,
   * so it must return at once and do slow work, such as hashing, on a thread of its own.
   */
  CompletableFuture<Optional<User>> authenticate(Credentials credentials);

  /** The same for a login that has just come from this host, which is given without a port. */
  default CompletableFuture<Optional<User>> authenticate(Credentials credentials, String host) {
    return authenticate(credentials);
  }

  /**
   * Checks again a login that was accepted and is still in use. The broker asks about once a second
   * for each different login; empty ends its connections, and a failure changes nothing. Override
   * it to answer from a cache, or if a password works only once.
   */
  default CompletableFuture<Optional<User>> recheck(Credentials credentials) {
    return authenticate(credentials);
  }

  /**
   * A user who logged in earlier and has left, such as the owner of a will, with the roles that it
   * has now; or empty if it was removed. It must answer at once, from memory.
   */
  default Optional<User> lookUp(User earlier) {
    return Optional.of(earlier);
  }
}
