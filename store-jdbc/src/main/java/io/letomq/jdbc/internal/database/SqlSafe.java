package io.letomq.jdbc.internal.database;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.StringWriter;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;

/** Copies of a message's values that SQL can hold and show, whatever the originals contain. */
public final class SqlSafe {
  private static final JsonFactory JSON = new JsonFactory();
  private static final char REPLACEMENT = '\uFFFD';

  private SqlSafe() {}

  /** Replaces what PostgreSQL refuses in text and jsonb: NUL, and halves of surrogate pairs. */
  public static String text(String text) {
    for (int i = 0; i < text.length(); i++) {
      char each = text.charAt(i);
      if (each == 0 || Character.isSurrogate(each))
        return new String(text.getBytes(UTF_8), UTF_8).replace('\0', REPLACEMENT);
    }
    return text;
  }

  /** An id as text; a binary one in hex. */
  public static @Nullable String id(@Nullable Object id) {
    if (id == null) return null;
    return id instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : text(id.toString());
  }

  /** Bytes become base64, and numbers that JSON lacks, such as NaN, become strings. */
  public static String json(Object value) {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = JSON.createGenerator(ObjectWriteContext.empty(), text)) {
      write(value, out);
    }
    return text.toString();
  }

  private static void write(@Nullable Object value, JsonGenerator out) {
    if (value == null) out.writeNull();
    else if (value instanceof Boolean flag) out.writeBoolean(flag);
    else if (value instanceof Float number) out.writeNumber(number);
    else if (value instanceof Double number) out.writeNumber(number);
    else if (value instanceof Number number) out.writeNumber(number.longValue());
    else if (value instanceof byte[] bytes) out.writeBinary(bytes);
    else if (value instanceof Map<?, ?> map) {
      out.writeStartObject();
      map.forEach((name, member) -> write(member, out.writeName(text(String.valueOf(name)))));
      out.writeEndObject();
    } else if (value instanceof List<?> list) {
      out.writeStartArray();
      list.forEach(item -> write(item, out));
      out.writeEndArray();
    } else out.writeString(text(value.toString()));
  }
}
