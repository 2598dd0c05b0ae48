package io.letomq.mqtt.internal.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.core.message.Body;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.Header;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.Message;
import io.letomq.core.message.MessageEdit;
import io.letomq.core.message.MessageFormat;
import io.letomq.core.message.Payload;
import io.letomq.core.settings.Wildcards;
import io.letomq.mqtt.internal.codec.FieldWriter;
import io.letomq.mqtt.internal.codec.Fields;
import io.letomq.mqtt.internal.codec.Packet;
import io.letomq.mqtt.internal.codec.Properties;
import io.letomq.mqtt.internal.codec.Property;
import io.letomq.mqtt.internal.codec.Reason;
import io.letomq.mqtt.internal.codec.Violation;
import io.letomq.transport.body.Texts;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/**
 * A message that an MQTT client published: a byte of flags, the properties that travel with it as
 * MQTT 5 encodes them, and the payload. Its topic and expiry are in the header. If its broker had
 * unusual wildcards, their signs follow the flags, since its topics became addresses by them.
 */
public final class MqttFormat implements MessageFormat {
  public static final MqttFormat INSTANCE = new MqttFormat();

  static final String NAME = "mqtt";
  static final String QOS_ANNOTATION = "mqtt.qos.level";
  static final String RETAIN_ANNOTATION = "mqtt.message.retain";

  private static final int QOS = 3;
  private static final int RETAIN = 4;
  private static final int TEXT = 8;
  private static final int SIGNS = 16;

  /** All of a stored message but its payload, which it locates. */
  record Head(
      int qos, boolean retain, Wildcards wildcards, Properties properties, Payload payload) {}

  /**
   * The message for a PUBLISH or a will, or the start of it if its payload continues.
   *
   * @throws Violation if the topic is too long, or the payload is not the text that it claims to be
   */
  public static Message message(Packet.Publish publish, long nowMs, Wildcards wildcards) {
    Destination destination = Topics.destination(publish.topic(), wildcards);
    Topics.checkLength(destination.name(), Reason.TOPIC_NAME_INVALID);
    Properties properties = publish.properties();
    Header header = Header.of(destination, publish.qos() > 0);
    if (properties.has(Property.MESSAGE_EXPIRY)) {
      // An interval of 0 must still reach those who are connected.
      header =
          header.withExpiresAtMs(
              nowMs + 1000 * Math.max(1, properties.number(Property.MESSAGE_EXPIRY, 0)));
    }
    boolean unusual = !wildcards.equals(Wildcards.DEFAULT);
    FieldWriter out =
        new FieldWriter()
            .oneByte(
                publish.qos()
                    | (publish.retain() ? RETAIN : 0)
                    | (isText(publish) ? TEXT : 0)
                    | (unusual ? SIGNS : 0));
    if (unusual) out.text(wildcards.signs());
    properties
        .without(Property.MESSAGE_EXPIRY)
        .without(Property.TOPIC_ALIAS)
        .without(Property.WILL_DELAY)
        .write(out);
    return Message.of(INSTANCE, header, out.toBytes(publish.payload()));
  }

  private static boolean isText(Packet.Publish publish) {
    boolean claimed = publish.properties().number(Property.PAYLOAD_FORMAT, 0) == 1;
    if (!claimed
        && !UTF_8.equals(Texts.charsetOf(publish.properties().text(Property.CONTENT_TYPE))))
      return false;
    boolean valid = Texts.isUtf8(publish.payload(), publish.continues());
    if (claimed && !valid) {
      throw new Violation(
          Reason.PAYLOAD_FORMAT_INVALID,
          "the payload is not UTF-8; leave out the payload format indicator");
    }
    return valid;
  }

  /** Those that the message with these bytes was published under. */
  public static Wildcards wildcards(byte[] bytes) {
    Fields in = new Fields(bytes);
    return wildcards(in.oneByte(), in);
  }

  private static Wildcards wildcards(int flags, Fields in) {
    return (flags & SIGNS) == 0 ? Wildcards.DEFAULT : Wildcards.ofSigns(in.text());
  }

  static Head head(Message message) {
    try {
      Fields in = new Fields(message.bytes());
      int flags = in.oneByte();
      Wildcards wildcards = wildcards(flags, in);
      Properties properties = Properties.read(in);
      Payload.Kind kind = (flags & TEXT) != 0 ? Payload.Kind.UTF8 : Payload.Kind.BYTES;
      return new Head(
          flags & QOS,
          (flags & RETAIN) != 0,
          wildcards,
          properties,
          new Payload(kind, in.position(), message.size() - in.position()));
    } catch (Violation damage) {
      throw new MalformedMessageException(damage.text(), damage);
    }
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public Envelope envelope(Message message) {
    Head head = head(message);
    Properties properties = head.properties();
    Map<String, Object> user = new LinkedHashMap<>();
    properties.pairs().forEach(pair -> user.putIfAbsent(pair.name(), pair.value()));
    String responseTopic = properties.text(Property.RESPONSE_TOPIC);
    byte[] correlationData = properties.binary(Property.CORRELATION_DATA);
    return new Envelope(
        null,
        correlationData == null ? null : correlationId(correlationData),
        responseTopic == null ? null : Topics.destination(responseTopic, head.wildcards()),
        null,
        properties.text(Property.CONTENT_TYPE),
        message.enqueuedAtMs(),
        user,
        Map.of(QOS_ANNOTATION, head.qos(), RETAIN_ANNOTATION, head.retain()),
        head.payload());
  }

  /** Keeps user properties that share a name, unless a new one has a type that MQTT lacks. */
  @Override
  public Message edited(Message message, MessageEdit edit) {
    if (!edit.properties().values().stream().allMatch(String.class::isInstance))
      return MessageFormat.super.edited(message, edit);
    Head head = head(message);
    byte[] old = message.bytes();
    FieldWriter out = new FieldWriter().oneByte(old[0]);
    if ((old[0] & SIGNS) != 0) out.text(head.wildcards().signs());
    head.properties().withoutPairs(edit.removed()).withPairs(edit.properties()).write(out);
    byte[] payload =
        Objects.requireNonNullElseGet(
            edit.bodyBytes(),
            () -> Arrays.copyOfRange(old, (int) head.payload().offset(), old.length));
    return message.withContent(out.toBytes(payload), null);
  }

  /** Printable data is text, so that a requester's textual id comes back as it was sent. */
  private static Object correlationId(byte[] data) {
    if (!Texts.isUtf8(data, false)) return data;
    String text = new String(data, UTF_8);
    return text.chars().anyMatch(Character::isISOControl) ? data : text;
  }

  @Override
  public Body body(Message message) {
    Payload payload = head(message).payload();
    byte[] bytes =
        Arrays.copyOfRange(message.bytes(), (int) payload.offset(), message.bytes().length);
    return payload.kind() == Payload.Kind.UTF8
        ? new Body.Text(new String(bytes, UTF_8))
        : new Body.Bytes(bytes);
  }
}
