package io.letomq.openwire.internal.client;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.allOf;

import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Connection;
import io.letomq.core.session.Session;
import io.letomq.openwire.internal.message.OpenWireDestinations;
import io.letomq.openwire.internal.wire.ProtocolViolation;
import io.letomq.transport.Endpoint;
import io.letomq.transport.Prefixes;
import io.letomq.transport.frames.FrameInput;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.apache.activemq.command.Command;
import org.apache.activemq.command.ConnectionId;
import org.apache.activemq.command.ConnectionInfo;
import org.jspecify.annotations.Nullable;

/** What the parts of a client that has logged in share. All of them run on its channel's loop. */
final class ClientContext {
  /** The session of what belongs to the connection itself. */
  static final long OWN_SESSION = -1;

  final OpenWireService service;
  final Endpoint endpoint;
  final Connection connection;
  final ConnectionId id;
  final String clientId;
  final boolean failsOver;
  final boolean hasFailedOver;
  final ClientOutput output;
  final OpenWireDestinations destinations;
  private final FrameInput frames;
  private final BiConsumer<Command, CompletableFuture<?>> answers;
  private final Long2ObjectMap<Session> sessions = new Long2ObjectOpenHashMap<>();

  ClientContext(
      OpenWireService service,
      Endpoint endpoint,
      Connection connection,
      ConnectionInfo info,
      FrameInput frames,
      ClientOutput output,
      BiConsumer<Command, CompletableFuture<?>> answers) {
    this.service = service;
    this.endpoint = endpoint;
    this.connection = connection;
    this.frames = frames;
    this.output = output;
    this.answers = answers;
    id = info.getConnectionId();
    clientId = requireNonNullElse(info.getClientId(), "");
    failsOver = info.isFaultTolerant();
    hasFailedOver = info.isFailoverReconnect();
    destinations =
        new OpenWireDestinations(
            Prefixes.of(endpoint.settings()),
            endpoint.settings().get(OpenWireSettings.VIRTUAL_TOPIC_CONSUMER_WILDCARDS),
            service.broker.config().wildcards());
  }

  /**
   * Opens it at its first use, since a client announces some of its sessions and not others.
   *
   * @throws BrokerException LIMIT_EXCEEDED
   */
  Session session(long number) {
    Session session = sessions.get(number);
    if (session == null) {
      session = connection.openSession();
      sessions.put(number, session);
    }
    return session;
  }

  Session ownSession() {
    return session(OWN_SESSION);
  }

  CompletableFuture<Void> closeSession(long number) {
    Session session = sessions.remove(number);
    return session == null ? allOf() : session.close();
  }

  /** Tells the client how its command has ended, once it has. */
  void answer(Command command, CompletableFuture<?> work) {
    answers.accept(command, work);
  }

  /** Keeps back the client's later commands, which depend on this work. */
  <T> CompletableFuture<T> holdInputUntil(CompletableFuture<T> work) {
    if (work.isDone()) return work;
    frames.hold();
    work.whenComplete((done, failure) -> frames.resume());
    return work;
  }

  /** A field that the marshallers allow to be absent, and no client leaves out. */
  static <T> T required(@Nullable T field) {
    if (field == null) throw new ProtocolViolation("a command lacks one of its fields");
    return field;
  }
}
