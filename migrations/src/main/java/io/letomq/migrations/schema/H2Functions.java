package io.letomq.migrations.schema;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.core.message.BinaryReader;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What the views call on H2. Databases refer to this class and its methods by name, so none may be
 * renamed.
 */
public final class H2Functions {
  private static final long END_OF_YEAR_9999_MS = 253_402_300_799_999L;

  private H2Functions() {}

  public static @Nullable OffsetDateTime time(@Nullable Long epochMs) {
    if (epochMs == null) return null;
    return Instant.ofEpochMilli(Math.max(0, Math.min(END_OF_YEAR_9999_MS, epochMs)))
        .atOffset(ZoneOffset.UTC);
  }

  public static @Nullable Long messageId(byte @Nullable [] header) {
    return header == null ? null : new BinaryReader(header).number();
  }

  /** A slice of a message's bytes, which run on into its chunks. */
  public static byte[] payload(
      byte[] content, byte @Nullable [][] chunks, long offset, long length) {
    ByteArrayOutputStream whole = new ByteArrayOutputStream();
    whole.writeBytes(content);
    if (chunks != null) Arrays.stream(chunks).forEach(whole::writeBytes);
    return Arrays.copyOfRange(
        whole.toByteArray(),
        (int) Math.min(offset, whole.size()),
        (int) Math.min(offset + length, whole.size()));
  }

  /** Null where the payload is not text. */
  public static @Nullable String text(String kind, byte @Nullable [] payload) {
    if (payload == null || kind.equals("SERIALIZED")) return null;
    try {
      String text =
          (kind.equals("UTF16LE") ? UTF_16LE : UTF_8)
              .newDecoder()
              .decode(ByteBuffer.wrap(payload))
              .toString();
      return kind.equals("BYTES") && text.contains("\0") ? null : text.replace('\0', '\uFFFD');
    } catch (CharacterCodingException notText) {
      return null;
    }
  }
}
