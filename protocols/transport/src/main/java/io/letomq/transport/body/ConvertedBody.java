package io.letomq.transport.body;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.core.message.BodyParser;
import io.letomq.core.message.BodyVisitor;
import io.letomq.core.message.BodyVisitor.Shape;
import io.letomq.core.message.LargeBody;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.Message;
import io.letomq.core.message.Payload;
import io.letomq.core.session.BodyPieces;
import io.letomq.core.session.BodySource;
import io.letomq.core.session.BodyStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * A large body in another protocol's encoding, converted as it is read from the store. It is read
 * twice, because every protocol states a body's length before it.
 */
public final class ConvertedBody implements BodyPieces {
  /** The parser's look-ahead, a chunk's conversion and the piece that is being written. */
  private static final long WORKING_BYTES = 6L * LargeBody.CHUNK_BYTES;

  /** One way to convert a message. */
  private record Plan(
      BodySource source,
      Message message,
      BodyEncoding encoding,
      boolean json,
      boolean utf8AsBytes) {}

  /** One reading of the body. */
  private static final class Pass {
    final BodyWriter writer;
    final JsonVisitor json;
    final BodyParser parser;
    final BodyStream stream;

    Pass(Plan plan, List<BodyWriter.Extent> measured) {
      writer = new BodyWriter(plan.encoding(), measured);
      json = new JsonVisitor(writer);
      parser = parser(plan.message(), plan.json() ? json : writer);
      if (plan.utf8AsBytes()) parser.readUtf8AsBytes();
      stream = new BodyStream(plan.source(), plan.message(), parser.offset(), parser.length());
    }

    CompletableFuture<ByteBuffer> next() {
      return stream
          .next()
          .thenApply(
              piece -> {
                parser.parse(piece, !stream.hasNext());
                return writer.take();
              });
    }

    /** Not a chain of composed futures, which would keep a link for each of thousands of chunks. */
    void readToEnd(CompletableFuture<Pass> done) {
      if (!stream.hasNext() || writer.isNested()) {
        done.complete(this);
        return;
      }
      next()
          .whenComplete(
              (piece, failure) -> {
                if (failure != null) done.completeExceptionally(failure);
                else readToEnd(done);
              });
    }
  }

  private final Pass pass;
  private final Shape shape;
  private final boolean json;
  private final long length;

  private ConvertedBody(Plan plan, Pass measured) {
    pass = new Pass(plan, measured.writer.extents());
    shape = measured.writer.shape();
    json = measured.json.isConverting();
    length = measured.writer.length();
    if (length > plan.encoding().maxBytes(shape)) {
      throw new MalformedMessageException(
          "its body would take %d bytes, and this protocol carries at most %d; consume it with the protocol that sent it"
              .formatted(length, plan.encoding().maxBytes(shape)));
    }
  }

  /**
   * For a large message whose payload is text or structured. Fails with {@link
   * MalformedMessageException} if it cannot be converted.
   */
  public static CompletableFuture<ConvertedBody> of(
      BodySource source, Message message, BodyEncoding encoding) {
    boolean json = !(encoding instanceof BodyEncoding.Structured);
    return source
        .reserveConversion(WORKING_BYTES)
        .thenCompose(now -> measure(new Plan(source, message, encoding, json, false)));
  }

  /** The length of a body as its sender wrote it, without the properties. Reads none of it. */
  public static long sourceBytes(Message message) {
    return parser(message, new BodyWriter(FlatBody.UNFRAMED, List.of())).length();
  }

  private static CompletableFuture<ConvertedBody> measure(Plan plan) {
    CompletableFuture<Pass> done = new CompletableFuture<>();
    new Pass(plan, List.of()).readToEnd(done);
    return done.thenCompose(
        measured -> {
          boolean nested = measured.writer.isNested();
          boolean notUtf8 = measured.parser.isFalselyCalledUtf8();
          return nested || notUtf8
              ? measure(new Plan(plan.source(), plan.message(), plan.encoding(), nested, notUtf8))
              : CompletableFuture.completedFuture(new ConvertedBody(plan, measured));
        });
  }

  private static BodyParser parser(Message message, BodyVisitor visitor) {
    Payload payload = message.envelope().payload();
    return payload.kind() == Payload.Kind.STRUCTURED
        ? message.format().parser(message, visitor)
        : BodyParser.ofText(
            payload, payload.kind() == Payload.Kind.UTF8 ? UTF_8 : UTF_16LE, visitor);
  }

  public Shape shape() {
    return shape;
  }

  /** Whether it is a text that stands for a map or a list. */
  public boolean isJson() {
    return json;
  }

  public long length() {
    return length;
  }

  @Override
  public boolean hasNext() {
    return pass.writer.length() < length;
  }

  @Override
  public CompletableFuture<ByteBuffer> next() {
    return pass.next();
  }
}
