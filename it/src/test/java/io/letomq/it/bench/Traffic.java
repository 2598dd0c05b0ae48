package io.letomq.it.bench;

import io.letomq.it.bench.Receiver.Ack;
import io.letomq.it.bench.Sender.Confirm;
import io.letomq.it.bench.Steady.Shape;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;

/** Producers and consumers at work together on a started broker. */
final class Traffic implements AutoCloseable {
  /** What happened in one stretch of time. The latency is the first consumer's. */
  record Spell(long messages, Usage used, Histogram latencyNanos) {
    double rate() {
      return messages / used.clock();
    }

    double latencyMicros(double percentile) {
      return latencyNanos.getValueAtPercentile(percentile) / 1e3;
    }
  }

  /** How many messages all producers together may be ahead of the consumers. */
  private static final int LEAD = 5000;

  private final Stand stand;
  private final List<Ledger> ledgers;
  private final List<Receiver> receivers = new ArrayList<>();
  private final List<Sender> senders = new ArrayList<>();
  private final Crew crew = new Crew();

  Traffic(Stand stand, Driver driver, Shape shape, Confirm confirm, Ack ack) throws Exception {
    this.stand = stand;
    ledgers =
        IntStream.range(0, shape.producers())
            .mapToObj(i -> new Ledger(i, shape.subscribers()))
            .toList();
    String prefix = stand.newPrefix();
    for (int route = 0; route < shape.routes(); route++) {
      for (int subscriber = 0; subscriber < shape.subscribers(); subscriber++) {
        for (int competitor = 0; competitor < shape.competitors(); competitor++) {
          receivers.add(
              driver.receiver(
                  stand, shape.route(prefix, route), ack, subscriber, competitor, ledgers));
        }
      }
    }
    int sharing = shape.producers() / shape.connections();
    for (int first = 0; first < ledgers.size(); first += sharing) {
      Driver.Producers connection = driver.connect(stand, confirm);
      for (Ledger ledger : ledgers.subList(first, first + sharing)) {
        senders.add(
            connection.sender(
                shape.route(prefix, ledger.producer), ledger, LEAD / shape.producers()));
      }
    }
    receivers.forEach(crew::start);
    senders.forEach(crew::start);
  }

  /** From now on all producers together send this many messages a second. */
  void pace(double rate) {
    senders.forEach(sender -> sender.pace(rate / senders.size()));
  }

  Spell watch(Duration time) throws Exception {
    receivers.get(0).latency.reset();
    Usage start = stand.usage();
    long before = completed();
    crew.work(time);
    return new Spell(completed() - before, stand.usage().since(start), latencySinceLastSpell());
  }

  Histogram latencySinceLastSpell() {
    return receivers.get(0).latency.getIntervalHistogram();
  }

  /** Stops sending, drains, and throws if a message was lost or doubled. */
  void verify() throws Exception {
    crew.finish(senders);
    crew.await(Crew.PATIENCE, () -> ledgers.stream().allMatch(Ledger::allArrived));
    crew.finish(receivers);
    ledgers.forEach(Ledger::verify);
    for (Receiver receiver : receivers) receiver.checkLeftovers();
    if (completed() == 0) throw new AssertionError("no message got through");
  }

  @Override
  public void close() {
    crew.close();
  }

  long completed() {
    return ledgers.stream().mapToLong(Ledger::completed).sum();
  }
}
