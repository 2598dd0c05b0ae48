package io.letomq.it.bench;

import io.letomq.it.bench.Receiver.Ack;
import io.letomq.it.bench.Sender.Confirm;
import jakarta.jms.Connection;
import java.time.Duration;
import java.util.List;

/**
 * Fills a queue beyond the heap, kills the broker, restarts it and drains the queue. There is no
 * warm-up.
 */
final class Backlog implements Workload {
  private record Phase(int messages, Usage used, double peakRss) {
    double rate() {
      return messages / used.clock();
    }
  }

  private static final Route QUEUE = new Route("bench.backlog", false);

  /** A broker that has sent a consumer nothing for this long is not slow: it has lost the rest. */
  private static final Duration SILENCE = Duration.ofSeconds(10);

  @Override
  public String heap() {
    return "256m";
  }

  @Override
  public Outcome run(Stand stand, Plan plan) throws Exception {
    Outcome outcome = new Outcome();
    Ledger ledger = new Ledger(0, 1);
    Phase fill = fill(stand, plan, ledger, outcome);
    long storeBytes = stand.storeBytes();

    Usage restart;
    Phase drain;
    try (Crew crew = new Crew()) {
      Usage down = stand.usage();
      Receiver receiver = restart(stand, plan, ledger, crew);
      restart = stand.usage().since(down);
      if (receiver == null)
        throw new AssertionError("no message within " + plan.cap.toSeconds() + " s of the restart");
      drain = drain(stand, plan, ledger, crew, receiver, outcome);
    }

    Usage perMessage = fill.used().per(fill.messages()).plus(drain.used().per(drain.messages()));
    return outcome
        .higher("", "msg/s, filled and drained", 1 / perMessage.clock())
        .higher(".fill", "msg/s", fill.rate())
        .lower(".restart", "s to the first message", restart.clock())
        .higher(".drain", "msg/s", drain.rate())
        .lower(".rss", "MiB, broker's peak", Math.max(fill.peakRss(), drain.peakRss()))
        .lower(".disk", "store bytes/msg", (double) storeBytes / fill.messages())
        .aside(".store", "store MiB when full", storeBytes / 1048576.0)
        .cpu(perMessage);
  }

  /** Ends with SIGKILL right after the last confirm. */
  private static Phase fill(Stand stand, Plan plan, Ledger ledger, Outcome outcome)
      throws Exception {
    stand.broker().start();
    Sender sender =
        new JmsSender(
            stand.connect(true),
            JmsDriver.PLAIN,
            QUEUE,
            Confirm.PIPELINED,
            ledger,
            plan.messages,
            Sender.UNLIMITED);
    Phase fill;
    try (Crew crew = new Crew()) {
      Usage start = stand.usage();
      crew.start(sender);
      boolean full = crew.await(plan.cap, () -> ledger.confirmed() == plan.messages);
      fill = new Phase(ledger.confirmed(), stand.usage().since(start), peakRss(stand));
      stand.broker().kill();
      if (!full)
        outcome
            .notes()
            .add(
                "the fill hit its cap at "
                    + fill.messages()
                    + " of "
                    + plan.messages
                    + " messages");
    }
    stand.disconnect();
    if (fill.messages() == 0)
      throw new AssertionError("no send was confirmed in " + plan.cap.toSeconds() + " s");
    return fill;
  }

  /** Returns a running receiver once it has its first message, or null when the cap comes first. */
  private static Receiver restart(Stand stand, Plan plan, Ledger ledger, Crew crew)
      throws Exception {
    long start = System.nanoTime();
    Connection connection = stand.launch(plan.cap);
    if (connection == null) return null;
    Receiver receiver =
        new JmsReceiver(
            connection, stand.client, Payload.STANDARD, QUEUE, Ack.BATCHED, 0, List.of(ledger));
    crew.start(receiver);
    return crew.await(plan.cap.minusNanos(System.nanoTime() - start), receiver::receivedAny)
        ? receiver
        : null;
  }

  private static Phase drain(
      Stand stand, Plan plan, Ledger ledger, Crew crew, Receiver receiver, Outcome outcome)
      throws Exception {
    Usage start = stand.usage();
    crew.await(plan.cap, () -> ledger.allArrived() || isSilent(receiver));
    Phase drain = new Phase(ledger.received(), stand.usage().since(start), peakRss(stand));
    boolean ended = ledger.allArrived() || isSilent(receiver);
    crew.finish(List.of(receiver));
    if (ended) {
      ledger.verify();
      receiver.checkLeftovers();
    } else {
      ledger.verifyNoGap();
      outcome
          .notes()
          .add(
              "the drain hit its cap at "
                  + ledger.received()
                  + " of "
                  + ledger.confirmed()
                  + " messages; only those are verified");
    }
    return drain;
  }

  private static boolean isSilent(Receiver receiver) {
    return receiver.idleNanos() > SILENCE.toNanos();
  }

  private static double peakRss(Stand stand) throws Exception {
    return Proc.mebibytes(stand.broker().pid(), "VmHWM");
  }
}
