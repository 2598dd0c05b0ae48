package io.letomq.transport.body;

import static java.util.concurrent.CompletableFuture.allOf;

import io.letomq.core.session.Session;
import io.letomq.core.settings.Setting;
import io.letomq.core.settings.Settings;
import io.letomq.transport.AcceptorSettings;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/**
 * Inflates a body as it arrives, so that selectors, SQL and the other protocols need to know
 * nothing of compression.
 */
public final class BodyInflater {
  public static final String NOT_ZLIB =
      "The message is marked as compressed, but its body is not zlib data.";

  private static final int FIRST_STEP_BYTES = 2 << 10;
  private static final int LARGEST_STEP_BYTES = 64 << 10;

  /** A few bytes can inflate to very many, so after this much the store must catch up. */
  private static final int TURN_BYTES = 1 << 20;

  private final Inflater inflater = new Inflater();
  private final Session session;
  private final Setting<Long> limit;
  private final long maxBytes;
  private final Consumer<ByteBuffer> sink;
  private final Consumer<String> onUnsound;
  private long statedBytes = Long.MAX_VALUE;
  private boolean closed;

  /**
   * @param limit the acceptor's key for the most that a body may grow to
   * @param sink may keep what it is given
   * @param onUnsound hears, at most once, why the body is to be refused
   */
  public BodyInflater(
      Session session,
      Settings acceptor,
      Setting<Long> limit,
      Consumer<ByteBuffer> sink,
      Consumer<String> onUnsound) {
    this.session = session;
    this.limit = limit;
    this.sink = sink;
    this.onUnsound = onUnsound;
    maxBytes = AcceptorSettings.sizeLimit(acceptor, limit, Long.MAX_VALUE);
  }

  /** For a body that states its length, and whose stream may hold padding beyond that. */
  public void stopAt(long bytes) {
    statedBytes = bytes;
  }

  /** Completes when the next piece may follow. */
  public CompletableFuture<Void> append(ByteBuffer piece) {
    if (closed) return allOf();
    byte[] kept = new byte[piece.remaining()];
    piece.get(kept);
    inflater.setInput(kept);
    return inflate();
  }

  /** No more pieces come. */
  public void finish() {
    if (!closed && !isComplete()) refuse("The message's compressed body ends too soon.");
    close();
  }

  public void close() {
    closed = true;
    inflater.end();
  }

  private boolean isComplete() {
    return inflater.finished() || inflater.getBytesWritten() == statedBytes;
  }

  private CompletableFuture<Void> inflate() {
    try {
      for (int turnBytes = 0; !closed && turnBytes < TURN_BYTES; ) {
        if (isComplete()) return allOf();
        long doneBytes = inflater.getBytesWritten();
        long stepBytes = Math.min(LARGEST_STEP_BYTES, FIRST_STEP_BYTES + doneBytes);
        ByteBuffer step = ByteBuffer.allocate((int) Math.min(stepBytes, statedBytes - doneBytes));
        int bytes = inflater.inflate(step);
        if (bytes == 0) return allOf();
        turnBytes += bytes;
        if (doneBytes + bytes <= maxBytes) sink.accept(step.flip());
        else
          refuse(
              "The message's compressed body grows past %d bytes. Send it uncompressed, or raise %s."
                  .formatted(maxBytes, limit));
      }
    } catch (DataFormatException damaged) {
      refuse(NOT_ZLIB);
    }
    return closed ? allOf() : session.sync().thenCompose(stored -> inflate());
  }

  private void refuse(String reason) {
    close();
    onUnsound.accept(reason);
  }
}
