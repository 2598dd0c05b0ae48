package io.letomq.mqtt.internal.client;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Connection;
import io.letomq.mqtt.internal.codec.Packet;
import io.letomq.mqtt.internal.codec.PacketDecoder;
import io.letomq.mqtt.internal.codec.PacketEncoder;
import io.letomq.mqtt.internal.codec.PacketType;
import io.letomq.mqtt.internal.codec.Reason;
import io.letomq.mqtt.internal.codec.Version;
import io.letomq.mqtt.internal.codec.Violation;
import io.letomq.mqtt.internal.state.Claim;
import io.letomq.mqtt.internal.state.SessionRecords;
import io.letomq.mqtt.internal.state.Sessions;
import io.letomq.transport.AcceptorSettings;
import io.letomq.transport.Endpoint;
import io.letomq.transport.NettyLoop;
import io.letomq.transport.frames.Wire;
import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** One client's socket, from CONNECT to its end. */
public final class MqttConnection implements Wire.Reader, Endpoint.Listener {
  private static final Logger LOG = LoggerFactory.getLogger(MqttConnection.class);

  private record Established(
      Handshake handshake,
      Link link,
      Inbound inbound,
      Outbound outbound,
      Subscriptions subscriptions) {}

  private final Endpoint endpoint;
  private final Sessions sessions;
  private final Executor loop;
  private final Wire wire;
  private final PacketDecoder decoder;
  private final CompletableFuture<Claim.Departure> departure = new CompletableFuture<>();
  private @Nullable PacketEncoder encoder;
  private @Nullable Connection connection;
  private @Nullable Established established;
  private long expirySeconds;
  private boolean discardsWill;
  private boolean ended;

  private MqttConnection(Endpoint endpoint, Sessions sessions) {
    this.endpoint = endpoint;
    this.sessions = sessions;
    loop = new NettyLoop(endpoint.channel().eventLoop());
    wire = new Wire(endpoint, this);
    decoder =
        new PacketDecoder(
            AcceptorSettings.sizeLimit(
                endpoint.settings(), MqttSettings.MAX_CONNECT_SIZE, Wire.MAX_WHOLE_BYTES),
            AcceptorSettings.sizeLimit(
                endpoint.settings(), MqttSettings.MAX_PACKET_SIZE, PacketDecoder.MAX_PACKET_BYTES));
  }

  public static void serve(Endpoint endpoint, Sessions sessions) {
    endpoint.channel().pipeline().addLast(new MqttConnection(endpoint, sessions).wire);
  }

  @Override
  public boolean read(ByteBuf in) {
    try {
      Packet packet = decoder.next(in);
      if (packet == null) return false;
      if (packet instanceof Packet.Connect connect) logIn(connect);
      else handle(packet, requireNonNull(established));
    } catch (Violation | BrokerException refusal) {
      disconnect(Violation.of(refusal, Reason.UNSPECIFIED));
    }
    return true;
  }

  private void handle(Packet packet, Established client) {
    if (packet instanceof Packet.Publish publish) client.inbound().publish(publish);
    else if (packet instanceof Packet.MorePayload more) client.inbound().continuePayload(more);
    else if (packet instanceof Packet.Acknowledgement ack) {
      if (ack.type() == PacketType.PUBREL) client.inbound().release(ack.packetId());
      else client.outbound().acknowledged(ack);
    } else if (packet instanceof Packet.Subscribe subscribe)
      client.subscriptions().subscribe(subscribe);
    else if (packet instanceof Packet.Unsubscribe unsubscribe)
      client.subscriptions().unsubscribe(unsubscribe);
    else if (packet instanceof Packet.Ping) wire.outbox().reply(client.link().encoder().pong());
    else if (packet instanceof Packet.Disconnect disconnect) {
      expirySeconds = client.handshake().expirySeconds(disconnect);
      discardsWill = disconnect.normal();
      end();
    }
  }

