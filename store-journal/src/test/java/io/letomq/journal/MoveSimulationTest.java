package io.letomq.journal;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.testkit.simulation.BrokerSimulation;
import io.letomq.testkit.simulation.Seeds;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MoveSimulationTest {
  private static final int LEAST_SEEDS = 12;
  private static final int MOST_SEEDS = 150;
  private static final int ROUNDS = 80;

  /** It goes on until each of the cases has come up, or through the seeds that are asked for. */
  @Test
  void aBrokerThatIsMovedUnderLoadKeepsEveryPromiseThroughAFaultAtAnyStep(@TempDir Path folder) {
    boolean seedsAreChosen = System.getProperty("leto.seeds") != null;
    Set<String> unseen = cases();
    Seeds.forEach(
        MOST_SEEDS,
        seed -> {
          if (seedsAreChosen || seed <= LEAST_SEEDS || !unseen.isEmpty())
            new BrokerSimulation(seed, random -> new MovingJournals(random, folder, unseen::remove))
                .run(ROUNDS);
        });
    assertThat(folder).isEmptyDirectory();
    if (!seedsAreChosen) assertThat(unseen).isEmpty();
  }

  private static Set<String> cases() {
    Set<String> cases =
        new TreeSet<>(
            Set.of(
                "a move",
                "a move that gave up",
                "a start on IN_SERVICE, with the target UNFINISHED",
                "a start on FENCED, with the target UNFINISHED",
                "a start on CUT_OFF, with the target UNFINISHED",
                "a start on CUT_OFF, with the target IN_SERVICE"));
    for (String stage : MovingJournals.STAGES) cases.add("KILL while " + stage);
    for (MovingJournals.Fault fault : MovingJournals.Fault.values())
      cases.add(fault + " while Switching");
    return cases;
  }
}
