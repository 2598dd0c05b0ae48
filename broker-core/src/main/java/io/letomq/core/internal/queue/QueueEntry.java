package io.letomq.core.internal.queue;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.letomq.core.message.Message;
import io.letomq.core.plugin.BrokerObserver.Settlement;
import io.letomq.core.store.Entry;
import io.letomq.core.store.Receipt;
import io.letomq.core.store.Slot;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A message's place in a queue, while the broker has it in hand. */
public final class QueueEntry {
  /** The entry, its slot, and its nodes in a lane and with a consumer. */
  public static final int OWN_BYTES = 200;

  /** The message, its header and their strings. */
  static final int MESSAGE_OVERHEAD_BYTES = 250;

  /** Whether, and how, the store has it. */
  enum Storage {
    NONE,
    SPILLED,
    DURABLE
  }

  final Queue queue;
  final Slot slot;
  final Storage storage;
  final long size;
  final long enqueuedAtMs;
  final long expiresAtMs;

  /** The position that it had first, before any redelivery delay. */
  final long firstPosition;

  /** The same, counting the wait for a scheduled delivery as a delay too. */
  final long receiptPosition;

  /** A consumer has had it with its receipt, so it may yet be acknowledged in SQL. */
  boolean receiptIssued;

  int failures;

  boolean gone;
  @Nullable UUID lastValueKey;
  @Nullable LastValues labelledBy;

  /** Hears how the present consumer's hold ends. */
  @Nullable Consumer<Settlement> holdListener;

  /** Null once it has been dropped to save memory; the store still has it. */
  @Nullable Message message;

  QueueEntry(Queue queue, Slot slot, Storage storage, Message message, int failures) {
    this.queue = queue;
    this.slot = slot;
    this.storage = storage;
    this.size = message.size();
    this.enqueuedAtMs = message.enqueuedAtMs();
    this.firstPosition = slot.position() - Displacement.of(message);
    this.receiptPosition = slot.position() - requireNonNullElse(Receipt.movedBy(message), 0L);
    this.expiresAtMs = message.header().expiresAtMs();
    this.failures = failures;
    this.message = message;
  }

  QueueEntry(Queue queue, Entry stored) {
    this(
        queue,
        stored.slot(),
        stored.placement().spilled() ? Storage.SPILLED : Storage.DURABLE,
        stored.message(),
        stored.placement().deliveryCount());
  }

  /** The memory that holding a message takes. */
  public static long footprint(Message message) {
    return message.bytes().length + (long) MESSAGE_OVERHEAD_BYTES;
  }

  public Queue queue() {
    return queue;
  }

  public Slot slot() {
    return slot;
  }

  public long enqueuedAtMs() {
    return enqueuedAtMs;
  }

  public boolean hasMessage() {
    return message != null;
  }

  public int failures() {
    return failures;
  }

  public boolean isDurable() {
    return storage == Storage.DURABLE;
  }

  /** Present in every entry that a {@link QueueScan} shows. */
  public Message message() {
    return requireNonNull(message);
  }

  void endHold(Settlement how) {
    Consumer<Settlement> listener = holdListener;
    holdListener = null;
    if (listener != null) listener.accept(how);
  }

  long position() {
    return slot.position();
  }

  Receipt receipt() {
    return Receipt.of(slot.queueId(), receiptPosition);
  }

  boolean isStored() {
    return storage != Storage.NONE;
  }

  boolean isExpiredAt(long nowMs) {
    return expiresAtMs != 0 && expiresAtMs <= nowMs;
  }

  long footprint() {
    return OWN_BYTES + (message == null ? 0 : footprint(message));
  }
}
