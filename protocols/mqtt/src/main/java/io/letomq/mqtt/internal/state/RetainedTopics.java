package io.letomq.mqtt.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.core.session.Transaction;
import io.letomq.core.store.Change;
import io.letomq.mqtt.internal.codec.Reason;
import io.letomq.mqtt.internal.codec.Violation;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.Long2LongLinkedOpenHashMap;
import it.unimi.dsi.fastutil.longs.Long2LongOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Knows which topics have a retained message, by a hash of each, and which are being written. Every
 * write goes through it, on any thread, so that {@link RetainedSweep} never deletes a message that
 * has replaced the one which it read.
 */
public final class RetainedTopics {
  /** A replay needs only the clearings between its reading of a page and its sending. */
  private static final int MAX_REMEMBERED_CLEARINGS = 1 << 16;

  /** Each with the {@link #writeCount} after its last write, or 0 if that was before the start. */
  private final Long2LongOpenHashMap occupied = new Long2LongOpenHashMap();

  /** The topics that were cleared last, each with the {@link #writeCount} after that. */
  private final Long2LongLinkedOpenHashMap cleared = new Long2LongLinkedOpenHashMap();

  private final CompletableFuture<Void> counted = new CompletableFuture<>();
  private final Long2IntOpenHashMap unfinishedWrites = new Long2IntOpenHashMap();
  private @Nullable LongSet writtenWhileWatched;
  private long writeCount;
  private long firstExpiryMs = Long.MAX_VALUE;

  /** Completes once the stored messages have been counted, as {@link #checkRoom} needs. */
  public CompletableFuture<Void> counted() {
    return counted;
  }

  /**
   * Refuses a message for one more topic when so many have one.
   *
   * @throws Violation QUOTA_EXCEEDED
   */
  public synchronized void checkRoom(Retention retention, int most) {
    if (retention.kept() != null
        && occupied.size() >= most
        && !occupied.containsKey(hash(retention.key()))) {
      throw new Violation(
          Reason.QUOTA_EXCEEDED,
          most
              + " topics have a retained message; clear some, or raise mqtt-max-retained-messages");
    }
  }

  /** Commits the transaction with the retention, if there is one, in it. */
  public CompletableFuture<Void> commit(Transaction transaction, @Nullable Retention retention) {
    if (retention == null) return transaction.commit();
    long topic = hash(retention.key());
    Retained kept = retention.kept();
    Change.ToRecord change = retention.change();
    if (change instanceof Change.PutRecord copy) transaction.writeCopy(copy);
    else transaction.write(change);
    boolean isNew = beginWrite(topic, kept);
    CompletableFuture<Void> commit = transaction.commit(() -> countWrite(topic, kept == null));
    commit.whenComplete((done, failure) -> endWrite(topic, kept, isNew, failure == null));
    return commit;
  }

  /** Ask on the broker's thread, where writes are counted, to place a subscription among them. */
  public synchronized long writeCount() {
    return writeCount;
  }

  /** Whether the message's topic has been written since there were so many writes. */
  public synchronized boolean isWrittenSince(long count, Retained retained) {
    if (writeCount == count) return false;
    long topic = hash(Retained.keyOf(retained.topic()));
    return Math.max(occupied.get(topic), cleared.get(topic)) > count;
  }

  /** On the broker's thread: returns whether the record may be deleted, and counts that if so. */
  synchronized boolean clearUnlessWrittenSince(long count, Retained retained) {
    if (isWrittenSince(count, retained)) return false;
    long topic = hash(Retained.keyOf(retained.topic()));
    if (writtenWhileWatched != null) writtenWhileWatched.add(topic);
    countWrite(topic, true);
    return true;
  }

  private synchronized void countWrite(long topic, boolean clears) {
    writeCount++;
    if (clears) {
      occupied.remove(topic);
      cleared.putAndMoveToLast(topic, writeCount);
      if (cleared.size() > MAX_REMEMBERED_CLEARINGS) cleared.removeFirstLong();
    } else occupied.put(topic, writeCount);
  }

  private synchronized boolean beginWrite(long topic, @Nullable Retained kept) {
    unfinishedWrites.addTo(topic, 1);
    if (writtenWhileWatched != null) writtenWhileWatched.add(topic);
    return kept != null && occupy(topic);
  }

  /** Returns whether the topic is new. */
  private boolean occupy(long topic) {
    boolean isNew = !occupied.containsKey(topic);
    if (isNew) occupied.put(topic, 0);
    return isNew;
  }

  private synchronized void endWrite(
      long topic, @Nullable Retained kept, boolean isNew, boolean stored) {
    if (unfinishedWrites.addTo(topic, -1) == 1) unfinishedWrites.remove(topic);
    if (stored && kept != null) noteExpiry(kept.message().header().expiresAtMs());
    // Only the room that it took goes, and not a message that another write has put there.
    else if (isNew) occupied.remove(topic, 0);
  }

  /** Whether a message has expired. If so, forgets all expiries, for a sweep to note them anew. */
  synchronized boolean takeSweepDue(long nowMs) {
    if (firstExpiryMs > nowMs) return false;
    firstExpiryMs = Long.MAX_VALUE;
    return true;
  }

  synchronized void noteExpiry(long expiresAtMs) {
    if (expiresAtMs != 0) firstExpiryMs = Math.min(firstExpiryMs, expiresAtMs);
  }

  /** Call it before reading the records that {@link #found} and {@link #letGo} are told of. */
  synchronized void watchWrites() {
    writtenWhileWatched = new LongOpenHashSet(unfinishedWrites.keySet());
  }

  synchronized void stopWatching() {
    writtenWhileWatched = null;
  }

  synchronized void found(String key) {
    long topic = hash(key);
    if (isAsRead(topic)) occupy(topic);
  }

  /** Returns whether the expired record that was read may be deleted at this moment. */
  synchronized boolean letGo(String key) {
    long topic = hash(key);
    if (isAsRead(topic)) occupied.remove(topic);
    // That write may yet be refused, and leave the record to the next sweep.
    else noteExpiry(1);
    return isAsRead(topic);
  }

  private boolean isAsRead(long topic) {
    return writtenWhileWatched != null && !writtenWhileWatched.contains(topic);
  }

  private static long hash(String key) {
    return UUID.nameUUIDFromBytes(key.getBytes(UTF_8)).getLeastSignificantBits();
  }
}
