package io.letomq.jdbc.internal.lease;

import io.letomq.core.store.Slot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Mirrors the stored tallies, so that a commit knows without asking the database which of them it
 * makes wrong. It changes in the order of the commits.
 */
public final class Tallies {
  /** How many entries a tally stands for, roughly. */
  public static final int ENTRIES = 1000;

  /** Fewer are quick enough to count in each query. */
  public static final int WORTHWHILE_ENTRIES = 2 * ENTRIES;

  /** Changes are noted by runs of 64 keys, so that a count that stalls collects few notes. */
  private static final int RUN_BITS = 6;

  /** A lane of a queue. */
  public static final class Lane {
    private final Tally.Range whole;
    private final TreeMap<Long, Tally> byLastKey = new TreeMap<>();

    /** An estimate. */
    private long untallied;

    private @Nullable TreeSet<Long> changedDuringCount;

    private Lane(long queueId, int index) {
      whole = new Tally.Range(queueId, index, 0, Long.MAX_VALUE);
    }
  }

  private final Map<Long, @Nullable Lane[]> queues = new HashMap<>();
  private final Set<Lane> due = new HashSet<>();
  private volatile boolean inUse;

  /** Call it before the first commit of entries, in a store that has tallies. */
  public synchronized void load(List<Tally> stored) {
    for (Tally tally : stored)
      lane(tally.range().queueId(), tally.range().lane())
          .byLastKey
          .put(tally.range().lastKey(), tally);
    inUse = true;
  }

  /** An entry comes (1) or goes (-1). Returns the tally that this commit must delete, if any. */
  public @Nullable Tally change(Slot slot, int entries) {
    if (!inUse) return null;
    long key = slot.lane() == Slot.SCHEDULED_LANE ? slot.dueMs() : slot.position();
    synchronized (this) {
      Lane lane = lane(slot.queueId(), slot.lane());
      if (lane.changedDuringCount != null) lane.changedDuringCount.add(key >> RUN_BITS);
      Map.Entry<Long, Tally> next = lane.byLastKey.ceilingEntry(key);
      Tally spoiled =
          next == null || next.getValue().range().firstKey() > key
              ? null
              : lane.byLastKey.remove(next.getKey());
      addUntallied(lane, spoiled == null ? entries : entries + spoiled.entries());
      return spoiled;
    }
  }

  /** Returns the tallies that this commit must delete. */
  public synchronized List<Tally> deleteQueue(long queueId) {
    List<Tally> tallies = new ArrayList<>();
    for (Lane lane : lanesOf(queueId)) {
      tallies.addAll(lane.byLastKey.values());
      lane.changedDuringCount = null;
      due.remove(lane);
    }
    queues.remove(queueId);
    return tallies;
  }

  /** Makes a queue's lanes due, if it held many more entries at the start than its tallies say. */
  public synchronized void recovered(long queueId, long entries) {
    long tallied =
        lanesOf(queueId).stream()
            .flatMap(lane -> lane.byLastKey.values().stream())
            .mapToLong(Tally::entries)
            .sum();
    if (entries - tallied < WORTHWHILE_ENTRIES) return;
    for (int index = 0; index < Slot.LANE_COUNT; index++)
      addUntallied(lane(queueId, index), entries - tallied);
  }

  /** The lanes that are worth counting. */
  public synchronized List<Lane> due() {
    due.removeIf(lane -> lane.untallied < WORTHWHILE_ENTRIES);
    return List.copyOf(due);
  }

  /** Notes a lane's changes from this commit on, and returns its ranges that have no tally. */
  public synchronized List<Tally.Range> beginCount(Lane lane) {
    List<Tally.Range> gaps = new ArrayList<>();
    if (!due.remove(lane)) return gaps;
    lane.untallied = 0;
    lane.changedDuringCount = new TreeSet<>();
    long first = 0;
    for (Tally tally : lane.byLastKey.values()) {
      if (first < tally.range().firstKey())
        gaps.add(lane.whole.between(first, tally.range().firstKey() - 1));
      first = tally.range().lastKey() + 1;
    }
    gaps.add(lane.whole.between(first, Long.MAX_VALUE));
    return gaps;
  }

  /**
   * Whether this commit may store the tally: not if its range has changed since the count began.
   */
  public synchronized boolean accept(Lane lane, Tally tally) {
    if (lane.changedDuringCount == null) return false;
    Long changed = lane.changedDuringCount.ceiling(tally.range().firstKey() >> RUN_BITS);
    if (changed != null && changed <= tally.range().lastKey() >> RUN_BITS) {
      addUntallied(lane, tally.entries());
      return false;
    }
    lane.byLastKey.put(tally.range().lastKey(), tally);
    return true;
  }

  public synchronized void endCount(Lane lane) {
    lane.changedDuringCount = null;
  }

  private void addUntallied(Lane lane, long entries) {
    boolean wasDue = lane.untallied >= WORTHWHILE_ENTRIES;
    lane.untallied = Math.max(0, lane.untallied + entries);
    if (!wasDue && lane.untallied >= WORTHWHILE_ENTRIES) due.add(lane);
  }

  private List<Lane> lanesOf(long queueId) {
    return Stream.of(queues.getOrDefault(queueId, new Lane[0])).filter(Objects::nonNull).toList();
  }

  private Lane lane(long queueId, int index) {
    @Nullable Lane[] lanes = queues.computeIfAbsent(queueId, unused -> new Lane[Slot.LANE_COUNT]);
    Lane lane = lanes[index];
    if (lane == null) {
      lane = new Lane(queueId, index);
      lanes[index] = lane;
    }
    return lane;
  }
}
