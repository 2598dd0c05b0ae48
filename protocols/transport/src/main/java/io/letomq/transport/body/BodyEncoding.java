package io.letomq.transport.body;

import io.letomq.core.message.BodyVisitor.Kind;
import io.netty.buffer.ByteBuf;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/** How a protocol writes a large body. Text is written in its charset, and bytes as they are. */
public interface BodyEncoding {
  Charset charset();

  /** The most that a body of this kind may hold. */
  long maxBytes(Kind kind);

  /**
   * Writes what comes before the content, which must be as long whatever the two numbers are.
   *
   * @param within the map or list that holds it, or null for the body itself
   * @param bytes the length of the content
   * @param values how many a map or a list holds
   */
  void begin(ByteBuf out, Kind kind, @Nullable Kind within, long bytes, long values);

  /** One that has maps and lists of simple values. Any other map or list becomes JSON. */
  interface Structured extends BodyEncoding {
    void name(ByteBuf out, String name);

    void value(ByteBuf out, Kind within, @Nullable Object value);
  }
}
