package io.letomq.it.bench;

import io.letomq.it.bench.Receiver.Ack;
import io.letomq.it.bench.Sender.Confirm;
import jakarta.jms.Connection;
import java.time.Duration;
import java.util.List;

/**
 * From launch to the first confirmed send, on an instance that has run before and holds no message.
 */
final class Startup implements Workload {
  private static final Route QUEUE = new Route("bench.startup", false);
  private static final Duration IDLE = Duration.ofSeconds(3);

  @Override
  public Outcome run(Stand stand, Plan plan) throws Exception {
    // The first launch makes the store and the queue, and loads the client's classes.
    launchAndSend(stand, plan);
    stand.broker().stop();

    Usage used = launchAndSend(stand, plan);
    Thread.sleep(IDLE.toMillis());
    return new Outcome()
        .lower("", "s to the first confirm", used.clock())
        .lower(".cpu", "server CPU s until then", used.server())
        .lower(".rss", "MiB, broker idle", Proc.mebibytes(stand.broker().pid(), "VmRSS"));
  }

  /** Returns what it took to get one message confirmed, and leaves the queue empty. */
  private static Usage launchAndSend(Stand stand, Plan plan) throws Exception {
    Ledger ledger = new Ledger(0, 1);
    try (Crew crew = new Crew()) {
      Usage down = stand.usage();
      Connection connection = stand.launch(plan.cap);
      if (connection == null)
        throw new AssertionError("the broker let no client in for " + plan.cap.toSeconds() + " s");
      crew.start(
          new JmsSender(
              connection, JmsDriver.PLAIN, QUEUE, Confirm.EACH, ledger, 1, Sender.UNLIMITED));
      if (!crew.await(plan.cap, () -> ledger.confirmed() == 1))
        throw new AssertionError("the first send was never confirmed");
      Usage used = stand.usage().since(down);

      Receiver receiver =
          new JmsReceiver(
              connection, stand.client, Payload.STANDARD, QUEUE, Ack.EACH, 0, List.of(ledger));
      crew.start(receiver);
      crew.await(Crew.PATIENCE, ledger::allArrived);
      crew.finish(List.of(receiver));
      ledger.verify();
      receiver.checkLeftovers();
      connection.close();
      return used;
    }
  }
}
