package io.letomq.openwire.internal.client;

import static java.util.concurrent.CompletableFuture.allOf;

import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.session.Session;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;
import org.apache.activemq.command.ActiveMQBytesMessage;
import org.apache.activemq.command.ActiveMQMessage;
import org.jspecify.annotations.Nullable;

/**
 * Inflates a content as it arrives, so that selectors, SQL and the other protocols need to know
 * nothing of compression.
 */
final class CompressedContent {
  private static final int FIRST_STEP_BYTES = 2 << 10;
  private static final int LARGEST_STEP_BYTES = 64 << 10;

  /** A few bytes can inflate to very many, so after this much the store must catch up. */
  private static final int TURN_BYTES = 1 << 20;

  private static final byte ZLIB_HEADER = 0x78;

  private final Inflater inflater = new Inflater();
  private final Session session;
  private final ArrivingContent inflated;
  private final long maxBytes;
  private boolean lengthComes;

  /** A bytes message states its length, and its stream may hold padding beyond that. */
  private long statedBytes = Long.MAX_VALUE;

  private @Nullable BrokerException refusal;

  CompressedContent(
      ActiveMQMessage message, Session session, ArrivingContent inflated, long maxBytes) {
    this.session = session;
    this.inflated = inflated;
    this.maxBytes = maxBytes;
    lengthComes = message instanceof ActiveMQBytesMessage;
  }

  /** Whether a content begins as a compressed one of this message would. */
  static boolean mayBegin(ActiveMQMessage message, ByteBuffer first) {
    int at = message instanceof ActiveMQBytesMessage ? Integer.BYTES : 0;
    return first.remaining() > at && first.get(first.position() + at) == ZLIB_HEADER;
  }

  /** Completes when the next piece may follow. A refusal shows only at the end. */
  CompletableFuture<Void> append(ByteBuffer piece) {
    if (refusal != null) return allOf();
    if (lengthComes) statedBytes = Integer.toUnsignedLong(piece.getInt());
    lengthComes = false;
    byte[] kept = new byte[piece.remaining()];
    piece.get(kept);
    inflater.setInput(kept);
    return inflate();
  }

  /**
   * @throws BrokerException if it was unsound
   */
  ArrivingContent finish() {
    if (refusal == null && !isComplete()) refuse("The message's compressed body ends too soon.");
    if (refusal != null) throw refusal;
    inflater.end();
    return inflated;
  }

  void abort() {
    refuse("The message was given up before its end.");
  }

  private boolean isComplete() {
    return inflater.finished() || inflater.getBytesWritten() == statedBytes;
  }

  private CompletableFuture<Void> inflate() {
    try {
      for (int turnBytes = 0; refusal == null && turnBytes < TURN_BYTES; ) {
        if (isComplete()) return allOf();
        long doneBytes = inflater.getBytesWritten();
        long stepBytes = Math.min(LARGEST_STEP_BYTES, FIRST_STEP_BYTES + doneBytes);
        ByteBuffer step = ByteBuffer.allocate((int) Math.min(stepBytes, statedBytes - doneBytes));
        int bytes = inflater.inflate(step);
        if (bytes == 0) return allOf();
        turnBytes += bytes;
        if (doneBytes + bytes <= maxBytes) inflated.append(step.flip());
        else
          refuse(
              "The message's compressed body grows past %d bytes. Send it uncompressed, or raise %s."
                  .formatted(maxBytes, OpenWireSettings.MAX_INFLATED_SIZE));
      }
    } catch (DataFormatException damaged) {
      refuse("The message is marked as compressed, but its body is not zlib data.");
    }
    return refusal != null ? allOf() : session.sync().thenCompose(stored -> inflate());
  }

  private void refuse(String reason) {
    if (refusal != null) return;
    refusal = new BrokerException(Reason.INVALID_ARGUMENT, reason);
    inflated.abort();
    inflater.end();
  }
}
