package io.letomq.amqpcodec.message;

import static io.letomq.core.session.BrokerException.requireWithin;

import io.letomq.amqpcodec.types.Codes;
import io.letomq.amqpcodec.types.DecodeException;
import io.letomq.amqpcodec.types.Decoder;
import io.letomq.amqpcodec.types.Descriptor;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Header;
import io.letomq.core.message.RoutingType;
import io.letomq.core.session.BrokerException;
import io.letomq.core.settings.Limits;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Checks a message as it arrives and reads what the broker's header needs, in one pass that builds
 * no object for anything else. Whatever passes can be read by every consumer and selector later.
 */
public final class IncomingScan {
  /** Room for the first body section's descriptor and size, which the envelope reads. */
  private static final int BODY_LEAD_BYTES = 64;

  private final Sections sections;
  private final long nowMs;
  private boolean durable;
  private int priority;
  private long expiresAtMs;
  private long deliverAtMs;
  private @Nullable String to;
  private @Nullable Object jmsKind;
  private @Nullable RoutingType routingType;
  private @Nullable String groupId;
  private int groupSequence;
  private @Nullable String duplicateId;

  /**
   * Checks everything before the body.
   *
   * @param relayed whether the message itself says where it goes
   * @throws DecodeException if that part is malformed or incomplete
   * @throws BrokerException if it is past a limit
   */
  public IncomingScan(byte[] bytes, boolean relayed, Limits limits, long nowMs) {
    this.sections = new Sections(bytes, limits.nestingDepth().mostAsInt());
    requireWithin(limits.headerSize(), sections.bodyStart());
    int elements =
        Math.max(sections.annotations().count(), sections.applicationProperties().count());
    requireWithin(limits.properties(), elements / 2);
    this.nowMs = nowMs;
    readHeader(sections.header());
    sections.deliveryAnnotations().checkRest();
    readAnnotations(sections.annotations(), relayed);
    readProperties(sections.properties(), relayed);
    readApplicationProperties(sections.applicationProperties());
  }

  /** Checks the body and the footer of a message that is all here. */
  public void checkBody() {
    Descriptor previous = null;
    for (Decoder in = sections.body(); in.hasNext(); ) {
      Descriptor section = in.descriptor();
      boolean follows =
          previous == null
              || (section == Descriptor.FOOTER
                  ? previous != section
                  : section == previous && section != Descriptor.VALUE);
      if (!follows) throw Sections.misplaced(section);
      switch (section) {
        case SEQUENCE -> in.list().checkRest();
        case FOOTER -> in.map().checkRest();
        case DATA, VALUE -> {
          if (section == Descriptor.DATA && !Codes.isBinary(in.peek()) && in.peek() != Codes.NULL)
            throw new DecodeException("a data section holds something other than binary data");
          in.check();
        }
        default -> throw Sections.misplaced(section);
      }
      previous = section;
    }
  }

  /** How many bytes of a large message stay with its header. */
  public int leadBytes() {
    return sections.bodyStart() + BODY_LEAD_BYTES;
  }

  /** The least size that a large message must reach for its first body section to be whole. */
  public long announcedBytes() {
    Decoder body = sections.body();
    body.descriptor();
    return body.peek() < Codes.BINARY_8 ? body.position() : body.contentSize() + body.position();
  }

  /** Where a relayed message wants to go, or null if it does not say. */
  public @Nullable Destination destination() {
    if (to == null) return null;
    Destination named = Conventions.destination(to, jmsKind);
    return routingType == null ? named : new Destination(to, routingType, named.temporary());
  }

  public Header header(Destination destination) {
    return new Header(
        destination,
        durable,
        priority,
        expiresAtMs,
        deliverAtMs,
        groupId,
        groupSequence,
        duplicateId,
        Map.of());
  }

  private void readHeader(Decoder fields) {
    durable = fields.bool(false);
    priority = (int) Math.min(fields.uint(Header.DEFAULT_PRIORITY), Header.MAX_PRIORITY);
    long ttlMs = fields.uint(0);
    expiresAtMs = ttlMs == 0 ? 0 : nowMs + ttlMs;
    fields.checkRest();
  }

  private void readAnnotations(Decoder entries, boolean relayed) {
    long delayMs = 0;
    while (entries.hasNext()) {
      if (entries.skipIf(Conventions.DELIVERY_TIME)) {
        deliverAtMs = number(entries, Conventions.DELIVERY_TIME);
      } else if (entries.skipIf(Conventions.DELIVERY_DELAY)) {
        delayMs = number(entries, Conventions.DELIVERY_DELAY);
      } else if (relayed && entries.skipIf(Conventions.JMS_DESTINATION)) {
        jmsKind = entries.value();
      } else if (relayed && entries.skipIf(Conventions.ROUTING_TYPE)) {
        routingType =
            number(entries, Conventions.ROUTING_TYPE) == 0
                ? RoutingType.MULTICAST
                : RoutingType.ANYCAST;
      } else {
        checkSimple(entries, "an annotation's key");
        entries.check();
      }
    }
    entries.checkRest();
    if (deliverAtMs == 0 && delayMs > 0)
      deliverAtMs = nowMs + Math.min(delayMs, Long.MAX_VALUE - nowMs);
  }

  private void readProperties(Decoder fields, boolean relayed) {
    checkSimple(fields, "message-id");
    checkSimple(fields, "user-id");
    if (relayed) {
      to = fields.text();
    } else {
      fields.checkText();
    }
    fields.checkText(); // subject
    fields.checkText(); // reply-to
    checkSimple(fields, "correlation-id");
    fields.checkText(); // content-type
    fields.checkText(); // content-encoding
    long absoluteExpiryMs = fields.timestampMillis(0);
    expiresAtMs = absoluteExpiryMs > 0 ? absoluteExpiryMs : expiresAtMs;
    fields.timestampMillis(0); // creation-time
    groupId = fields.text();
    groupSequence = (int) fields.uint(0);
    fields.checkRest();
  }

  private void readApplicationProperties(Decoder entries) {
    while (entries.hasNext()) {
      if (entries.skipIf(Conventions.DUPLICATE_ID)) {
        Object id = NeutralValues.simple(entries.value());
        duplicateId =
            id instanceof byte[] bytes
                ? new String(bytes, StandardCharsets.ISO_8859_1)
                : id == null ? null : id.toString();
      } else {
        entries.checkText();
        checkSimple(entries, "an application property");
      }
    }
    entries.checkRest();
  }

  private static void checkSimple(Decoder in, String what) {
    int code = in.peek();
    if (Codes.isCompound(code) || code == Codes.DESCRIBED) {
      throw new DecodeException(
          what + " must be a simple value, not a list, map, array or described type");
    }
    in.check();
  }

  private static long number(Decoder in, String annotation) {
    if (NeutralValues.simple(in.value()) instanceof Number number) return number.longValue();
    throw new DecodeException("the annotation " + annotation + " must be a number");
  }
}
