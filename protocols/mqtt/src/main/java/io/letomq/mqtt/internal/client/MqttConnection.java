package io.letomq.mqtt.internal.client;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Connection;
import io.letomq.mqtt.internal.codec.MqttVersion;
import io.letomq.mqtt.internal.codec.Packet;
import io.letomq.mqtt.internal.codec.PacketDecoder;
import io.letomq.mqtt.internal.codec.PacketEncoder;
import io.letomq.mqtt.internal.codec.PacketType;
import io.letomq.mqtt.internal.codec.Properties;
import io.letomq.mqtt.internal.codec.Reason;
import io.letomq.mqtt.internal.codec.Violation;
import io.letomq.mqtt.internal.state.ConnectRequest;
import io.letomq.mqtt.internal.state.InFlightMessage;
import io.letomq.mqtt.internal.state.SessionRecords;
import io.letomq.mqtt.internal.state.Sessions;
import io.letomq.transport.AcceptorSettings;
import io.letomq.transport.Endpoint;
import io.letomq.transport.NettyLoop;
import io.letomq.transport.frames.FrameInput;
import io.letomq.transport.frames.OutboundQueue;
import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One client's socket, from CONNECT to its end. */
public final class MqttConnection implements FrameInput.Reader, Endpoint.Listener {
  private static final Logger LOG = LoggerFactory.getLogger(MqttConnection.class);

  private record Established(
      Handshake handshake,
      MqttContext context,
      InboundPublishes inbound,
      OutboundPublishes outbound,
      Subscriptions subscriptions) {}

  private final Endpoint endpoint;
  private final Sessions sessions;
  private final CompletableFuture<Void> counted;
  private final Executor loop;
  private final FrameInput input;
  private final OutboundQueue output;
  private final PacketDecoder decoder;
  private final CompletableFuture<ConnectRequest.Disconnection> disconnection =
      new CompletableFuture<>();
  private @Nullable PacketEncoder encoder;
  private @Nullable Connection connection;
  private @Nullable Established established;
  private long expirySeconds;
  private boolean discardsWill;
  private boolean ended;

  private MqttConnection(Endpoint endpoint, Sessions sessions) {
    this.endpoint = endpoint;
    this.sessions = sessions;
    counted = sessions.retained().counted();
    loop = new NettyLoop(endpoint.channel().eventLoop());
    input = new FrameInput(endpoint, this);
    output = new OutboundQueue(endpoint.channel());
    decoder =
        new PacketDecoder(
            AcceptorSettings.sizeLimit(
                endpoint.settings(), MqttSettings.MAX_CONNECT_SIZE, FrameInput.MAX_WHOLE_BYTES),
            AcceptorSettings.sizeLimit(
                endpoint.settings(), MqttSettings.MAX_PACKET_SIZE, PacketDecoder.MAX_PACKET_BYTES));
  }

  public static void serve(Endpoint endpoint, Sessions sessions) {
    endpoint.channel().pipeline().addLast(new MqttConnection(endpoint, sessions).input);
  }

  @Override
  public boolean read(ByteBuf in) {
    try {
      Packet packet = decoder.next(in);
      if (packet == null) return false;
      if (packet instanceof Packet.Connect connect) logIn(connect);
      else if (packet instanceof Packet.Publish publish && awaitsCount(publish))
        publishOnceCounted(publish);
      else handle(packet, requireNonNull(established));
    } catch (Violation | BrokerException refusal) {
      disconnect(Violation.of(refusal, Reason.UNSPECIFIED));
    }
    return true;
  }

  /** Just after a start, nobody knows yet whether there is room for another retained message. */
  private boolean awaitsCount(Packet.@Nullable Publish publish) {
    return publish != null && publish.retain() && !counted.isDone();
  }

  private void publishOnceCounted(Packet.Publish publish) {
    input.hold();
    Established client = requireNonNull(established);
    Runnable unlessEnded =
        () -> {
          if (!ended) client.inbound().publish(publish);
        };
    client.context().after(counted.thenRunAsync(unlessEnded, loop), input::resume);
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
    else if (packet instanceof Packet.Ping) output.reply(client.context().encoder().pong());
    else if (packet instanceof Packet.Disconnect disconnect) {
      expirySeconds = client.handshake().expirySeconds(disconnect);
      discardsWill = disconnect.normal();
      end();
    }
  }

