package io.letomq.core.message;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Takes a large body as a {@link BodyParser} reads it. The body is one {@link #begin} with its
 * {@link #end}. A map or a list holds short values, and more such pairs for long or nested ones.
 */
public interface BodyVisitor {
  /** What lies between a begin and its end. */
  enum Shape {
    TEXT,
    BYTES,
    SERIALIZED,
    MAP,
    LIST;

    public boolean holdsValues() {
      return this == MAP || this == LIST;
    }
  }

  void begin(Shape shape);

  /** Comes before each value of a map. */
  void name(String name);

  /** Null, or one of the values of {@link Envelope}. */
  void value(@Nullable Object value);

  /** A piece of a text, which never ends within a character. */
  void text(String piece);

  /** A piece of bytes or of a serialized object, valid during the call. */
  void bytes(ByteBuffer piece);

  void end();
}
