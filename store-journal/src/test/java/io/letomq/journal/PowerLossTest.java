package io.letomq.journal;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.testkit.simulation.Seeds;
import org.junit.jupiter.api.Test;

class PowerLossTest {
  private static final int STEPS = 600;

  @Test
  void everyRestartFindsTheStateAfterAWholeCommitAndEveryConfirmedOne() {
    Seeds.forEach(60, seed -> new CrashHistory(seed).run(STEPS));
  }

  @Test
  void aRemovedSyncOfTheFilesIsCaught() {
    assertCaught(FakeDisk::ignoreSyncs);
  }

  @Test
  void aRemovedSyncOfTheFolderIsCaught() {
    assertCaught(FakeDisk::ignoreNameSyncs);
  }

  private static void assertCaught(java.util.function.Consumer<FakeDisk> fault) {
    for (long seed = 1; seed <= 5; seed++) {
      var history = new CrashHistory(seed);
      fault.accept(history.disk());
      assertThatThrownBy(() -> history.run(STEPS))
          .hasMessageFindingMatch("commits that survived|journal is damaged");
    }
  }
}
