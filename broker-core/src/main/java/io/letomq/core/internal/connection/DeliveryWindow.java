package io.letomq.core.internal.connection;

import static io.letomq.core.budget.MemoryUse.DELIVERIES;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.budget.MemoryUse;
import io.letomq.core.internal.connection.UnsentMessages.UnsentSize;
import io.letomq.core.message.Message;
import java.util.ArrayDeque;
import java.util.concurrent.atomic.AtomicLong;

/**
 * What one consumer has been handed and has not yet written to its socket. It gets a part of what
 * the budget has left, and at least one message, so that consumers which do not read hold little.
 */
final class DeliveryWindow {
  private static final long LARGEST_BYTES = 512 << 10;

  private final MemoryBudget budget;
  private final UnsentMessages unsent;
  private final LoopHandoff handoff;
  private final Runnable dispatch;
  private final AtomicLong unsentBytes = new AtomicLong();

  private final AtomicLong conversionBytes = new AtomicLong();

  /** The loop is asked to go on when no more than this is unsent; -1 if it does not wait. */
  private final AtomicLong resumeAtBytes = new AtomicLong(-1);

  // The client's side.
  private final ArrayDeque<ClientDelivery> handed = new ArrayDeque<>(0);
  private boolean closed;

  // The loop's side.
  private final Runnable turn = this::takeTurn;
  private long handedBytes;
  private long chunksAsked;
  private long chunksRead;
  private boolean hasTurn;

  DeliveryWindow(
      MemoryBudget budget, UnsentMessages unsent, LoopHandoff handoff, Runnable dispatch) {
    this.budget = budget;
    this.unsent = unsent;
    this.handoff = handoff;
    this.dispatch = dispatch;
  }

  /**
   * On the loop. After answering false it asks for a dispatch when there is room.
   *
   * @param smallMessages whether the next is likely to be small, so that it need not wait behind
   *     large ones
   */
  boolean hasRoom(boolean smallMessages) {
    long usedBytes = budget.usedBytes(DELIVERIES);
    long shareBytes = budget.shareBytes(DELIVERIES);
    long windowBytes = Math.max(1, Math.min(LARGEST_BYTES, (shareBytes / 2 - usedBytes) / 8));
    if (unsentBytes.get() >= windowBytes) {
      resumeAtBytes.set(windowBytes / 2);
      // The client may have caught up before it could see that.
      if (unsentBytes.get() >= windowBytes) return false;
    }
    if (hasTurn ? budget.hasRoom(DELIVERIES) : !budget.mustWait(DELIVERIES)) return true;
    if (smallMessages && usedBytes < 2 * shareBytes) return true;
    hasTurn = false;
    budget.await(DELIVERIES, turn);
    return false;
  }

  /** On the loop. */
  UnsentSize enter(Message message) {
    UnsentSize charge = UnsentSize.of(message);
    hasTurn = false;
    handedBytes += weight(charge);
    unsentBytes.addAndGet(weight(charge));
    unsent.count(charge, 1);
    return charge;
  }

  /** What it holds of conversions, or else of deliveries. */
  long heldBytes(MemoryUse use) {
    return (use == MemoryUse.CONVERSIONS ? conversionBytes : unsentBytes).get();
  }

  /** On the loop: grows for as long as the client reads, or a body is read for it. */
  long progress() {
    return handedBytes - unsentBytes.get() + chunksRead;
  }

  /** On the loop. */
  void chunkAsked() {
    chunksAsked++;
  }

  /** On the loop. */
  void chunkRead() {
    chunksRead++;
  }

  /** On the loop. */
  boolean isReadingChunk() {
    return chunksAsked > chunksRead;
  }

  // The rest is for the client's thread.

  /** False if the consumer has ended meanwhile. */
  boolean handOver(ClientDelivery delivery) {
    if (closed) delivery.leaveWindow();
    else handed.add(delivery);
    return !closed;
  }

  void leave(UnsentSize charge) {
    unsent.count(charge, -1);
    while (!handed.isEmpty() && !handed.element().isInWindow()) handed.remove();
    long left = unsentBytes.addAndGet(-weight(charge));
    if (left <= resumeAtBytes.get() && resumeAtBytes.getAndSet(-1) >= 0) handoff.post(dispatch);
  }

  void converting(long changeBytes) {
    conversionBytes.addAndGet(changeBytes);
  }

  void close() {
    closed = true;
    while (!handed.isEmpty()) handed.remove().leaveWindow();
  }

  private void takeTurn() {
    hasTurn = true;
    dispatch.run();
  }

  /** A large message is streamed a chunk at a time, and nothing can overtake it anyway. */
  private static long weight(UnsentSize charge) {
    return charge.chunks() == 0 ? charge.inlineBytes() : LARGEST_BYTES;
  }
}
