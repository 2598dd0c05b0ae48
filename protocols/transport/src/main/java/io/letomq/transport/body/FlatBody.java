package io.letomq.transport.body;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.letomq.core.message.Body;
import io.letomq.core.message.BodyVisitor.Shape;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.Message;
import io.letomq.core.message.Payload;
import io.letomq.core.session.BodyPieces;
import io.letomq.core.session.BodySource;
import io.letomq.core.session.BodyStream;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A body of any kind as one run of bytes: text in UTF-8, a map or a list as JSON, and the rest as
 * it is. What needs no conversion is not copied.
 *
 * @param whole the bytes, which must not be written to, or null if they can only be streamed
 * @param impliedType the content type that they have because of their kind
 */
public record FlatBody(
    @Nullable ByteBuffer whole,
    @Nullable BodyPieces stream,
    long length,
    boolean isText,
    @Nullable String impliedType) {
  public static final String JSON = "application/json";
  private static final String SERIALIZED = "application/x-java-serialized-object";

  static final BodyEncoding UNFRAMED =
      new BodyEncoding() {
        @Override
        public Charset charset() {
          return UTF_8;
        }

        @Override
        public long maxBytes(Shape shape) {
          return Long.MAX_VALUE;
        }

        @Override
        public void begin(
            ByteBuf out, Shape shape, @Nullable Shape within, long bytes, long values) {}
      };

  public static FlatBody of(byte[] bytes) {
    return of(bytes, false, null);
  }

  private static FlatBody of(byte[] bytes, boolean text, @Nullable String impliedType) {
    return new FlatBody(ByteBuffer.wrap(bytes), null, bytes.length, text, impliedType);
  }

  /**
   * Fails with {@link MalformedMessageException} if the body cannot be converted.
   *
   * @param source where a large body is read from; needed for no other
   */
  public static CompletableFuture<FlatBody> read(
      @Nullable BodySource source, Message message, Payload payload) {
    return switch (payload.kind()) {
      case NONE -> completedFuture(of(new byte[0]));
      case BYTES, UTF8, SERIALIZED -> completedFuture(unchanged(source, message, payload));
      case UTF16LE, STRUCTURED ->
          message.largeBody() == null
              ? roomToConvert(source, message).thenApply(room -> converted(message.body()))
              : ConvertedBody.of(requireNonNull(source), message, UNFRAMED)
                  .thenApply(FlatBody::streamed);
    };
  }

  private static CompletableFuture<Void> roomToConvert(
      @Nullable BodySource source, Message message) {
    return source == null
        ? CompletableFuture.allOf()
        : source.reserveConversion(2 * message.size());
  }

  private static FlatBody unchanged(@Nullable BodySource source, Message message, Payload payload) {
    boolean text = payload.kind() == Payload.Kind.UTF8;
    String type = payload.kind() == Payload.Kind.SERIALIZED ? SERIALIZED : null;
    if (payload.offset() + payload.length() <= message.bytes().length) {
      ByteBuffer whole =
          ByteBuffer.wrap(message.bytes(), (int) payload.offset(), (int) payload.length());
      return new FlatBody(whole, null, payload.length(), text, type);
    }
    BodyStream stream =
        new BodyStream(requireNonNull(source), message, payload.offset(), payload.length());
    return new FlatBody(null, stream, payload.length(), text, type);
  }

  /** For a protocol that has converted a large body to an encoding of its own. */
  public static FlatBody streamed(ConvertedBody body) {
    String type = body.isJson() ? JSON : body.shape() == Shape.SERIALIZED ? SERIALIZED : null;
    return new FlatBody(null, body, body.length(), body.shape() == Shape.TEXT, type);
  }

  private static FlatBody converted(Body body) {
    if (body instanceof Body.Text text)
      return of(requireNonNullElse(text.text(), "").getBytes(UTF_8), true, null);
    if (body instanceof Body.Bytes bytes) return of(bytes.bytes());
    if (body instanceof Body.Serialized object) return of(object.bytes(), false, SERIALIZED);
    if (body instanceof Body.Named named) return json(named.values());
    if (body instanceof Body.Sequence sequence) return json(sequence.values());
    return of(new byte[0]);
  }

  private static FlatBody json(Object values) {
    return of(Texts.json(values).getBytes(UTF_8), true, JSON);
  }

  /** The implied content type, or else the declared one. */
  public @Nullable String contentType(@Nullable String declared) {
    return impliedType != null ? impliedType : declared;
  }

  @Override
  public @Nullable ByteBuffer whole() {
    return whole == null ? null : whole.duplicate();
  }

  /** Reads the bytes, of whatever size, piece by piece. */
  public PieceReader reader(Consumer<CompletableFuture<?>> writeAgainAfter) {
    return new PieceReader(whole(), stream, writeAgainAfter);
  }
}
