package io.letomq.mqtt.internal.codec;

import static io.letomq.mqtt.internal.codec.Violation.malformed;
import static io.letomq.mqtt.internal.codec.Violation.protocolError;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.core.security.Credentials;
import io.letomq.mqtt.internal.codec.Property.Block;
import io.letomq.transport.frames.FrameInput;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Cuts one client's bytes into packets, and refuses what the specifications forbid. */
public final class PacketDecoder {
  /** The protocol's own limit, with the five bytes of the fixed header. */
  public static final int MAX_PACKET_BYTES = FieldWriter.MAX_VARIABLE + 5;

  private static final int DUPLICATE = 0x08;

  private final long maxConnectBytes;
  private final long maxPacketBytes;
  private @Nullable MqttVersion version;
  private int payloadBytesLeft;

  public PacketDecoder(long maxConnectBytes, long maxPacketBytes) {
    this.maxConnectBytes = maxConnectBytes;
    this.maxPacketBytes = maxPacketBytes;
  }

  /** Known as soon as CONNECT has named it, even if the rest of that packet is refused. */
  public @Nullable MqttVersion version() {
    return version;
  }

  /**
   * The next packet, or null if more bytes must come first.
   *
   * @throws Violation after which nothing more can be decoded
   */
  public @Nullable Packet next(ByteBuf in) {
    if (!in.isReadable()) return null;
    if (payloadBytesLeft > 0) return morePayload(in);
    int start = in.readerIndex();
    int firstByte = in.readUnsignedByte();
    PacketType type = typeOf(firstByte);
    int length = Fields.variable(in);
    if (length >= 0) checkSize(type, in.readerIndex() - start + length, length);
    int wholeLength = Math.min(length, FrameInput.MAX_WHOLE_BYTES);
    if (length < 0 || in.readableBytes() < wholeLength) {
      in.readerIndex(start);
      return null;
    }
    payloadBytesLeft = length - wholeLength;
    Fields fields = new Fields(in.readSlice(wholeLength));
    Packet packet =
        switch (type) {
          case CONNECT -> connect(fields);
          case PUBLISH -> publish(firstByte, fields);
          case PUBACK, PUBREC, PUBREL, PUBCOMP -> acknowledgement(type, fields);
          case SUBSCRIBE -> subscribe(fields);
          case UNSUBSCRIBE -> unsubscribe(fields);
          case PINGREQ -> new Packet.Ping();
          case DISCONNECT ->
              new Packet.Disconnect(
                  reasonCode(fields) == 0, lastProperties(fields, Block.DISCONNECT));
          case AUTH ->
              throw protocolError("AUTH needs an authentication method, and none was agreed");
          default -> throw protocolError("a client cannot send " + type);
        };
    if (fields.hasMore()) throw malformed(type + " is longer than its fields");
    return packet;
  }

  private PacketType typeOf(int firstByte) {
    PacketType type = PacketType.of(firstByte);
    if (type == PacketType.RESERVED) throw malformed("packet type 0 is reserved");
    if ((version == null) != (type == PacketType.CONNECT)) {
      throw protocolError("CONNECT must be the first packet, and come only once");
    }
    // MQTT 3.1 sets DUP on any packet that it repeats.
    int fixed = version == MqttVersion.V3_1 ? firstByte & ~DUPLICATE : firstByte;
    if (type != PacketType.PUBLISH && fixed != type.firstByte)
      throw malformed(type + " has wrong flags");
    return type;
  }

  private void checkSize(PacketType type, int packetBytes, int length) {
    boolean connect = type == PacketType.CONNECT;
    long limit = connect ? maxConnectBytes : maxPacketBytes;
    if (packetBytes > limit) {
      throw new Violation(
          Reason.PACKET_TOO_LARGE,
          "%s has %d bytes, and %s is %d"
              .formatted(
                  type,
                  packetBytes,
                  connect ? "mqtt-max-connect-size" : "mqtt-max-packet-size",
                  limit));
    }
    if (type != PacketType.PUBLISH && length > FrameInput.MAX_WHOLE_BYTES) {
      throw new Violation(
          Reason.PACKET_TOO_LARGE,
          "%s has %d bytes, and only PUBLISH may exceed %d"
              .formatted(type, length, FrameInput.MAX_WHOLE_BYTES));
    }
  }

  private Packet morePayload(ByteBuf in) {
    int length = Math.min(payloadBytesLeft, in.readableBytes());
    payloadBytesLeft -= length;
    return new Packet.MorePayload(in.readSlice(length).nioBuffer(), payloadBytesLeft == 0);
  }

