package io.letomq.coreprotocol.internal.consume;

import io.letomq.core.message.Message;
import io.letomq.core.session.Consumer;

/**
 * A consumer's credit. The client counts the bytes of frames, and the broker those of stored
 * messages, so the broker's allowance is worked out afresh from the client's balance each time.
 */
final class ConsumerCredit {
  private static final int UNLIMITED = -1;
  private static final int RESET = 0;

  /** No delivery takes less, however few bytes the stored message has. */
  private static final int LEAST_FRAME_BYTES = 64;

  private long balanceBytes;
  private boolean unlimited;
  private long receivedMessages;
  private long receivedBytes;
  private long allowedMessages;
  private long allowedBytes;

  void granted(int bytes) {
    if (bytes == UNLIMITED) unlimited = true;
    else if (bytes == RESET) balanceBytes = 0;
    else if (bytes > 0) balanceBytes += bytes;
  }

  void spent(int frameBytes) {
    balanceBytes -= frameBytes;
  }

  boolean isPositive() {
    return unlimited || balanceBytes > 0;
  }

  /** The broker has handed over a message. */
  void received(Message message) {
    receivedMessages++;
    receivedBytes += message.size();
  }

  /** Whether the broker has stopped though the client would take more. */
  boolean isUnderused() {
    return isPositive() && (receivedMessages >= allowedMessages || receivedBytes >= allowedBytes);
  }

  /** Lets the broker deliver what the balance covers, and no less than so many bytes. */
  void open(Consumer controls, long leastBytes) {
    long bytes = Math.max(balanceBytes, leastBytes);
    if (unlimited) allow(controls, Consumer.UNLIMITED, Consumer.UNLIMITED);
    else
      allow(
          controls,
          receivedMessages + (bytes + LEAST_FRAME_BYTES - 1) / LEAST_FRAME_BYTES,
          receivedBytes + bytes);
  }

  void shut(Consumer controls) {
    allow(controls, 0, 0);
  }

  private void allow(Consumer controls, long messages, long bytes) {
    if (messages == allowedMessages && bytes == allowedBytes) return;
    allowedMessages = messages;
    allowedBytes = bytes;
    controls.allow(messages, bytes);
  }
}
