package io.letomq.core.session;

import io.letomq.core.message.LargeBody;
import io.letomq.core.message.Message;
import io.letomq.core.message.Payload;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;

/**
 * Reads a run of a delivered message's bytes, large or not, a piece at a time. Use it on the
 * connection's executor.
 */
public final class BodyStream implements BodyPieces {

  private final BodySource source;
  private final byte[] inline;
  private final long end;
  private long position;

  /** The offset counts from the start of the sender's bytes, as in {@link Payload}. */
  public BodyStream(BodySource source, Message message, long offset, long length) {
    this.source = source;
    this.inline = message.bytes();
    this.position = offset;
    this.end = offset + length;
  }

  @Override
  public boolean hasNext() {
    return position < end;
  }

  @Override
  public CompletableFuture<ByteBuffer> next() {
    if (position < inline.length) {
      int start = (int) position;
      int length = advance(inline.length - start);
      return CompletableFuture.completedFuture(ByteBuffer.wrap(inline, start, length));
    }
    long inLargeBody = position - inline.length;
    int start = (int) (inLargeBody % LargeBody.CHUNK_BYTES);
    int length = advance(LargeBody.CHUNK_BYTES - start);
    return source
        .readChunk((int) (inLargeBody / LargeBody.CHUNK_BYTES))
        .thenApply(chunk -> ByteBuffer.wrap(chunk, start, length));
  }

  private int advance(int most) {
    int length = (int) Math.min(most, end - position);
    position += length;
    return length;
  }
}
