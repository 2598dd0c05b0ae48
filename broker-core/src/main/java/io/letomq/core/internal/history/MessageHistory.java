package io.letomq.core.internal.history;

import static java.util.Objects.requireNonNullElse;

import io.letomq.core.budget.MemoryUse;
import io.letomq.core.internal.commit.CommitBatcher;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.queue.QueueContext;
import io.letomq.core.internal.queue.QueuePolicy;
import io.letomq.core.internal.queue.RemovedEntry;
import io.letomq.core.internal.topology.Topology;
import io.letomq.core.management.HistoryOutcome;
import io.letomq.core.management.HistoryQuery;
import io.letomq.core.message.Message;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.Change;
import io.letomq.core.store.Depth;
import io.letomq.core.store.Origin;
import io.letomq.core.store.QueueDefinition;
import io.letomq.core.store.Recovered;
import io.letomq.core.store.Slot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a copy of each message that leaves a queue, in the commit that removes it, and drops what
 * is too old or too much. History goes by the queue's name, so it outlives the queue. Owned by the
 * loop.
 */
public final class MessageHistory {

  private static final Logger LOG = LoggerFactory.getLogger(MessageHistory.class);

  /** History ages out in steps of one part in this many, of its time and of its size. */
  private static final int SEGMENTS = 16;

  /** So that a full store can be given a little room, whatever the limit. */
  private static final long LARGEST_SEGMENT_BYTES = 64 << 20;

  /** Something else may have filled the disk, so it gets only one part in this many of history. */
  private static final int SHED_PART = 4;

  public static final long SWEEP_PERIOD_MS = 1000;

  /** A segment, its names and its places in the tables. */
  private static final int SEGMENT_BYTES = 300;

  /** What a store spends on a message besides its bytes, so that tiny ones reach the limit too. */
  private static final int MESSAGE_OVERHEAD_BYTES = 256;

  /** The history of an address's queues, which share its limit. */
  private static final class OfAddress {
    final TreeSet<HistorySegment> segments = new TreeSet<>(HistorySegment.OLDEST_FIRST);

    /** The one that each queue writes to. */
    final Map<String, HistorySegment> open = new HashMap<>();

    long bytes;
    boolean warnedOfLimit;
  }

  private final QueueContext context;
  private final CommitBatcher log;
  private final Topology topology;
  private final Map<String, OfAddress> byAddress = new HashMap<>();
  private @Nullable LateCopies late;
  private boolean storeIsFull;
  private boolean warnedOfFullStore;

  /** What has been dropped since the store became full. */
  private long shedBytes;

  public MessageHistory(QueueContext context, Topology topology) {
    this.context = context;
    this.log = context.log();
    this.topology = topology;
  }

  public void restore(Recovered recovered) {
    for (QueueDefinition stored : recovered.queues()) {
      if (stored.origin() != Origin.HISTORY) continue;
      if (HistorySegment.isStaged(stored)) log.add(new Change.DeleteQueue(stored.id()));
      else register(HistorySegment.of(stored));
    }
  }

  /** Adds the sizes of what the store held at the start. Sweep only after that. */
  public void counted(Map<Long, Depth> depths) {
    for (OfAddress history : byAddress.values()) {
      for (HistorySegment segment : history.segments) {
        Depth depth = depths.getOrDefault(segment.id, Depth.EMPTY);
        grow(history, segment, depth.count(), depth.bytes());
      }
    }
  }

  /** A full store gets room only if what leaves a queue is not written again. */
  public void setStoreFull(boolean full) {
    storeIsFull = full;
    warnedOfFullStore &= full;
    if (!full) shedBytes = 0;
  }

  /** For a durable queue whose address has history. */
  public void keep(Queue queue, RemovedEntry removed) {
    if (!mayKeep(queue)) return;
    Message message = removed.message();
    if (message == null && late == null) {
      late = new LateCopies(log, context.budget());
      log.addLate(late);
      log.beforeCommit(() -> late = null);
    }
    long nowMs = context.loop().nowMs();
    HistorySegment segment = segmentFor(queue, nowMs);
    Slot slot = new Slot(segment.id, 0, 0, context.ids().covered(++segment.lastPosition));
    HistoryCopy copy = new HistoryCopy(removed, nowMs, slot, context.ids().next());
    // Once one is late, those behind it must be too: a lane is written in order.
    if (late != null) late.add(copy, segment, context.ids().mark());
    else if (message != null) log.addLazily(copy.enqueue(message, removed.failures()));
    grow(of(segment.address), segment, 1, removed.size());
  }

