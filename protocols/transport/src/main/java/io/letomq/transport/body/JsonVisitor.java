package io.letomq.transport.body;

import io.letomq.core.message.BodyVisitor;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** Passes a map or a list on as a text of JSON, and any other body as it is. */
final class JsonVisitor implements BodyVisitor {
  private static final int BASE64_GROUP_BYTES = 3;

  private final BodyVisitor next;
  private final ArrayDeque<Shape> open = new ArrayDeque<>();
  private ByteBuffer unencoded = ByteBuffer.allocate(0);
  private boolean converting;
  private boolean needsComma;

  JsonVisitor(BodyVisitor next) {
    this.next = next;
  }

  boolean isConverting() {
    return converting;
  }

  @Override
  public void begin(Shape shape) {
    if (open.isEmpty()) {
      converting = shape.holdsValues();
      next.begin(converting ? Shape.TEXT : shape);
    }
    open.push(shape);
    if (converting) write(shape == Shape.MAP ? "{" : shape == Shape.LIST ? "[" : "\"", false);
  }

  @Override
  public void name(String name) {
    write(Texts.json(name) + ":", false);
  }

  @Override
  public void value(@Nullable Object value) {
    write(Texts.json(value), true);
  }

  @Override
  public void text(String piece) {
    if (!converting) {
      next.text(piece);
      return;
    }
    String quoted = Texts.json(piece);
    next.text(quoted.substring(1, quoted.length() - 1));
  }

  @Override
  public void bytes(ByteBuffer piece) {
    if (!converting) {
      next.bytes(piece);
      return;
    }
    unencoded =
        ByteBuffer.allocate(unencoded.remaining() + piece.remaining())
            .put(unencoded)
            .put(piece)
            .flip();
    // Only the last group may be padded.
    writeBase64(unencoded.remaining() - unencoded.remaining() % BASE64_GROUP_BYTES);
  }

  @Override
  public void end() {
    Shape shape = open.pop();
    if (converting) {
      writeBase64(unencoded.remaining());
      next.text(shape == Shape.MAP ? "}" : shape == Shape.LIST ? "]" : "\"");
      needsComma = true;
    }
    if (open.isEmpty()) next.end();
  }

  private void write(String token, boolean endsValue) {
    next.text(needsComma ? "," + token : token);
    needsComma = endsValue;
  }

  private void writeBase64(int count) {
    byte[] bytes = new byte[count];
    unencoded.get(bytes);
    next.text(Base64.getEncoder().encodeToString(bytes));
  }
}
