package io.letomq.core.security;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** An authenticator whose users lose their rights while they are connected. */
public interface RecheckingAuthenticator extends Authenticator {
  /**
   * Completes with a user that it accepted, with the roles that it has now; or empty, which ends
   * its connections. A failure changes nothing. It is called once a second for each user who is
   * connected, so answer from a cache.
   */
  CompletableFuture<Optional<User>> recheck(User user);
}
