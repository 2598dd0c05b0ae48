package io.letomq.core.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.core.message.BodyVisitor.Shape;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/**
 * Reads a large body piece by piece and tells a visitor what it holds, in bounded memory. A format
 * supplies the {@link #step} that reads its framing and its short values; long texts and bytes pass
 * through here.
 */
public abstract class BodyParser {
  /** A longer text or run of bytes must be read as a {@link #longValue}. */
  protected static final int MAX_SHORT_VALUE_BYTES = 64 * 1024;

  /** Room for a name and a short value. */
  private static final int STEP_BYTES = 4 * MAX_SHORT_VALUE_BYTES;

  protected final BodyVisitor visitor;
  private final long offset;
  private final long length;
  private ByteBuffer unread = ByteBuffer.allocate(0);
  private @Nullable TextDecoder decoder;
  private long contentLeft;
  private boolean inLongValue;
  private boolean flat;
  private boolean claimsUtf8;
  private boolean utf8AsBytes;
  private boolean skipping;

  /** The body lies at this offset within the sender's bytes, as in {@link Payload}. */
  protected BodyParser(long offset, long length, BodyVisitor visitor) {
    this.offset = offset;
    this.length = length;
    this.visitor = visitor;
  }

  /** For a body that is one run of text. */
  public static BodyParser ofText(Payload payload, Charset charset, BodyVisitor visitor) {
    return new BodyParser(payload.offset(), payload.length(), visitor) {
      @Override
      protected void step(ByteBuffer in) {
        beginFlat(Shape.TEXT, charset);
        content(payload.length());
      }
    };
  }

  public final long offset() {
    return offset;
  }

  public final long length() {
    return length;
  }

  /** After the last piece: whether the body is called UTF-8 and is not. */
  public final boolean isFalselyCalledUtf8() {
    return claimsUtf8 && decoder != null && decoder.isDamaged();
  }

  /** Before the first piece: has a body that is called UTF-8 read as bytes. */
  public final void readUtf8AsBytes() {
    utf8AsBytes = true;
  }

  /**
   * Takes the next piece of the body.
   *
   * @throws MalformedMessageException if the body cannot be read
   */
  public final void parse(ByteBuffer piece, boolean last) {
    ByteBuffer in =
        unread.hasRemaining()
            ? ByteBuffer.allocate(unread.remaining() + piece.remaining())
                .put(unread)
                .put(piece)
                .flip()
            : piece;
    while (in.hasRemaining() && !skipping) {
      if (contentLeft > 0) readContent(in);
      else if (last || in.remaining() >= STEP_BYTES) step(in);
      else break;
    }
    unread = skipping ? in.position(in.limit()) : in;
    if (!last) return;
    if (contentLeft > 0) throw cutShort();
    if (flat) endContent();
    else finish();
  }

  /** Reads the next item and moves the buffer past it. Any short item is all there. */
  protected abstract void step(ByteBuffer in);

  /** After the last step of a map or a list: ends what is still open. */
  protected void finish() {}

  /** Begins a body that is text or bytes, and consists of all {@link #content} that follows. */
  protected final void beginFlat(Shape shape, Charset charset) {
    flat = true;
    claimsUtf8 = shape == Shape.TEXT && charset.equals(UTF_8);
    beginContent(claimsUtf8 && utf8AsBytes ? Shape.BYTES : shape, charset);
  }

  /** So many bytes of a flat body come next. */
  protected final void content(long bytes) {
    contentLeft = bytes;
  }

  /** A text or bytes within a map or a list come next. */
  protected final void longValue(Shape shape, Charset charset, long bytes) {
    inLongValue = true;
    beginContent(shape, charset);
    content(bytes);
  }

  /** What follows is no part of the body. */
  protected final void skipRest() {
    skipping = true;
  }

  protected static MalformedMessageException cutShort() {
    return new MalformedMessageException("its body ends in the middle of a value");
  }

  private void beginContent(Shape shape, Charset charset) {
    decoder = shape == Shape.TEXT ? new TextDecoder(charset) : null;
    visitor.begin(shape);
  }

  private void readContent(ByteBuffer in) {
    int count = (int) Math.min(contentLeft, in.remaining());
    ByteBuffer piece = in.slice(in.position(), count);
    in.position(in.position() + count);
    contentLeft -= count;
    if (decoder == null) visitor.bytes(piece);
    else visitor.text(decoder.decode(piece, false));
    if (contentLeft == 0 && inLongValue) endContent();
  }

  private void endContent() {
    inLongValue = false;
    if (decoder != null) visitor.text(decoder.decode(ByteBuffer.allocate(0), true));
    visitor.end();
  }
}