  private void logIn(Packet.Connect connect) {
    encoder = PacketEncoder.of(connect.version(), connect.properties());
    Handshake handshake = new Handshake(connect, endpoint.settings(), sessions.wildcards());
    expirySeconds = handshake.expirySeconds();
    input.hold();
    endpoint
        .login(connect.credentials(), this)
        .thenCompose(
            admitted ->
                awaitsCount(connect.will())
                    ? counted.thenComposeAsync(done -> claimSession(admitted, handshake), loop)
                    : claimSession(admitted, handshake))
        .thenAcceptAsync(grant -> establish(handshake, grant), loop)
        .whenCompleteAsync(
            (done, failure) -> {
              if (failure != null) disconnect(Violation.of(failure, Reason.UNSPECIFIED));
            },
            loop);
  }

  private CompletableFuture<ConnectRequest.Grant> claimSession(
      Connection admitted, Handshake handshake) {
    if (ended)
      return failedFuture(new Violation(Reason.UNSPECIFIED, "the connection ended during login"));
    connection = admitted;
    handshake.checkRoomForWill(sessions.retained());
    admitted.setClientId(handshake.clientId());
    Runnable evict = () -> loop.execute(this::takenOver);
    return sessions.claim(handshake.claim(admitted.user(), evict, disconnection));
  }

  private void takenOver() {
    disconnect(
        new Violation(Reason.SESSION_TAKEN_OVER, "another connection has this client identifier"));
  }

  private void establish(Handshake handshake, ConnectRequest.Grant grant) {
    if (ended) return;
    String clientId = handshake.clientId();
    MqttContext context =
        new MqttContext(
            clientId,
            requireNonNull(connection).openSession(),
            grant.stored() ? new SessionRecords(clientId) : null,
            requireNonNull(encoder),
            output,
            endpoint.settings(),
            sessions.wildcards(),
            this::disconnect);
    OutboundPublishes outbound = new OutboundPublishes(context, handshake.sendWindow());
    Subscriptions subscriptions = new Subscriptions(context, outbound, sessions, loop);
    established =
        new Established(
            handshake,
            context,
            new InboundPublishes(
                context, endpoint.limits(), sessions.retained(), grant.contents().unreleased()),
            outbound,
            subscriptions);
    long silenceMs = endpoint.closeWhenSilentFor(handshake.allowedSilenceMs(), this::fellSilent);
    Properties terms = handshake.terms(silenceMs, sessions.mayBlockSenders());
    output.reply(context.encoder().accept(grant.resumed(), terms));
    outbound.resume(grant.contents().exchanges());
    subscriptions.resume(grant.contents().subscriptions());
    input.resume();
  }

  private void fellSilent() {
    disconnect(
        new Violation(
            Reason.KEEP_ALIVE_TIMEOUT, "nothing came within one and a half times the keep-alive"));
  }

  @Override
  public void disconnected(BrokerException reason) {
    disconnect(Violation.of(reason, Reason.UNSPECIFIED));
  }

  @Override
  public void writable() {
    output.pump();
  }

  @Override
  public void socketClosed() {
    output.close();
  }

  @Override
  public void inputEnded() {
    end();
  }

  private void disconnect(Violation why) {
    if (ended) return;
    // Before version 5 a client cannot be told why, so the log must say it.
    boolean untold =
        decoder.version() != MqttVersion.V5
            && (established != null || why.reason() == Reason.QUOTA_EXCEEDED);
    // Not atLevel: an application that embeds the broker may have SLF4J 1.7.
    String line = "Closing the MQTT connection from {}: {}";
    if (untold && why.reason() != Reason.SHUTTING_DOWN)
      LOG.info(line, endpoint.remoteAddress(), why.text());
    else LOG.debug(line, endpoint.remoteAddress(), why.text());
    PacketEncoder known =
        encoder != null
            ? encoder
            : PacketEncoder.of(
                requireNonNullElse(decoder.version(), MqttVersion.V3_1_1), Properties.NONE);
    byte[] goodbye = established == null ? known.refuse(why) : known.disconnect(why);
    if (goodbye != null) output.reply(goodbye);
    end();
  }

  private void end() {
    if (ended) return;
    ended = true;
    if (established != null) established.subscriptions().abandon();
    List<InFlightMessage> loans = established == null ? List.of() : established.outbound().loans();
    var how = new ConnectRequest.Disconnection(discardsWill, expirySeconds, loans);
    // Always orderly: devices lose their networks all the time, and that must not make dead
    // letters.
    if (connection != null)
      connection.close(true).whenComplete((done, failure) -> disconnection.complete(how));
    output.close();
    input.ignore();
    endpoint.closeAfterWrites();
  }
}
