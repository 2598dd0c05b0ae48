package io.letomq.it.bench;

import io.letomq.it.bench.Receiver.Ack;
import io.letomq.it.bench.Sender.Confirm;
import io.letomq.it.bench.Steady.Shape;
import java.time.Duration;

/**
 * Latency at half of the broker's own highest rate, which the second half of the warm-up finds. A
 * message's time runs from when it was due, so a stall counts against every send that it held up.
 */
final class Paced implements Workload {
  /** For the messages that the flat-out sender was ahead. */
  private static final Duration SETTLING = Duration.ofSeconds(2);

  @Override
  public boolean canShareBroker() {
    return true;
  }

  @Override
  public Outcome run(Stand stand, Plan plan) throws Exception {
    stand.start();
    try (var traffic =
        new Traffic(stand, JmsDriver.PLAIN, Shape.ONE_TO_ONE, Confirm.PIPELINED, Ack.BATCHED)) {
      traffic.watch(plan.warmup.dividedBy(2));
      double highest = traffic.watch(plan.warmup.dividedBy(2)).rate();
      double offered = plan.rate > 0 ? plan.rate : highest / 2;
      traffic.pace(offered);
      stand.recycleWal();

      traffic.watch(SETTLING);
      Traffic.Spell spell = traffic.watch(plan.measured);
      traffic.verify();
      // A stall at the very end holds messages back until now.
      spell.latencyNanos().add(traffic.latencySinceLastSpell());
      return new Outcome()
          .lower(".p99", "us from due to received", spell.latencyMicros(99))
          .lower(".p50", "us from due to received", spell.latencyMicros(50))
          .aside(".offered", "msg/s", offered)
          .aside(".rate", "msg/s", spell.rate());
    }
  }
}
