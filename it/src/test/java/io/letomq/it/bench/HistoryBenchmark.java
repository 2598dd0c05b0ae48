package io.letomq.it.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * What history costs the workloads of {@link Bench}. It runs only when it is named. One broker has
 * the setting turned off and on in turn, so that drift cancels out.
 */
class HistoryBenchmark {
  private static final String STORES = System.getProperty("leto.stores", "journal,postgres,h2");
  private static final String WORKLOADS =
      System.getProperty("leto.workloads", "stream,sync1,sync32,tx100,fanout");
  private static final int ROUNDS = Integer.getInteger("leto.rounds", 3);
  private static final String SECONDS = System.getProperty("leto.seconds", "4");
  private static final String WARM_UP_SECONDS = System.getProperty("leto.warmup", "15");

  /** The broker looks at its configuration twice a second. */
  private static final Duration RELOAD = Duration.ofMillis(1100);

  @Test
  void measure() throws Exception {
    for (String store : STORES.split(",", -1)) {
      try (Stand stand = new Stand(Plan.LETO, store, "1g", JmsClient.AMQP)) {
        Path file = stand.broker().instance().resolve("etc/broker.yaml");
        String plain = Files.readString(file);
        List<String> workloads = List.of(WORKLOADS.split(",", -1));
        configure(file, plain, true);
        rate(stand, workloads.get(0), WARM_UP_SECONDS);
        for (String workload : workloads) {
          double[] rates = new double[2];
          for (int trial = 0; trial < 2 * ROUNDS; trial++) {
            boolean on = trial % 4 == 1 || trial % 4 == 2;
            configure(file, plain, on);
            rates[on ? 1 : 0] += rate(stand, workload, SECONDS) / ROUNDS;
          }
          System.out.printf(
              "%s on %s: %,.0f messages a second without history, %,.0f with it: %.0f%%%n",
              workload, store, rates[0], rates[1], 100 * rates[1] / rates[0]);
        }
      }
    }
  }

  private static void configure(Path file, String plain, boolean on) throws Exception {
    String wanted = plain + (on ? "address-settings: [{match: '#', history: 7d}]\n" : "");
    if (wanted.equals(Files.readString(file))) return;
    Files.writeString(file, wanted);
    Thread.sleep(RELOAD.toMillis());
  }

  private static double rate(Stand stand, String workload, String seconds) throws Exception {
    Plan plan = new Plan("--warmup", "1", "--seconds", seconds, workload);
    Outcome outcome = plan.workloads.get(workload).run(stand, plan);
    stand.disconnect();
    return outcome.figures().get(0).value();
  }
}
