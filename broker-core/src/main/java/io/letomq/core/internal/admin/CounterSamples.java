package io.letomq.core.internal.admin;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.budget.MemoryUse;
import io.letomq.core.internal.queue.Outcome;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.queue.QueueCounters;
import io.letomq.core.internal.topology.Topology;
import io.letomq.core.management.MonitoringSettings;
import io.letomq.core.management.Sample;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The latest samples of the counts. */
final class CounterSamples {
  private static final int SAMPLES = 360;

  private static final int SAMPLE_BYTES = 56;

  private final MemoryBudget budget;
  private final Topology topology;
  private final AdminViews views;
  private final Deque<Sample> sums = new ArrayDeque<>();
  private final Map<Queue, Deque<Sample>> byQueue = new HashMap<>();

  private long chargedBytes;

  CounterSamples(Topology topology, AdminViews views, MemoryBudget budget) {
    this.budget = budget;
    this.topology = topology;
    this.views = views;
  }

  void sample() {
    Sample sum = views.sums();
    add(sums, sum, SAMPLES);
    boolean enabled = topology.rules().get(MonitoringSettings.MESSAGE_COUNTER_ENABLED);
    byQueue.keySet().removeIf(queue -> !enabled || queue.isDeleted());
    if (enabled) sampleQueues(sum.atMs());
    long bytes = SAMPLE_BYTES * byQueue.values().stream().mapToLong(Deque::size).sum();
    budget.charge(MemoryUse.INDEXES, bytes - chargedBytes);
    chargedBytes = bytes;
  }

  /** The more queues there are, the shorter is the history of each. */
  private void sampleQueues(long atMs) {
    long fitting = Math.max(1 << 20, budget.shareBytes(MemoryUse.INDEXES) / 4) / SAMPLE_BYTES;
    long most = Math.max(2, Math.min(SAMPLES, fitting / Math.max(1, topology.queues().size())));
    for (Queue queue : topology.queues()) {
      QueueCounters tally = queue.counters();
      add(
          byQueue.computeIfAbsent(queue, unused -> new ArrayDeque<>()),
          new Sample(atMs, tally.count(), tally.sent(), tally.removed(Outcome.ACKNOWLEDGED)),
          most);
    }
  }

  List<Sample> ofAll() {
    return List.copyOf(sums);
  }

  List<Sample> of(Queue queue) {
    return List.copyOf(byQueue.getOrDefault(queue, new ArrayDeque<>()));
  }

  private static void add(Deque<Sample> samples, Sample sample, long most) {
    while (samples.size() >= most) samples.remove();
    samples.add(sample);
  }
}
