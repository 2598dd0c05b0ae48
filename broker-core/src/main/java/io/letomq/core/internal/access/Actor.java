package io.letomq.core.internal.access;

import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.topology.Address;
import io.letomq.core.plugin.ClientInfo;
import io.letomq.core.security.LoginAnswer.Accepted;
import io.letomq.core.security.User;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Whoever asks for something: a connection, or the broker itself. Compared by identity. */
public final class Actor {
  final Set<Queue> temporaryQueues = new LinkedHashSet<>();
  final Set<Address> temporaryAddresses = new LinkedHashSet<>();
  private final @Nullable Accepted login;
  private @Nullable User user;
  private boolean revoked;
  private String clientId = "";
  private String connectionId = "";
  private String protocol = "";
  private String remoteAddress = "";

  private Actor(@Nullable User user, @Nullable Accepted login) {
    this.login = login;
    this.user = user;
  }

  /** The login is null for a user who has left, such as the owner of a will. */
  public static Actor of(User user, @Nullable Accepted login) {
    return new Actor(user, login);
  }

  /** The broker, which needs no permission. */
  public static Actor broker() {
    return new Actor(null, null);
  }

  /** The queues that end with its connection. */
  public Stream<Queue> temporaries() {
    return Stream.concat(
        temporaryQueues.stream(),
        temporaryAddresses.stream().flatMap(address -> address.queues().stream()));
  }

  public @Nullable User user() {
    return user;
  }

  public @Nullable Accepted login() {
    return login;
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

  /** Says how it reaches the broker, for {@link #info}. */
  public void comesBy(String connectionId, String protocol, String remoteAddress) {
    this.connectionId = connectionId;
    this.protocol = protocol;
    this.remoteAddress = remoteAddress;
  }

  public ClientInfo info() {
    return new ClientInfo(
        connectionId,
        userName(),
        clientId.equals(connectionId) ? "" : clientId,
        protocol,
        remoteAddress);
  }

  public void setClientId(String clientId) {
    this.clientId = clientId;
  }
}
