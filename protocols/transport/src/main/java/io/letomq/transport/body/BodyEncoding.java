package io.letomq.transport.body;

import io.letomq.core.message.BodyVisitor.Shape;
import io.netty.buffer.ByteBuf;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/** How a protocol writes a large body. Text is written in its charset, and bytes as they are. */
public interface BodyEncoding {
  Charset charset();

  /** The most that a body of this kind may hold. */
  long maxBytes(Shape shape);

  /**
   * Writes what comes before the content, which must be as long whatever the two numbers are.
   *
   * @param within the map or list that holds it, or null for the body itself
   * @param bytes the length of the content
   * @param values how many a map or a list holds
   */
  void begin(ByteBuf out, Shape shape, @Nullable Shape within, long bytes, long values);

  /** One that has maps and lists of simple values. Any other map or list becomes JSON. */
  interface Structured extends BodyEncoding {
    void name(ByteBuf out, String name);

    void value(ByteBuf out, Shape within, @Nullable Object value);
  }
}
