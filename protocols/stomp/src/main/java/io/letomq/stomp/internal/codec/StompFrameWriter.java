package io.letomq.stomp.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.transport.body.Texts;
import org.jspecify.annotations.Nullable;

/** Writes one frame to a client. */
public final class StompFrameWriter {
  private final StringBuilder text = new StringBuilder(192);
  private final StompVersion version;

  public StompFrameWriter(String command, StompVersion version) {
    this.version = version;
    text.append(command).append('\n');
  }

  /** Adds a header, unless its value is null or it has no name. */
  public StompFrameWriter header(String name, @Nullable Object value) {
    if (value == null || name.isEmpty()) return this;
    version.escape(name, true, text);
    text.append(':');
    version.escape(Texts.of(value), false, text);
    text.append('\n');
    return this;
  }

  /** All that comes before the body. */
  public byte[] head() {
    return (text + "\n").getBytes(UTF_8);
  }

  /** The whole frame, with a body that has no NUL. */
  public byte[] end(String body) {
    return (text + "\n" + body + '\0').getBytes(UTF_8);
  }
}
