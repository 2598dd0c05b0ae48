package io.letomq.migrations.copy;

import io.letomq.core.message.BinaryWriter;
import io.letomq.core.message.Message;
import io.letomq.core.store.Change;
import io.letomq.core.store.Origin;
import io.letomq.core.store.Placement;
import io.letomq.core.store.Slot;
import io.letomq.core.store.StoredRecord;
import it.unimi.dsi.fastutil.HashCommon;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Counts and digests contents, for each queue and each other kind of state. A digest is a sum of
 * hashes, so the order of reading does not matter; the order within a queue is in the hashed slots.
 */
public final class ContentsDigest implements Consumer<Change> {
  /** The messages of one queue, with the sum of their sizes. */
  public record QueueTotal(String name, long count, long bytes, long digest) {}

  private static final class Sum {
    long count;
    long bytes;
    long digest;

    void add(long size, long hash) {
      count++;
      bytes += size;
      digest += hash;
    }

    @Override
    public String toString() {
      return "%d with the digest %016x".formatted(count, digest);
    }
  }

  private final MessageDigest sha256;
  private final Map<Long, String> queueNames = new HashMap<>();
  private final Map<Long, Sum> entries = new HashMap<>();
  private final Map<String, Sum> others = new TreeMap<>();
  private final Set<Long> historyQueues = new HashSet<>();
  private long mark;

  public ContentsDigest() {
    try {
      sha256 = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  /** By name, empty ones included, and without those that hold history. */
  public List<QueueTotal> queues() {
    List<QueueTotal> totals = new ArrayList<>();
    queueNames.forEach(
        (id, name) -> {
          if (historyQueues.contains(id)) return;
          Sum sum = entries.getOrDefault(id, new Sum());
          totals.add(new QueueTotal(name, sum.count, sum.bytes, sum.digest));
        });
    totals.sort(Comparator.comparing(QueueTotal::name));
    return totals;
  }

  /** Messages, counted once for each of their queues and histories. */
  public long entryCount() {
    return entries.values().stream().mapToLong(sum -> sum.count).sum();
  }

  /** How much there is of everything else, by its name in the plural. */
  public Map<String, Long> otherCounts() {
    Map<String, Long> counts = new TreeMap<>();
    others.forEach((kind, sum) -> counts.put(kind, sum.count));
    for (long id : historyQueues)
      counts.merge("messages in history", entries.getOrDefault(id, new Sum()).count, Long::sum);
    return counts;
  }

  /** Throws a {@link CopyException} that names the first part in which a copy differs. */
  void requireEqual(ContentsDigest copy) {
    Map<String, String> expected = parts();
    Map<String, String> found = copy.parts();
    Set<String> parts = new LinkedHashSet<>(expected.keySet());
    parts.addAll(found.keySet());
    for (String part : parts) {
      if (Objects.equals(expected.get(part), found.get(part))) continue;
      throw new CopyException(
          "The copy differs from the original: of %s it has %s instead of %s. It cannot be used, and the original is unchanged. Make sure that nothing else writes to the target, and copy again."
              .formatted(
                  part, found.getOrDefault(part, "none"), expected.getOrDefault(part, "none")));
    }
  }

  private Map<String, String> parts() {
    Map<String, String> parts = new LinkedHashMap<>();
    entries.forEach(
        (id, sum) ->
            parts.put(
                "the messages in queue '" + queueNames.get(id) + "' (id " + id + ")",
                sum.toString()));
    others.forEach((kind, sum) -> parts.put("the " + kind, sum.toString()));
    parts.put("the highest id", Long.toString(mark));
    return parts;
  }

  @Override
  public void accept(Change change) {
    if (change instanceof Change.Enqueue enqueue) enqueue(enqueue);
    else if (change instanceof Change.RaiseMark raise) mark = raise.mark();
    else if (change instanceof Change.PutQueue put) putQueue(put);
    else if (change instanceof Change.PutAddress) add("addresses", change);
    else if (change instanceof Change.PutChunk) add("chunks of large bodies", change);
    else if (change instanceof Change.Prepare) add("prepared transactions", change);
    else if (change instanceof Change.PutRecord put)
      add(put.record().space().equals(StoredRecord.OUTBOX_SPACE) ? "outbox rows" : "records", put);
    else throw new IllegalArgumentException(change + " cannot be part of a store's contents");
  }

  private void putQueue(Change.PutQueue change) {
    queueNames.put(change.queue().id(), change.queue().name());
    boolean isHistory = change.queue().origin() == Origin.HISTORY;
    if (isHistory) historyQueues.add(change.queue().id());
    add(isHistory ? "segments of history" : "queues", change);
  }

  private void enqueue(Change.Enqueue change) {
    Message message = change.message();
    sha256.update(new BinaryWriter(128).messagePrefix(message).toByteArray());
    long messageHash = finishHash(message.bytes());
    for (Placement placement : change.placements()) {
      Slot slot = placement.slot();
      long hash = messageHash;
      for (long field :
          new long[] {slot.lane(), slot.dueMs(), slot.position(), placement.deliveryCount()}) {
        hash = HashCommon.murmurHash3(hash ^ field);
      }
      if (placement.spilled()) hash = ~hash;
      entries.computeIfAbsent(slot.queueId(), id -> new Sum()).add(message.size(), hash);
    }
  }

  private void add(String kind, Change change) {
    others
        .computeIfAbsent(kind, absent -> new Sum())
        .add(0, finishHash(ChangeCodec.encode(change)));
  }

  private long finishHash(byte[] lastBytes) {
    return ByteBuffer.wrap(sha256.digest(lastBytes)).getLong();
  }
}
