package io.letomq.it.bench;

import io.letomq.it.bench.Receiver.Ack;
import io.letomq.it.bench.Sender.Confirm;

/**
 * Producers and consumers running flat out together: warms up, measures, then drains and verifies.
 */
record Steady(Driver driver, Shape shape, Confirm confirm, Ack ack) implements Workload {
  /**
   * Producers share their connections and routes evenly. Each consumer has a connection of its own.
   */
  record Shape(
      int producers, int connections, int routes, boolean topic, int subscribers, int competitors) {
    static final Shape ONE_TO_ONE = queues(1, 1, 1);
    static final Shape COMPETING = new Shape(1, 1, 1, false, 1, Feature.COMPETITORS);

    static Shape queues(int producers, int connections, int queues) {
      return new Shape(producers, connections, queues, false, 1, 1);
    }

    static Shape topic(int subscribers) {
      return new Shape(1, 1, 1, true, subscribers, 1);
    }

    Route route(String prefix, int index) {
      return new Route(prefix + index % routes, topic);
    }
  }

  @Override
  public boolean canShareBroker() {
    return true;
  }

  @Override
  public boolean needsTls() {
    return driver.needsTls();
  }

  @Override
  public Outcome run(Stand stand, Plan plan) throws Exception {
    stand.start();
    try (var traffic = new Traffic(stand, driver, shape, confirm, ack)) {
      traffic.watch(plan.warmup);
      // Asking costs the broker time, which matters only when it does not wait for a far database.
      boolean countsGroups = !plan.databaseTrip.isZero();
      double groups = countsGroups ? -stand.broker().syncedGroups() : 0;
      double wal = -stand.walBytes();
      long before = traffic.completed();
      Traffic.Spell spell = traffic.watch(plan.measured);
      wal = (wal + stand.walBytes()) / (traffic.completed() - before);
      if (countsGroups) groups += stand.broker().syncedGroups();
      traffic.verify();

      Outcome outcome = new Outcome().higher("", "msg/s", spell.rate());
      if (countsGroups) {
        outcome
            .aside(".trip", "msg/round trip", spell.rate() * plan.databaseTrip.toMillis() / 1e3)
            .aside(".group", "msg/commit", spell.messages() / groups);
      }
      // With more than one message in flight, latency would only tell how deep the queue stood.
      if (confirm == Confirm.EACH && shape.producers() == 1) {
        outcome
            .lower(".p50", "us from send to receive", spell.latencyMicros(50))
            .lower(".p99", "us from send to receive", spell.latencyMicros(99));
      }
      return outcome.cpu(spell.used().per(spell.messages())).aside(".wal", "WAL bytes/msg", wal);
    }
  }
}