  private void logIn(Packet.Connect connect) {
    encoder = PacketEncoder.of(connect.version(), connect.properties());
    Handshake handshake = new Handshake(connect, endpoint.settings());
    expirySeconds = handshake.expirySeconds();
    wire.hold();
    endpoint
        .login(connect.credentials(), this)
        .thenCompose(admitted -> claimSession(admitted, handshake))
        .thenAcceptAsync(grant -> establish(handshake, grant), loop)
        .whenCompleteAsync(
            (done, failure) -> {
              if (failure != null) disconnect(Violation.of(failure, Reason.UNSPECIFIED));
            },
            loop);
  }

  private CompletableFuture<Claim.Grant> claimSession(Connection admitted, Handshake handshake) {
    if (ended)
      return failedFuture(new Violation(Reason.UNSPECIFIED, "the connection ended during login"));
    connection = admitted;
    handshake.checkRoomForWill(sessions.retained());
    admitted.setClientId(handshake.clientId());
    Runnable evict =
        () ->
            disconnect(
                new Violation(
                    Reason.SESSION_TAKEN_OVER, "another connection has this client identifier"));
    return sessions.claim(handshake.claim(admitted.user(), () -> loop.execute(evict), departure));
  }

  private void establish(Handshake handshake, Claim.Grant grant) {
    if (ended) return;
    String clientId = handshake.clientId();
    Link link =
        new Link(
            clientId,
            requireNonNull(connection).openSession(),
            grant.stored() ? new SessionRecords(clientId) : null,
            requireNonNull(encoder),
            wire.outbox(),
            endpoint.settings(),
            this::disconnect);
    Outbound outbound = new Outbound(link, handshake.sendWindow());
    Subscriptions subscriptions = new Subscriptions(link, outbound, sessions, loop);
    established =
        new Established(
            handshake,
            link,
            new Inbound(
                link, endpoint.limits(), sessions.retained(), grant.contents().unreleased()),
            outbound,
            subscriptions);
    long silenceMs =
        endpoint.closeWhenSilentFor(
            handshake.allowedSilenceMs(),
            () ->
                disconnect(
                    new Violation(
                        Reason.KEEP_ALIVE_TIMEOUT,
                        "nothing came within one and a half times the keep-alive")));
    wire.outbox()
        .reply(
            link.encoder()
                .accept(grant.resumed(), handshake.terms(silenceMs, sessions.mayBlockSenders())));
    outbound.resume(grant.contents().exchanges());
    subscriptions.resume(grant.contents().subscriptions());
    wire.resume();
  }

  @Override
  public void disconnected(BrokerException reason) {
    disconnect(Violation.of(reason, Reason.UNSPECIFIED));
  }

  @Override
  public void closed() {
    end();
  }

  private void disconnect(Violation why) {
    if (ended) return;
    // Before version 5 a client cannot be told why, so the log must say it.
    boolean untold =
        decoder.version() != Version.V5
            && (established != null || why.reason() == Reason.QUOTA_EXCEEDED);
    LOG.atLevel(untold && why.reason() != Reason.SHUTTING_DOWN ? Level.INFO : Level.DEBUG)
        .log(
            "Closing the MQTT connection from {}: {}",
            endpoint.channel().remoteAddress(),
            why.text());
    PacketEncoder known =
        encoder != null
            ? encoder
            : PacketEncoder.of(requireNonNullElse(decoder.version(), Version.V3_1_1));
    byte[] goodbye = established == null ? known.refuse(why) : known.disconnect(why);
    if (goodbye != null) wire.outbox().reply(goodbye);
    end();
  }

  private void end() {
    if (ended) return;
    ended = true;
    if (established != null) established.subscriptions().abandon();
    Claim.Departure how =
        new Claim.Departure(
            discardsWill,
            expirySeconds,
            established == null ? List.of() : established.outbound().loans());
    // Always orderly: devices lose their networks all the time, and that must not make dead
    // letters.
    if (connection != null)
      connection.close(true).whenComplete((done, failure) -> departure.complete(how));
    wire.close();
  }
}
