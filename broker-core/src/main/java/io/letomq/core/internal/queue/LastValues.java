package io.letomq.core.internal.queue;

import static java.util.Objects.requireNonNullElse;

import io.letomq.core.budget.MemoryUse;
import io.letomq.core.internal.commit.Digests;
import io.letomq.core.internal.queue.SlotTable.Row;
import io.letomq.core.message.Message;
import io.letomq.core.selector.MessageFields;
import io.letomq.core.store.Slot;
import java.util.HexFormat;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Keeps only the newest waiting message for each value of a property, paged or not. */
final class LastValues {
  private final Queue queue;
  final String property;
  private final SlotTable newest = new SlotTable();
  private long chargedBytes;

  LastValues(Queue queue, String property) {
    this.queue = queue;
    this.property = property;
  }

  /** Learns the keys of what the queue already holds, and removes what a crash left superseded. */
  void rebuild() {
    queue.dispatcher.suspend();
    QueueScan.over(
        queue,
        entry -> {
          if (entry.slot.lane() == Slot.SCHEDULED_LANE || queue.lastValues != this) return false;
          // For an entry that has dropped its message, the walk shows a copy from the store.
          QueueEntry waiting =
              requireNonNullElse(queue.lane(entry.slot.lane()).readyAt(entry.position()), entry);
          label(waiting, entry.message());
          offer(waiting);
          return true;
        },
        queue.dispatcher::resume);
  }

  void label(QueueEntry entry, Message message) {
    entry.labelledBy = this;
    entry.lastValueKey = keyOf(message);
  }

  /** Whether the message has a new key, for which the table would take more than so much. */
  boolean needsMoreThan(long spareBytes, Message message) {
    if (!newest.isAboutToGrow() || newest.bytes() <= spareBytes) return false;
    UUID key = keyOf(message);
    return key != null && newest.get(key) == null;
  }

  /** The queue no longer uses it. */
  void release() {
    charge(0);
  }

  private void charge(long bytes) {
    if (bytes == chargedBytes) return;
    queue.context.budget().charge(MemoryUse.INDEXES, bytes - chargedBytes);
    chargedBytes = bytes;
  }

  private @Nullable UUID keyOf(Message message) {
    Object value = new MessageFields(message).property(property);
    return value == null
        ? null
        : Digests.of(
            value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : value.toString());
  }

  /** An entry has begun to wait, or waits again: it, or the one with its key, has to go. */
  void offer(QueueEntry entry) {
    UUID key = entry.lastValueKey;
    if (key == null) return;
    Row other = newest.get(key);
    if (other != null && other.firstPosition() > entry.firstPosition) {
      queue.remove(entry, Outcome.REPLACED);
      return;
    }
    Slot slot = entry.slot;
    newest.put(
        key,
        new Row(slot.lane(), slot.position(), entry.firstPosition, entry.size, entry.isStored()));
    charge(newest.bytes());
    if (other == null || other.position() == entry.position()) return;
    Lane lane = queue.lane(other.lane());
    // One that a consumer holds is the consumer's; if it comes back, it is offered again and goes
    // then.
    if (!lane.isHeld(other.position()))
      queue.removeReplaced(lane.slot(other.position()), other.size(), other.stored());
  }

  void removed(QueueEntry entry) {
    UUID key = entry.lastValueKey;
    if (key == null) return;
    Row row = newest.get(key);
    if (row == null || row.position() != entry.position()) return;
    newest.remove(key);
    charge(newest.bytes());
  }
}
