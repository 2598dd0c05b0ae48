package io.letomq.jdbc.internal.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.testkit.simulation.BrokerSimulation;
import io.letomq.testkit.simulation.Seeds;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SqlSimulationTest {
  private static final int ROUNDS = 80;

  @Test
  void everyHistoryKeepsEveryPromise() {
    Seeds.forEach(50, seed -> new BrokerSimulation(seed, SimulatedSqlStore::new).run(ROUNDS));
  }

  @Test
  void someHistoriesHaveCommitsThatOverlap() {
    List<SimulatedSqlStore> stores = new ArrayList<>();
    for (long seed = 1; seed <= 8; seed++) {
      new BrokerSimulation(
              seed,
              random -> {
                stores.add(new SimulatedSqlStore(random));
                return stores.get(stores.size() - 1);
              })
          .run(ROUNDS);
    }
    assertThat(stores.stream().mapToInt(store -> store.database.overlaps()).sum()).isPositive();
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
