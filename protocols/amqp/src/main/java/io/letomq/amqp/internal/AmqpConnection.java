package io.letomq.amqp.internal;

import static java.util.Objects.requireNonNull;

import io.letomq.amqpcodec.frame.AmqpError;
import io.letomq.amqpcodec.frame.AmqpException;
import io.letomq.amqpcodec.frame.Frames;
import io.letomq.amqpcodec.frame.Performative;
import io.letomq.amqpcodec.frame.SessionFrames;
import io.letomq.amqpcodec.message.LinkEnvelope;
import io.letomq.amqpcodec.types.Symbol;
import io.letomq.core.security.Credentials;
import io.letomq.core.session.Broker;
import io.letomq.core.session.Connection;
import io.letomq.core.settings.Limit;
import io.letomq.transport.Endpoint;
import io.letomq.transport.body.UnfinishedSends;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * An AMQP connection from open to close. A session has the same channel number in both directions.
 */
final class AmqpConnection {
  private static final String SOLE_CONNECTION = "sole-connection-for-container";
  private static final List<String> CAPABILITIES =
      List.of(
          SOLE_CONNECTION,
          "ANONYMOUS-RELAY",
          "DELAYED_DELIVERY",
          Termini.SHARED_SUBSCRIPTIONS,
          LinkEnvelope.CAPABILITY);
  private static final int CHANNEL_MAX = 0xffff;
  private static final long CLIENT_IDLE_TIMEOUT_MIN_MS = 100;

  final AmqpSocket socket;
  private final Broker broker;
  private final Endpoint endpoint;
  private final Map<Integer, AmqpSession> sessions = new HashMap<>();
  private final List<SessionFrames> withDispositions = new ArrayList<>();
  private final Set<OutgoingLink> waitingForSocket = new LinkedHashSet<>();
  final DeclaredTransactions transactions = new DeclaredTransactions();
  private @Nullable Connection login;

  private String containerId = "";
  private boolean opened;
  private int links;
  private final UnfinishedSends unfinishedSends;

  AmqpConnection(AmqpSocket socket, Broker broker, Endpoint endpoint) {
    this.socket = socket;
    this.broker = broker;
    this.endpoint = endpoint;
    this.unfinishedSends = new UnfinishedSends(endpoint.channel(), socket.limits.unfinishedSize());
  }

  String containerId() {
    return containerId;
  }

  void loggedIn(Connection connection) {
    login = connection;
  }

  void onFrame(int channel, Performative performative, ByteBuf buffer, int from, int to) {
    if (opened == (performative instanceof Performative.Open)) {
      throw new AmqpException(
          AmqpError.ILLEGAL_STATE, "A connection starts with exactly one open frame.");
    }
    if (performative instanceof Performative.Open open) {
      onOpen(open);
    } else if (performative instanceof Performative.Begin begin) {
      onBegin(channel, begin);
    } else if (performative instanceof Performative.Close close) {
      onClose(close);
    } else {
      AmqpSession session = sessions.get(channel);
      if (session == null) {
        throw new AmqpException(
            AmqpError.ILLEGAL_STATE, "Channel " + channel + " has no session. Begin one first.");
      }
      if (performative instanceof Performative.End) sessions.remove(channel);
      session.onFrame(performative, buffer, from, to);
    }
  }

  /** A close must follow an open, so a refused connection is opened first and marked as doomed. */
  void sayClose(AmqpError error) {
    writeDispositions();
    if (!opened) sayOpen(0, Map.of("amqp:connection-establishment-failed", true));
    socket.output.frame(0, new Performative.Close(socket.output.fit(error)));
  }

  boolean mayBlockSenders() {
    return broker.config().mayBlockSenders();
  }

  /** Counts a link that comes (1) or goes (-1). */
  void countLink(int change) {
    links += change;
    Limit limit = socket.limits.links();
    if (limit.isPassedBy(links))
      throw new AmqpException(AmqpError.RESOURCE_LIMIT_EXCEEDED, limit.refusal());
  }

  /** Counts bytes of unfinished messages as they come or go, and says whether all still fit. */
  boolean countUnfinished(long change) {
    unfinishedSends.add(change);
    return !unfinishedSends.isFull();
  }

  void hasDispositions(SessionFrames session) {
    withDispositions.add(session);
  }

  void writeDispositions() {
    for (int i = 0; i < withDispositions.size(); i++) withDispositions.get(i).writeDispositions();
    withDispositions.clear();
  }

  void waitForSocket(OutgoingLink link) {
    waitingForSocket.add(link);
  }

