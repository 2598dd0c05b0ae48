package io.letomq.core.internal.routing;

import io.letomq.core.internal.queue.Queue;
import io.letomq.core.security.Credentials;
import io.letomq.core.security.User;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Whoever asks for something: a connection, or the broker itself. Compared by identity. */
public final class Actor {
  final Set<Queue> temporaryQueues = new LinkedHashSet<>();
  final Set<Address> temporaryAddresses = new LinkedHashSet<>();
  private final @Nullable Credentials credentials;
  private @Nullable User user;
  private boolean revoked;
  private String clientId = "";

  private Actor(@Nullable User user, @Nullable Credentials credentials) {
    this.credentials = credentials;
    this.user = user;
  }

  /** The credentials are those that it logged in with, if they are at hand. */
  public static Actor of(User user, @Nullable Credentials credentials) {
    return new Actor(user, credentials);
  }

  /** The broker, which needs no permission. */
  public static Actor broker() {
    return new Actor(null, null);
  }

  public @Nullable User user() {
    return user;
  }

  public @Nullable Credentials credentials() {
    return credentials;
  }

  public void setRoles(Set<String> roles) {
    user = new User(userName(), roles);
  }

  /** Its login is no longer valid. */
  public void revoke() {
    setRoles(Set.of());
    revoked = true;
  }

  public boolean isRevoked() {
    return revoked;
  }

  public String userName() {
    return user == null ? "" : user.name();
  }

  /** Until a client names itself, something that no other has. */
  public String clientId() {
    return clientId;
  }

  public void setClientId(String clientId) {
    this.clientId = clientId;
  }
}
