package io.letomq.mqtt.internal.codec;

import io.letomq.core.message.MalformedMessageException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes packets as one client wants them.
 *
 * @param maxPacketBytes the client's limit
 * @param explains whether acknowledgements may carry a reason string
 */
public record PacketEncoder(MqttVersion version, long maxPacketBytes, boolean explains) {
  private static final int MAX_REASON_CHARS = 2000;
  private static final byte[] NO_BYTES = {};

  public static PacketEncoder of(MqttVersion version, Properties ofConnect) {
    return new PacketEncoder(
        version,
        ofConnect.number(Property.MAXIMUM_PACKET_SIZE, PacketDecoder.MAX_PACKET_BYTES),
        ofConnect.number(Property.REQUEST_PROBLEM_INFORMATION, 1) == 1);
  }

  public boolean isVersion5() {
    return version == MqttVersion.V5;
  }

  public byte[] accept(boolean sessionPresent, Properties properties) {
    byte flags = (byte) (sessionPresent && version != MqttVersion.V3_1 ? 1 : 0);
    return packet(PacketType.CONNACK, new byte[] {flags, 0}, properties, NO_BYTES);
  }

  /**
   * The CONNACK that refuses a client, or null where its version has the socket closed in silence.
   */
  public byte @Nullable [] refuse(Violation why) {
    int code = isVersion5() ? connackReason(why.reason()).code() : returnCode(why.reason());
    if (code < 0) return null;
    return explained(PacketType.CONNACK, new byte[] {0, (byte) code}, why.text(), NO_BYTES);
  }

  private static Reason connackReason(Reason reason) {
    return switch (reason) {
      case SHUTTING_DOWN, SESSION_TAKEN_OVER, ADMINISTRATIVE_ACTION, KEEP_ALIVE_TIMEOUT ->
          Reason.SERVER_UNAVAILABLE;
      default -> reason;
    };
  }

  private static int returnCode(Reason reason) {
    return switch (reason) {
      case UNSUPPORTED_VERSION -> 1;
      case CLIENT_ID_INVALID -> 2;
      case BAD_USER_OR_PASSWORD -> 4;
      case NOT_AUTHORIZED -> 5;
      case MALFORMED_PACKET, PROTOCOL_ERROR, PACKET_TOO_LARGE, TOPIC_NAME_INVALID -> -1;
      default -> 3;
    };
  }

  /** Null before MQTT 5, where a server just closes the socket. */
  public byte @Nullable [] disconnect(Violation why) {
    if (!isVersion5()) return null;
    return explained(
        PacketType.DISCONNECT, new byte[] {(byte) why.reason().code()}, why.text(), NO_BYTES);
  }

  /**
   * A PUBLISH up to its payload.
   *
   * @throws MalformedMessageException if MQTT, or this client, cannot take it
   */
  public byte[] publishHead(Packet.Publish publish, boolean duplicate, long payloadBytes) {
    FieldWriter out = new FieldWriter().text(SafeText.ofTopic(publish.topic()));
    if (publish.qos() > 0) out.twoBytes(publish.packetId());
    withProperties(out, publish.properties());
    int firstByte =
        PacketType.PUBLISH.firstByte
            | (duplicate ? 8 : 0)
            | publish.qos() << 1
            | (publish.retain() ? 1 : 0);
    byte[] head = withFixedHeader(firstByte, out, payloadBytes);
    if (head.length + payloadBytes > maxPacketBytes) {
      throw new MalformedMessageException(
          "it has %d bytes, and the client's maximum packet size is %d"
              .formatted(head.length + payloadBytes, maxPacketBytes));
    }
    return head;
  }

  /** A PUBACK, PUBREC, PUBREL or PUBCOMP. It reports a failure only if the version can. */
  public byte[] acknowledge(PacketType type, int packetId, @Nullable Violation why) {
    if (why == null || !isVersion5())
      return new byte[] {(byte) type.firstByte, 2, (byte) (packetId >> 8), (byte) packetId};
    byte[] head = new FieldWriter().twoBytes(packetId).oneByte(why.reason().code()).toBytes();
    return explained(type, head, explains ? why.text() : null, NO_BYTES);
  }

  /** SUBACK or UNSUBACK, with a reason for each filter. */
  public byte[] answerFilters(
      PacketType type, int packetId, List<Reason> reasons, @Nullable String explanation) {
    FieldWriter codes = new FieldWriter();
    for (Reason reason : reasons) {
      if (isVersion5()) codes.oneByte(reason.code());
      else if (type == PacketType.SUBACK)
        codes.oneByte(Math.min(reason.code(), Reason.FIRST_FAILURE));
    }
    byte[] head = new FieldWriter().twoBytes(packetId).toBytes();
    return explained(type, head, explains ? explanation : null, codes.toBytes());
  }

  public byte[] pong() {
    return new byte[] {(byte) PacketType.PINGRESP.firstByte, 0};
  }

  /** Adds the reason string only if the packet then still fits the client. */
  private byte[] explained(PacketType type, byte[] head, @Nullable String text, byte[] tail) {
    if (text != null) {
      String brief = text.substring(0, Math.min(text.length(), MAX_REASON_CHARS));
      byte[] full = packet(type, head, Properties.NONE.plus(Property.REASON_STRING, brief), tail);
      if (full.length <= maxPacketBytes) return full;
    }
    return packet(type, head, Properties.NONE, tail);
  }

  private FieldWriter withProperties(FieldWriter out, Properties properties) {
    if (isVersion5()) properties.write(out, SafeText::ofProperty);
    return out;
  }

  private byte[] packet(PacketType type, byte[] head, Properties properties, byte[] tail) {
    FieldWriter fields = withProperties(new FieldWriter().raw(head), properties).raw(tail);
    return withFixedHeader(type.firstByte, fields, 0);
  }

  private static byte[] withFixedHeader(int firstByte, FieldWriter fields, long payloadBytes) {
    FieldWriter out = new FieldWriter().oneByte(firstByte).variable(fields.length() + payloadBytes);
    return out.toBytes(fields.toBytes());
  }
}
