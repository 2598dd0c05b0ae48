package io.letomq.jdbc.internal.write;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.testkit.simulation.BrokerSimulation;
import io.letomq.testkit.simulation.Seeds;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SqlSimulationTest {
  private static final int ROUNDS = 80;

  @Test
  void everyHistoryKeepsEveryPromise() {
    Seeds.forEach(50, seed -> new BrokerSimulation(seed, SimulatedSqlStore::new).run(ROUNDS));
  }

  @Test
  void aCommitThatIsAppliedTwiceIsCaught() {
    assertThatThrownBy(
            () -> {
              for (long seed = 1; seed <= 50; seed++)
                new BrokerSimulation(seed, SqlSimulationTest::withoutCommitNumbers).run(ROUNDS);
            })
        .hasMessageContaining("an earlier row in the slot");
  }

  private static SimulatedSqlStore withoutCommitNumbers(Random random) {
    SimulatedSqlStore store = new SimulatedSqlStore(random);
    store.database.ignoreCommitNumbers();
    return store;
  }
}
