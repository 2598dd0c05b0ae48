package io.letomq.core.security;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * A plug-in that checks logins. It is asked when a client logs in, and its answer holds for as long
 * as that connection does, unless it is a {@link RecheckingAuthenticator}.
 */
public interface Authenticator {
  /**
   * Completes with the user, or empty if the credentials are wrong; and fails if it cannot tell.
   * Calls are made one at a time, so return at once and do slow work on a thread of your own.
   */
  CompletableFuture<Optional<User>> authenticate(Credentials credentials);

  /** The same for a login that has just come from this host, which is given without a port. */
  default CompletableFuture<Optional<User>> authenticate(Credentials credentials, String host) {
    return authenticate(credentials);
  }
}