  /**
   * Makes a segment of a queue that is being deleted, with all that it has in the store. False if
   * the queue has to be deleted there instead.
   */
  public boolean keepWhole(Queue queue, @Nullable String user) {
    if (!mayKeep(queue)) return false;
    long nowMs = context.loop().nowMs();
    Departure ofAll =
        new Departure(
            nowMs, HistoryOutcome.DELETED, queue.id(), 0, 0, 0, requireNonNullElse(user, ""));
    HistorySegment segment = HistorySegment.of(queue, queue.id(), nowMs, nowMs, ofAll);
    OfAddress history = register(segment);
    close(history, queue.name(), nowMs);
    log.add(new Change.PutQueue(segment.definition()));
    grow(history, segment, queue.counters().count(), queue.counters().bytes());
    return true;
  }

  /**
   * Covers what the history has now.
   *
   * @throws BrokerException if the filter is invalid, or there neither is nor can be such a history
   */
  public HistoryScan scan(HistoryQuery query) {
    // A queue of this name may have been on several addresses.
    List<HistorySegment> segments =
        segments().filter(segment -> segment.queue.equals(query.queue())).toList();
    Queue queue = topology.queue(query.queue());
    if (segments.isEmpty() && queue == null) throw unknown(query.queue());

    if (segments.isEmpty() && queue != null && !queue.keepsHistory())
      throw new BrokerException(
          Reason.INVALID_ARGUMENT,
          "Queue '%s' keeps no history. That needs a durable queue, and an address setting such as 'history: 7d'."
              .formatted(query.queue()));
    if (query.fromMs() > query.toMs())
      throw new BrokerException(
          Reason.INVALID_ARGUMENT, "The time span ends before it begins. Swap the two times.");
    return new HistoryScan(context, segments, query);
  }

  /** Of the queues that have a history now. */
  public List<String> queueNames() {
    return segments().map(segment -> segment.queue).distinct().toList();
  }

  public static BrokerException unknown(String queue) {
    return new BrokerException(
        Reason.NO_SUCH_QUEUE,
        "There is no queue '%s', and no history of one. Check the name.".formatted(queue));
  }

  private boolean mayKeep(Queue queue) {
    if (Topology.isBuiltIn(queue.definition().address())) return false;
    if (givesWay() && !warnedOfFullStore) {
      warnedOfFullStore = true;
      LOG.warn(
          "The store is full, so messages that leave their queues are not added to the history until it has room. Free some space, or lower history-max-size.");
    }
    return !givesWay();
  }

  /** A store that is too full to commit at all would get the room only once it needs none. */
  private boolean givesWay() {
    return storeIsFull && context.host().mayDeliver();
  }

  private HistorySegment segmentFor(Queue queue, long nowMs) {
    OfAddress history = of(queue.definition().address());
    QueuePolicy policy = queue.policy();
    HistorySegment segment = history.open.get(queue.name());
    if (segment != null
        && nowMs >= segment.sinceMs
        && nowMs <= segment.untilMs
        && segment.bytes <= Math.min(LARGEST_SEGMENT_BYTES, policy.historyMaxBytes() / SEGMENTS)
        && (late == null || late.mayAddTo(segment))) return segment;
    close(history, queue.name(), nowMs);
    long untilMs = nowMs + spanMs(policy.historyMs());
    segment = HistorySegment.of(queue, context.ids().next(), nowMs, untilMs, null);
    register(segment).open.put(queue.name(), segment);
    log.addLazily(new Change.PutQueue(segment.definition()));
    return segment;
  }

  private void close(OfAddress history, String queue, long nowMs) {
    HistorySegment segment = history.open.remove(queue);
    if (segment != null && nowMs >= segment.sinceMs) endBy(segment, nowMs);
  }

  private void endBy(HistorySegment segment, long timeMs) {
    if (segment.untilMs <= timeMs) return;
    segment.untilMs = timeMs;
    log.addLazily(new Change.PutQueue(segment.definition()));
  }

