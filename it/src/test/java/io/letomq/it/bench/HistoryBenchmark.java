package io.letomq.it.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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
        run(stand, workloads.get(0), WARM_UP_SECONDS);
        for (String workload : workloads) {
          Map<String, double[]> means = new LinkedHashMap<>();
          for (int trial = 0; trial < 2 * ROUNDS; trial++) {
            boolean on = trial % 4 == 1 || trial % 4 == 2;
            configure(file, plain, on);
            for (Outcome.Figure figure : run(stand, workload, SECONDS).figures())
              means.computeIfAbsent(figure.unit(), unit -> new double[2])[on ? 1 : 0] +=
                  figure.value() / ROUNDS;
          }
          System.out.println(workload + " on " + store + ", without history and with it");
          means.values().removeIf(pair -> !(pair[0] > 0));
          means.forEach(
              (unit, pair) ->
                  System.out.printf(
                      "%,12.1f %,12.1f %5.0f%%  %s%n",
                      pair[0], pair[1], 100 * pair[1] / pair[0], unit));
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

  private static Outcome run(Stand stand, String workload, String seconds) throws Exception {
    Plan plan = new Plan("--warmup", "1", "--seconds", seconds, workload);
    Outcome outcome = plan.workloads.get(workload).run(stand, plan);
    stand.disconnect();
    return outcome;
  }
}
