package io.letomq.mqtt.internal.state;

import io.letomq.core.security.User;
import io.letomq.mqtt.internal.codec.Packet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A connection's request for the session of a client identifier.
 *
 * @param evict called, on any thread, when a later connection wants the session
 * @param disconnection to be completed once the connection's work is durable and its consumers are
 *     closed, whether or not it got the session
 */
public record ConnectRequest(
    String clientId,
    User user,
    boolean cleanStart,
    long expirySeconds,
    int maxStoredSessions,
    Packet.@Nullable Publish will,
    Runnable evict,
    CompletableFuture<Disconnection> disconnection) {
  public static final long NEVER_EXPIRES = 0xFFFF_FFFFL;

  /**
   * The session, which is now this connection's alone.
   *
   * @param stored its contents must be kept in the store
   */
  public record Grant(boolean resumed, boolean stored, SessionContents contents) {}

  /**
   * How a connection ended.
   *
   * @param loans its unacknowledged QoS 1 messages
   */
  public record Disconnection(
      boolean discardsWill, long expirySeconds, List<InFlightMessage> loans) {}
}
