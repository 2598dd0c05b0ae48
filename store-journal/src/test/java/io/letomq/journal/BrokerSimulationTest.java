package io.letomq.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.testkit.simulation.BrokerSimulation;
import io.letomq.testkit.simulation.Seeds;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class BrokerSimulationTest {
  private static final int ROUNDS = 80;

  @Test
  void everyHistoryKeepsEveryPromise() {
    Seeds.forEach(
        70, seed -> new BrokerSimulation(seed, BrokerSimulationTest::journal).run(ROUNDS));
  }

  @Test
  void aSeedReplays() {
    for (long seed = 1; seed <= 6; seed++) {
      long first = lastDraw(seed);
      assertThat(lastDraw(seed)).as("seed %d", seed).isEqualTo(first);
    }
  }

  /** Every step draws on the seed, so histories that differ end with different draws. */
  private static long lastDraw(long seed) {
    var drawnOn = new AtomicReference<Random>();
    new BrokerSimulation(
            seed,
            random -> {
              drawnOn.set(random);
              return journal(random);
            })
        .run(ROUNDS);
    return drawnOn.get().nextLong();
  }

  @Test
  void aRemovedSyncIsCaught() {
    for (long seed = 1; seed <= 5; seed++) {
      var simulation =
          new BrokerSimulation(
              seed,
              random -> {
                SimulatedJournal journal = journal(random);
                journal.disk().ignoreSyncs();
                return journal;
              });
      // Only a power loss at the right moment shows it, and a short history may have none.
      assertThatThrownBy(() -> simulation.run(4 * ROUNDS))
          .hasMessageFindingMatch("is lost|is revived|journal is damaged");
    }
  }

  private static SimulatedJournal journal(Random random) {
    return new SimulatedJournal(random, (64 * 1024) << random.nextInt(4));
  }
}