  private Packet connect(Fields in) {
    MqttVersion named = MqttVersion.of(in.text(), in.oneByte());
    version = named;
    int flags = in.oneByte();
    boolean hasWill = (flags & 0x04) != 0;
    int willQos = (flags >> 3) & 3;
    boolean willRetain = (flags & 0x20) != 0;
    boolean hasPassword = (flags & 0x40) != 0;
    boolean hasUser = (flags & 0x80) != 0;
    if ((flags & 1) != 0) throw malformed("CONNECT has its reserved flag set");
    if (willQos == 3) throw malformed("a will cannot have QoS 3");
    if (!hasWill && (willQos != 0 || willRetain) && named != MqttVersion.V3_1)
      throw malformed("CONNECT has will flags but no will");
    if (hasPassword && !hasUser && named != MqttVersion.V5)
      throw malformed("a password needs a user name");
    int keepAliveSeconds = in.twoBytes();
    Properties properties = properties(in, Block.CONNECT);
    String clientId = in.text();
    Packet.Publish will = null;
    if (hasWill) {
      Properties willProperties = properties(in, Block.WILL);
      will =
          new Packet.Publish(in.text(), willQos, willRetain, 0, willProperties, in.binary(), false);
    }
    String user = hasUser ? in.text() : "";
    String password = hasPassword ? new String(in.binary(), UTF_8) : "";
    Credentials credentials = Credentials.of(user, password);
    return new Packet.Connect(
        named, (flags & 0x02) != 0, keepAliveSeconds, properties, clientId, will, credentials);
  }

  private Packet publish(int firstByte, Fields in) {
    int qos = (firstByte >> 1) & 3;
    if (qos == 3) throw malformed("PUBLISH cannot have QoS 3");
    if (qos == 0 && (firstByte & DUPLICATE) != 0)
      throw malformed("PUBLISH at QoS 0 cannot have DUP set");
    String topic = in.text();
    int packetId = qos == 0 ? 0 : in.packetId();
    Properties properties = properties(in, Block.PUBLISH);
    if (properties.has(Property.SUBSCRIPTION_ID))
      throw protocolError("a client cannot publish a subscription identifier");
    return new Packet.Publish(
        topic, qos, (firstByte & 1) != 0, packetId, properties, in.rest(), payloadBytesLeft > 0);
  }

  private Packet acknowledgement(PacketType type, Fields in) {
    int packetId = in.packetId();
    boolean failure = reasonCode(in) >= Reason.FIRST_FAILURE;
    lastProperties(in, Block.ACKNOWLEDGEMENT);
    return new Packet.Acknowledgement(type, packetId, failure);
  }

  private Packet subscribe(Fields in) {
    int packetId = in.packetId();
    int identifier = (int) properties(in, Block.SUBSCRIBE).number(Property.SUBSCRIPTION_ID, 0);
    int reserved = version == MqttVersion.V5 ? 0xC0 : 0xFC;
    List<Subscription> subscriptions = new ArrayList<>();
    while (in.hasMore()) {
      Subscription subscription = new Subscription(in.text(), in.oneByte(), identifier);
      if ((subscription.options() & reserved) != 0)
        throw malformed("a subscription has reserved options set");
      if (subscription.qos() == 3 || subscription.retainHandling() == 3) {
        throw protocolError("a subscription cannot have QoS 3 or retain handling 3");
      }
      subscriptions.add(subscription);
    }
    if (subscriptions.isEmpty()) throw protocolError("SUBSCRIBE needs a topic filter");
    return new Packet.Subscribe(packetId, subscriptions);
  }

  private Packet unsubscribe(Fields in) {
    int packetId = in.packetId();
    properties(in, Block.UNSUBSCRIBE);
    List<String> filters = new ArrayList<>();
    while (in.hasMore()) filters.add(in.text());
    if (filters.isEmpty()) throw protocolError("UNSUBSCRIBE needs a topic filter");
    return new Packet.Unsubscribe(packetId, filters);
  }

  private int reasonCode(Fields in) {
    return version == MqttVersion.V5 && in.hasMore() ? in.oneByte() : 0;
  }

  /** Properties that end a packet may be left out, length and all. */
  private Properties lastProperties(Fields in, Block block) {
    return in.hasMore() ? properties(in, block) : Properties.NONE;
  }

  private Properties properties(Fields in, Block block) {
    return version == MqttVersion.V5 ? Properties.read(in, block) : Properties.NONE;
  }
}
