package io.letomq.core.internal.admin;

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

  private final Topology topology;
  private final AdminViews views;
  private final Deque<Sample> sums = new ArrayDeque<>();
  private final Map<Queue, Deque<Sample>> byQueue = new HashMap<>();

  CounterSamples(Topology topology, AdminViews views) {
    this.topology = topology;
    this.views = views;
  }

  void sample() {
    Sample sum = views.sums();
    add(sums, sum);
    boolean enabled = topology.rules().get(MonitoringSettings.MESSAGE_COUNTER_ENABLED);
    byQueue.keySet().removeIf(queue -> !enabled || queue.isDeleted());
    if (!enabled) return;
    for (Queue queue : topology.queues()) {
      QueueCounters tally = queue.counters();
      add(
          byQueue.computeIfAbsent(queue, unused -> new ArrayDeque<>()),
          new Sample(sum.atMs(), tally.count(), tally.sent(), tally.removed(Outcome.ACKNOWLEDGED)));
    }
  }

  List<Sample> ofAll() {
    return List.copyOf(sums);
  }

  List<Sample> of(Queue queue) {
    return List.copyOf(byQueue.getOrDefault(queue, new ArrayDeque<>()));
  }

  private static void add(Deque<Sample> samples, Sample sample) {
    if (samples.size() == SAMPLES) samples.remove();
    samples.add(sample);
  }
}
