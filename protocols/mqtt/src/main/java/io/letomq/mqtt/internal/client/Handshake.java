package io.letomq.mqtt.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.core.security.User;
import io.letomq.core.settings.Settings;
import io.letomq.core.settings.Wildcards;
import io.letomq.mqtt.internal.codec.MqttVersion;
import io.letomq.mqtt.internal.codec.Packet;
import io.letomq.mqtt.internal.codec.PacketDecoder;
import io.letomq.mqtt.internal.codec.Properties;
import io.letomq.mqtt.internal.codec.Property;
import io.letomq.mqtt.internal.codec.Reason;
import io.letomq.mqtt.internal.codec.Violation;
import io.letomq.mqtt.internal.message.MqttFormat;
import io.letomq.mqtt.internal.state.ConnectRequest;
import io.letomq.mqtt.internal.state.RetainedTopics;
import io.letomq.mqtt.internal.state.Retention;
import io.letomq.transport.AcceptorSettings;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What a CONNECT and the acceptor's settings come to. */
final class Handshake {
  /** Small, so that its own credit holds a publisher back when its address is full. */
  private static final int RECEIVE_MAXIMUM_UNDER_BLOCK = 100;

  private static final int MAX_CLIENT_ID_BYTES = 512;
  private static final int MAX_TWO_BYTES = 0xFFFF;

  /** A client is cut off after one and a half times its keep-alive. */
  private static final long SILENCE_MS_PER_SECOND = 1500;

  private final Packet.Connect connect;
  private final Settings settings;
  private final String clientId;
  private final @Nullable Retention retainedWill;

  /**
   * Checks all that can be checked before login.
   *
   * @throws Violation if the client is to be refused
   */
  Handshake(Packet.Connect connect, Settings settings, Wildcards wildcards) {
    this.connect = connect;
    this.settings = settings;
    if (connect.properties().has(Property.AUTHENTICATION_METHOD)) {
      throw new Violation(
          Reason.BAD_AUTHENTICATION_METHOD,
          "log in with a user name and password, or a client certificate");
    }
    if (connect.properties().has(Property.AUTHENTICATION_DATA))
      throw Violation.protocolError("authentication data needs a method");
    clientId = chooseClientId(connect);
    Packet.Publish will = connect.will();
    if (will != null) InboundPublishes.checkTopics(will);
    retainedWill =
        will == null ? null : Retention.of(clientId, will, MqttFormat.message(will, 0, wildcards));
  }

  private static String chooseClientId(Packet.Connect connect) {
    String given = connect.clientId();
    if (given.getBytes(UTF_8).length > MAX_CLIENT_ID_BYTES) {
      throw new Violation(
          Reason.CLIENT_ID_INVALID,
          "a client identifier has at most " + MAX_CLIENT_ID_BYTES + " bytes");
    }
    if (!given.isEmpty()) return given;
    if (connect.version() == MqttVersion.V5
        || (connect.version() == MqttVersion.V3_1_1 && connect.cleanStart())) {
      return "auto-" + UUID.randomUUID();
    }
    throw new Violation(Reason.CLIENT_ID_INVALID, "this session needs a client identifier");
  }

  String clientId() {
    return clientId;
  }

  /** When the will is published, there is nobody left to refuse it to. */
  void checkRoomForWill(RetainedTopics retained) {
    if (retainedWill != null)
      retained.checkRoom(retainedWill, settings.get(MqttSettings.MAX_RETAINED_MESSAGES));
  }

  ConnectRequest claim(
      User user, Runnable evict, CompletableFuture<ConnectRequest.Disconnection> disconnection) {
    return new ConnectRequest(
        clientId,
        user,
        connect.cleanStart(),
        expirySeconds(),
        settings.get(MqttSettings.MAX_STORED_SESSIONS),
        connect.will(),
        evict,
        disconnection);
  }

  long expirySeconds() {
    return allowedExpirySeconds(askedExpirySeconds());
  }

  /** The session's expiry once the client has had its say in DISCONNECT. */
  long expirySeconds(Packet.Disconnect disconnect) {
    long asked = disconnect.properties().number(Property.SESSION_EXPIRY, askedExpirySeconds());
    if (asked > 0 && askedExpirySeconds() == 0) {
      throw Violation.protocolError(
          "DISCONNECT cannot give an expiry to a session that CONNECT gave none");
    }
    return allowedExpirySeconds(asked);
  }

  long allowedSilenceMs() {
    return connect.keepAliveSeconds() * SILENCE_MS_PER_SECOND;
  }

  int sendWindow() {
    return (int)
        Math.min(
            connect.properties().number(Property.RECEIVE_MAXIMUM, MAX_TWO_BYTES),
            settings.get(MqttSettings.MAX_IN_FLIGHT));
  }

  /**
   * The properties of CONNACK: whatever differs from the defaults, or from what the client asked.
   */
  Properties terms(long silenceMsInForce, boolean mayBlockSenders) {
    Properties terms =
        Properties.NONE.plus(
            Property.TOPIC_ALIAS_MAXIMUM,
            settings.get(MqttSettings.TOPIC_ALIAS_MAXIMUM).longValue());
    long receiveMaximum =
        settings
            .find(MqttSettings.RECEIVE_MAXIMUM)
            .orElse(
                mayBlockSenders
                    ? RECEIVE_MAXIMUM_UNDER_BLOCK
                    : settings.get(MqttSettings.RECEIVE_MAXIMUM));
    if (receiveMaximum < MAX_TWO_BYTES)
      terms = terms.plus(Property.RECEIVE_MAXIMUM, receiveMaximum);
    long maxPacketBytes =
        AcceptorSettings.sizeLimit(
            settings, MqttSettings.MAX_PACKET_SIZE, PacketDecoder.MAX_PACKET_BYTES);
    if (maxPacketBytes < PacketDecoder.MAX_PACKET_BYTES)
      terms = terms.plus(Property.MAXIMUM_PACKET_SIZE, maxPacketBytes);
    if (connect.clientId().isEmpty()) terms = terms.plus(Property.ASSIGNED_CLIENT_ID, clientId);
    if (expirySeconds() != askedExpirySeconds())
      terms = terms.plus(Property.SESSION_EXPIRY, expirySeconds());
    if (silenceMsInForce > 0 && silenceMsInForce != allowedSilenceMs()) {
      terms =
          terms.plus(
              Property.SERVER_KEEP_ALIVE,
              Math.max(1, Math.min(MAX_TWO_BYTES, silenceMsInForce / SILENCE_MS_PER_SECOND)));
    }
    return terms;
  }

  private long askedExpirySeconds() {
    if (connect.version() == MqttVersion.V5)
      return connect.properties().number(Property.SESSION_EXPIRY, 0);
    return connect.cleanStart() ? 0 : ConnectRequest.NEVER_EXPIRES;
  }

  private long allowedExpirySeconds(long asked) {
    long maxMs = settings.get(MqttSettings.MAX_SESSION_EXPIRY);
    return maxMs < 0 ? asked : Math.min(asked, maxMs / 1000);
  }
}
