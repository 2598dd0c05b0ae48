package io.letomq.core.internal.queue;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.budget.MemoryUse;
import io.letomq.core.internal.commit.CommitBatcher;
import io.letomq.core.loop.Loop;
import io.letomq.core.message.Message;
import io.letomq.core.message.Notes;
import io.letomq.core.selector.MessageFields;
import io.letomq.core.store.Change;
import io.letomq.core.store.Receipt;
import io.letomq.core.store.RecordSpaces;
import io.letomq.core.store.Recovered;
import io.letomq.core.store.StoredRecord;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Gives deliveries their receipts, and stores what SQL's acknowledge() needs to know of messages
 * that are no longer in their queues, so that it never has a consumer skip work that nobody did.
 * PostgreSQL's script V8 describes the records.
 */
public final class Receipts {
  /** How long a consumer that has settled a message can still acknowledge it in SQL. */
  private static final long KEEP_MS = Duration.ofHours(1).toMillis();

  private static final long PRUNE_PERIOD_MS = Duration.ofMinutes(1).toMillis();
  private static final int PRUNE_PAGE = 1000;
  private static final int MARK_BYTES = 200;

  /** Lets an old snapshot tell a message that has left from one that it cannot see yet. */
  private static final class Mark {
    /** No message above it has left the queue. */
    Receipt through;

    /** The highest key of a settled message that has been forgotten, or "". */
    String forgotten;

    /** When its queue was deleted or last unknown, or null while the queue is there. */
    @Nullable Long orphanedAtMs;

    Mark(Receipt through, String forgotten) {
      this.through = through;
      this.forgotten = forgotten;
    }
  }

  private final Loop loop;
  private final CommitBatcher log;
  private final MemoryBudget budget;
  private final Map<Long, Mark> marks = new HashMap<>();
  private UUID nodeId = new UUID(0, 0);
  private boolean pruning;

  public Receipts(Loop loop, CommitBatcher log, MemoryBudget budget) {
    this.loop = loop;
    this.log = log;
    this.budget = budget;
  }

  /** Must finish before any queue is restored. */
  public CompletableFuture<Boolean> load(UUID id, Recovered recovered) {
    nodeId = id;
    if (recovered.recordSpaces().contains(RecordSpaces.SETTLED_RECEIPTS)) pruneLater();
    return log.readSpace(recovered, RecordSpaces.RECEIPT_MARKS, this::restore);
  }

  private void restore(StoredRecord record) {
    Mark mark = add(Receipt.ofKey(record.key()), new String(record.value(), UTF_8));
    mark.orphanedAtMs = loop.nowMs();
  }

  /** A durable queue has been made, restored or changed. */
  void configured(Queue queue) {
    Receipt last = lastOf(queue);
    Mark mark = marks.get(last.queueKey());
    if (!queue.policy().receipts) {
      if (mark != null) drop(mark);
    } else if (mark == null) store(add(last, ""));
    else mark.orphanedAtMs = null;
  }

  /** The message as a consumer gets it. */
  Message attach(QueueEntry entry, Message message) {
    // A sender must not be able to pass off another message's receipt.
    if (!entry.isDurable() && new MessageFields(message).property(Notes.RECEIPT) == null)
      return message;
    entry.receiptIssued = entry.isDurable();
    String text = entry.isDurable() ? entry.receipt().text(nodeId) : "";
    return message.withHeader(message.header().plusNotes(Map.of(Notes.RECEIPT, text)));
  }

  /** A consumer has settled the entry over its protocol, perhaps before its work in SQL. */
  void settled(QueueEntry entry) {
    byte[] name = entry.queue.name().getBytes(UTF_8);
    byte[] value =
        ByteBuffer.allocate(Long.BYTES + name.length).putLong(loop.nowMs()).put(name).array();
    log.addLazily(
        new Change.PutRecord(RecordSpaces.SETTLED_RECEIPTS, entry.receipt().key(), value));
  }

