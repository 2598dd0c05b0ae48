package io.letomq.amqpcodec.message;

import io.letomq.amqpcodec.types.Binary;
import io.letomq.amqpcodec.types.Unsigned;
import java.util.HexFormat;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Message and correlation ids as JMS shows them, by the AMQP JMS Mapping, section 3.2.1.1. */
final class MessageIds {
  private static final String JMS = "ID:";
  private static final String TYPED = "ID:AMQP_";
  private static final String UUID_ID = "ID:AMQP_UUID:";
  private static final String ULONG_ID = "ID:AMQP_ULONG:";
  private static final String BINARY_ID = "ID:AMQP_BINARY:";
  private static final String STRING_ID = "ID:AMQP_STRING:";
  private static final String NO_PREFIX_ID = "ID:AMQP_NO_PREFIX:";

  private MessageIds() {}

  static @Nullable String messageIdForJms(@Nullable Object id) {
    if (id == null) {
      return null;
    } else if (id instanceof UUID) {
      return UUID_ID + id;
    } else if (id instanceof Unsigned || id instanceof Number) {
      return ULONG_ID + id;
    } else if (id instanceof Binary binary) {
      return BINARY_ID + HexFormat.of().withUpperCase().formatHex(binary.bytes());
    }
    String text = id.toString();
    if (text.startsWith(TYPED)) return STRING_ID + text;
    return text.startsWith(JMS) ? text : NO_PREFIX_ID + text;
  }

  static @Nullable Object correlationIdForJms(@Nullable Object id) {
    if (id instanceof Binary binary) return binary.bytes();
    return id instanceof String text && !text.startsWith(JMS) ? text : messageIdForJms(id);
  }

  /** The AMQP id for either kind of neutral one. */
  static @Nullable Object toAmqp(@Nullable Object id) {
    if (!(id instanceof String text)) return NeutralValues.toAmqp(id);
    int valueAt = text.indexOf(':', JMS.length()) + 1;
    String value = text.substring(valueAt);
    try {
      return switch (text.substring(0, valueAt)) {
        case UUID_ID -> UUID.fromString(value);
        case ULONG_ID -> Unsigned.ulong(Long.parseUnsignedLong(value));
        case BINARY_ID -> new Binary(HexFormat.of().parseHex(value));
        case STRING_ID, NO_PREFIX_ID -> value;
        default -> text;
      };
    } catch (IllegalArgumentException onlyLooksTyped) {
      return text;
    }
  }
}
