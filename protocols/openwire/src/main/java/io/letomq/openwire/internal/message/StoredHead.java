package io.letomq.openwire.internal.message;

import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Header;
import io.letomq.core.message.Notes;
import io.letomq.openwire.internal.wire.Primitives;
import io.netty.buffer.Unpooled;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What is stored before a message's content. The sender's properties and content are kept as they
 * came, except that the content is never compressed. Stored data depends on every byte.
 *
 * @param commandType the kind of message, as OpenWire numbers it
 * @param alsoUtf8 whether a text's content reads the same as UTF-8
 * @param properties marshalled
 */
record StoredHead(
    byte commandType,
    boolean alsoUtf8,
    @Nullable String messageId,
    @Nullable String correlationId,
    @Nullable Destination replyTo,
    @Nullable String type,
    long timestampMs,
    byte[] properties) {

  /** Leaves the reader at the content. */
  static StoredHead read(BinaryReader in) {
    return new StoredHead(
        (byte) in.number(),
        in.flag(),
        in.optionalText(),
        in.optionalText(),
        in.flag() ? in.destination() : null,
        in.optionalText(),
        in.number(),
        in.bytes());
  }

  /** Each occurrence of a repeating message has an id of its own. */
  @Nullable String messageIdIn(Header header) {
    Object occurrence = header.notes().get(Notes.OCCURRENCE);
    return occurrence == null || messageId == null ? messageId : messageId + "-" + occurrence;
  }

  /** With the nulls, maps and lists that the neutral model lacks. The caller may change it. */
  Map<String, @Nullable Object> readProperties() {
    return new LinkedHashMap<>(
        properties.length == 0 ? Map.of() : Primitives.readMap(Unpooled.wrappedBuffer(properties)));
  }

  byte[] encode() {
    BinaryWriter out = new BinaryWriter(properties.length + 128).number(commandType).flag(alsoUtf8);
    out.value(messageId).value(correlationId).flag(replyTo != null);
    if (replyTo != null) out.destination(replyTo);
    return out.value(type).number(timestampMs).bytes(properties).toByteArray();
  }
}
