package io.letomq.amqpcodec.message;

import io.letomq.amqpcodec.types.Decoder;
import io.letomq.amqpcodec.types.Descriptor;
import io.letomq.amqpcodec.types.Encoder;
import io.letomq.amqpcodec.types.Symbol;
import io.letomq.core.message.Header;
import io.netty.buffer.ByteBuf;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Writes the broker's changes into a message that stays in AMQP. The bare message is touched only
 * for an expiry time that no longer holds, and for a property that a queue is set to add.
 */
final class HeaderRewrite {
  private static final int EXPIRY_FIELD = 8;

  private HeaderRewrite() {}

  /** Appends the changed sections to {@code head}, and returns where the sender's bytes go on. */
  static int write(Sections sections, Header header, ByteBuf head) {
    boolean expiryChanged = expiryChanged(sections.properties(), header);
    if (header.notes().isEmpty() && !expiryChanged) return sections.annotationsStart();
    byte[] bytes = sections.bytes();
    var out = new Encoder(head);
    Map<Object, @Nullable Object> annotations = annotations(header);
    out.descriptor(Descriptor.MESSAGE_ANNOTATIONS);
    merge(bytes, sections.annotations(), annotations::containsKey, annotations, out);
    if (expiryChanged) {
      writeProperties(bytes, sections.properties(), header.expiresAtMs(), out);
    } else {
      head.writeBytes(bytes, sections.bareStart(), sections.propertiesEnd() - sections.bareStart());
    }
    Map<Object, @Nullable Object> properties = properties(header);
    if (properties.isEmpty()) return sections.propertiesEnd();
    out.descriptor(Descriptor.APPLICATION_PROPERTIES);
    merge(bytes, sections.applicationProperties(), properties::containsKey, properties, out);
    return sections.bodyStart();
  }

  /** The notes that travel as annotations. */
  static Map<Object, @Nullable Object> annotations(Header header) {
    var annotations = new LinkedHashMap<Object, @Nullable Object>();
    for (var note : header.notes().entrySet()) {
      String name = Conventions.annotationFor(note.getKey());
      if (name != null) annotations.put(new Symbol(name), NeutralValues.toAmqp(note.getValue()));
    }
    return annotations;
  }

  /** The notes that travel as application properties. */
  static Map<Object, @Nullable Object> properties(Header header) {
    var properties = new LinkedHashMap<Object, @Nullable Object>();
    for (var note : header.notes().entrySet()) {
      if (Conventions.annotationFor(note.getKey()) == null)
        properties.put(note.getKey(), NeutralValues.toAmqp(note.getValue()));
    }
    return properties;
  }

  /** Clients drop a message whose time has passed, even when they take it from the expiry queue. */
  private static boolean expiryChanged(Decoder fields, Header header) {
    for (int field = 0; field < EXPIRY_FIELD; field++) fields.skip();
    long statedMs = fields.timestampMillis(0);
    return statedMs > 0 && statedMs != header.expiresAtMs();
  }

  private static void writeProperties(byte[] bytes, Decoder fields, long expiresAtMs, Encoder out) {
    Encoder copy = out.composite(Descriptor.PROPERTIES);
    for (int field = 0; fields.hasNext(); field++) {
      int start = fields.position();
      fields.skip();
      if (field == EXPIRY_FIELD) {
        copy.timestampMillis(expiresAtMs);
      } else {
        copy.encoded(bytes, start, fields.position());
      }
    }
    copy.end();
  }

  static void merge(
      byte[] bytes,
      Decoder entries,
      Predicate<@Nullable Object> dropped,
      Map<Object, @Nullable Object> changes,
      Encoder out) {
    Encoder merged = out.map();
    while (entries.hasNext()) {
      int keyStart = entries.position();
      Object key = entries.value();
      int valueStart = entries.position();
      entries.skip();
      if (!dropped.test(key))
        merged.encoded(bytes, keyStart, valueStart).encoded(bytes, valueStart, entries.position());
    }
    changes.forEach((key, value) -> merged.value(key).value(value));
    merged.end();
  }
}