  /** Drops the segments that are too old, and the oldest of those that are too large together. */
  public void sweep() {
    // Late copies end their commit, and must not follow the deletion of their segment.
    if (late != null) {
      context.loop().execute(this::sweep);
      return;
    }
    byAddress.forEach(this::sweep);
    if (givesWay()) shed();

    byAddress.values().removeIf(history -> history.segments.isEmpty());
  }

  private void sweep(String address, OfAddress history) {
    QueuePolicy policy = topology.address(address).policy().queuePolicy(Settings.NONE);
    long nowMs = context.loop().nowMs();
    // One that is too large by itself, as a deleted queue can be, must not take the others along.
    for (HistorySegment segment : List.copyOf(history.segments)) {
      if (segment.pins > 0 || segment.bytes <= policy.historyMaxBytes()) continue;
      warnOfLimit(address, history);
      drop(history, segment);
    }
    List<HistorySegment> dropped = new ArrayList<>();

    long bytes = history.bytes;
    for (HistorySegment segment : history.segments) {
      long retentionMs = policy.historyMs() > 0 ? policy.historyMs() : segment.retentionMs;
      // The setting may have been shortened since the segment was begun.
      if (nowMs >= segment.sinceMs) endBy(segment, nowMs + spanMs(retentionMs));
      // A replay's copies come back as history, and must not push out what it has yet to read.
      int slack = segment.pins > 0 ? 2 : 1;
      boolean tooOld = (nowMs - segment.untilMs) / slack >= retentionMs;
      if (!tooOld && bytes / slack <= policy.historyMaxBytes()) {
        if (segment.pins > 0) break;
        continue;
      }
      if (!tooOld) warnOfLimit(address, history);
      dropped.add(segment);
      bytes -= segment.bytes;
    }
    dropped.forEach(segment -> drop(history, segment));
  }

  /** Senders would otherwise wait for days, until history ages out. */
  private void shed() {
    long allBytes =
        shedBytes + byAddress.values().stream().mapToLong(history -> history.bytes).sum();
    long goalBytes = shedBytes + allBytes / SHED_PART / SEGMENTS;
    for (HistorySegment oldest : segments().sorted(HistorySegment.OLDEST_FIRST).toList()) {
      if (shedBytes > goalBytes || shedBytes + oldest.bytes > allBytes / SHED_PART) return;
      if (shedBytes == 0)
        LOG.warn(
            "The store is full, so the oldest history goes before its time. Free some space, or lower history-max-size.");
      shedBytes += oldest.bytes;
      drop(of(oldest.address), oldest);
    }
  }

  private Stream<HistorySegment> segments() {
    return byAddress.values().stream().flatMap(history -> history.segments.stream());
  }

  private static void warnOfLimit(String address, OfAddress history) {
    if (history.warnedOfLimit) return;
    history.warnedOfLimit = true;
    LOG.warn(
        "The history of address '{}' has reached history-max-size, so its oldest messages go before their time. Raise that setting to keep them.",
        address);
  }

  private OfAddress register(HistorySegment segment) {
    OfAddress history = of(segment.address);
    history.segments.add(segment);
    context.budget().charge(MemoryUse.INDEXES, SEGMENT_BYTES);
    return history;
  }

  private void drop(OfAddress history, HistorySegment segment) {
    segment.dropped = true;
    history.segments.remove(segment);
    history.open.remove(segment.queue, segment);
    history.bytes -= segment.bytes;
    context.budget().charge(MemoryUse.INDEXES, -SEGMENT_BYTES);
    log.add(new Change.DeleteQueue(segment.id));
  }

  private OfAddress of(String address) {
    return byAddress.computeIfAbsent(address, unused -> new OfAddress());
  }

  private static void grow(
      OfAddress history, HistorySegment segment, long messages, long messageBytes) {
    long bytes = messages * MESSAGE_OVERHEAD_BYTES + messageBytes;
    segment.bytes += bytes;
    history.bytes += bytes;
  }

  private static long spanMs(long retentionMs) {
    return Math.max(SWEEP_PERIOD_MS, retentionMs / SEGMENTS);
  }
}