  /** A claim has come for a message that was no longer in its queue. */
  void claimedLate(Receipt receipt) {
    log.add(new Change.DeleteRecord(RecordSpaces.SETTLED_RECEIPTS, receipt.key()));
  }

  /** The entry at this position leaves a queue that has receipts, in the current commit. */
  void leaving(Queue queue, long position) {
    Receipt receipt = Receipt.of(queue.id(), position);
    Mark mark = marks.get(receipt.queueKey());
    if (mark == null || receipt.serial() <= mark.through.serial()) return;
    // A new key each time, since versions of one key would pile up under an old snapshot.
    erase(mark);
    mark.through = lastOf(queue);
    store(mark);
  }

  void deleted(Queue queue) {
    leaving(queue, queue.lastPosition());
    Mark mark = marks.get(lastOf(queue).queueKey());
    if (mark != null) mark.orphanedAtMs = loop.nowMs();
  }

  private static Receipt lastOf(Queue queue) {
    return Receipt.of(queue.id(), queue.lastPosition());
  }

  private Mark add(Receipt through, String forgotten) {
    Mark mark = new Mark(through, forgotten);
    marks.put(through.queueKey(), mark);
    budget.charge(MemoryUse.INDEXES, MARK_BYTES);
    pruneLater();
    return mark;
  }

  private void drop(Mark mark) {
    marks.remove(mark.through.queueKey());
    budget.charge(MemoryUse.INDEXES, -MARK_BYTES);
    erase(mark);
  }

  private void store(Mark mark) {
    log.addLazily(
        new Change.PutRecord(
            RecordSpaces.RECEIPT_MARKS, mark.through.key(), mark.forgotten.getBytes(UTF_8)));
  }

  private void erase(Mark mark) {
    log.addLazily(new Change.DeleteRecord(RecordSpaces.RECEIPT_MARKS, mark.through.key()));
  }

  private void pruneLater() {
    if (pruning) return;
    pruning = true;
    loop.schedule(() -> prune("", 1, false), PRUNE_PERIOD_MS);
  }

  /**
   * Forgets what was settled long ago. A queue's messages are mostly settled in the order of their
   * keys, so it goes on to the next queue at the first one that is recent.
   */
  private void prune(String afterKey, int count, boolean anyKept) {
    log.readRecords(
        RecordSpaces.SETTLED_RECEIPTS,
        afterKey,
        count,
        page -> {
          if (page.isEmpty()) {
            endPruning(anyKept);
            return;
          }
          long oldMs = loop.nowMs() - KEEP_MS;
          long queueKey = Receipt.ofKey(page.get(0).key()).queueKey();
          List<String> old =
              page.stream()
                  .takeWhile(record -> ByteBuffer.wrap(record.value()).getLong() <= oldMs)
                  .map(StoredRecord::key)
                  .filter(key -> Receipt.ofKey(key).queueKey() == queueKey)
                  .toList();
          if (old.isEmpty()) prune(new Receipt(queueKey, Long.MAX_VALUE / 2).key(), 1, true);
          else prune(forget(queueKey, old), PRUNE_PAGE, anyKept);
        });
  }

  /** Returns the last key. */
  private String forget(long queueKey, List<String> keys) {
    for (String key : keys) log.add(new Change.DeleteRecord(RecordSpaces.SETTLED_RECEIPTS, key));
    String last = keys.get(keys.size() - 1);
    Mark mark = marks.get(queueKey);
    if (mark != null && last.compareTo(mark.forgotten) > 0) {
      mark.forgotten = last;
      store(mark);
    }
    return last;
  }

  private void endPruning(boolean anyKept) {
    long oldMs = loop.nowMs() - KEEP_MS;
    for (Mark mark : List.copyOf(marks.values())) {
      if (mark.orphanedAtMs != null && mark.orphanedAtMs <= oldMs) drop(mark);
    }
    pruning = false;
    if (anyKept || !marks.isEmpty()) pruneLater();
  }
}