  /** Links take turns: one that fills the socket again goes to the back. */
  void resumeDeliveries() {
    while (!waitingForSocket.isEmpty() && socket.output.takesMore()) {
      OutgoingLink link = waitingForSocket.iterator().next();
      waitingForSocket.remove(link);
      link.pump();
    }
  }

  private void onOpen(Performative.Open open) {
    if (open.maxFrameSize() < Frames.MIN_MAX_FRAME_SIZE)
      throw new AmqpException(AmqpError.INVALID_FIELD, "The max-frame-size must be at least 512.");
    socket.output.allowFramesOf((int) Math.min(open.maxFrameSize(), socket.options.frameBytes()));
    if (open.idleTimeoutMillis() != 0 && open.idleTimeoutMillis() < CLIENT_IDLE_TIMEOUT_MIN_MS) {
      throw new AmqpException(
          AmqpError.INVALID_FIELD,
          "The idle-time-out must be 0, or at least " + CLIENT_IDLE_TIMEOUT_MIN_MS + " ms.");
    }
    containerId = open.containerId();
    CompletableFuture<Connection> loggedIn =
        login == null
            ? endpoint.login(new Credentials.Anonymous(), socket)
            : CompletableFuture.completedFuture(login);
    socket.await(
        loggedIn.thenCompose(connection -> identify(connection, open)),
        (identified, failure) -> {
          if (failure == null) {
            accept(open);
          } else {
            socket.fail(failure);
          }
        });
  }

  private CompletableFuture<Void> identify(Connection connection, Performative.Open open) {
    socket.loggedIn(connection);
    // Another Leto takes its links over at once, and need not wait for a dead connection to end.
    if (open.desiredCapabilities().contains(SOLE_CONNECTION)
        && !open.desiredCapabilities().contains(LinkEnvelope.CAPABILITY)) {
      return connection.claimClientId(containerId);
    }
    connection.setClientId(containerId);
    return CompletableFuture.allOf();
  }

  private void accept(Performative.Open open) {
    long silenceMaxMs =
        endpoint.closeWhenSilentFor(
            socket.options.idleTimeoutMs(),
            () ->
                socket.fail(
                    new AmqpException(
                        AmqpError.RESOURCE_LIMIT_EXCEEDED,
                        "Nothing arrived within the idle timeout. Send empty frames while idle.")));
    var properties = new LinkedHashMap<String, Object>();
    properties.put("product", "Leto");
    // JMS clients replace their own list with this one, so an empty one would strand them.
    if (!broker.standbys().isEmpty()) {
      properties.put(
          "failover-server-list",
          broker.standbys().stream().map(AmqpConnection::failoverServer).toList());
    }
    sayOpen(
        silenceMaxMs <= 0 ? 0 : Math.min((silenceMaxMs + 1) / 2, Performative.UINT_MAX),
        properties);
    socket.output.keepAlive(open.idleTimeoutMillis());
  }

  private void sayOpen(long idleTimeoutMs, Map<String, Object> properties) {
    socket.output.frame(
        0,
        new Performative.Open(
            login == null ? "leto" : broker.nodeId().toString(),
            null,
            socket.options.frameBytes(),
            CHANNEL_MAX,
            idleTimeoutMs,
            CAPABILITIES,
            List.of(),
            properties));
    opened = true;
  }

  private static Map<Symbol, Object> failoverServer(String hostAndPort) {
    int colon = hostAndPort.lastIndexOf(':');
    String host = hostAndPort.substring(0, colon);
    return Map.of(
        new Symbol("network-host"), host,
        new Symbol("hostname"), host,
        new Symbol("port"), Integer.valueOf(hostAndPort.substring(colon + 1)));
  }

  private void onBegin(int channel, Performative.Begin begin) {
    if (sessions.containsKey(channel) || begin.remoteChannel() != Performative.ABSENT) {
      throw new AmqpException(
          AmqpError.ILLEGAL_STATE,
          "Channel " + channel + " is in use, or answers a begin that was never sent.");
    }
    sessions.put(
        channel, new AmqpSession(this, channel, requireNonNull(login).openSession(), begin));
  }

  /** The answer waits for the broker, so that the client's acknowledgements are durable by then. */
  private void onClose(Performative.Close close) {
    sessions.values().forEach(AmqpSession::abandonLinks);
    socket.await(
        requireNonNull(login).close(close.error() == null),
        (closed, failure) -> {
          writeDispositions();
          socket.output.frame(0, new Performative.Close(null));
          socket.close();
        });
  }
}
