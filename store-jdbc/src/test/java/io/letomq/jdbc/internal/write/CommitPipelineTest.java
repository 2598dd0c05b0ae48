package io.letomq.jdbc.internal.write;

import static io.letomq.testkit.store.Samples.enqueue;
import static io.letomq.testkit.store.Samples.message;
import static io.letomq.testkit.store.Samples.slot;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.store.Change;
import io.letomq.core.store.Depth;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreListener;
import io.letomq.testkit.simulation.Seeds;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Far more commits overlap here than under the simulated broker, which waits for most of them. */
class CommitPipelineTest {
  private static final long COMMITS = 400;

  private long overlaps;

  @Test
  void overlappingCommitsAreAppliedOnceAndInOrderWhateverBefallsThem() {
    Seeds.forEach(300, seed -> run(Seeds.random(seed)));
    assertThat(overlaps).isPositive();
  }

  @Test
  void aNodeThatIsKilledOrReplacedLeavesNoGapAndAllThatItConfirmed() {
    Seeds.forEach(200, seed -> cutShort(Seeds.random(seed)));
    assertThat(overlaps).isPositive();
  }

  @Test
  void nothingIsSentAfterACommitThatIsLate() {
    Seeds.forEach(20, seed -> stall(Seeds.random(seed)));
  }

  private void cutShort(Random random) {
    SimulatedSqlStore simulated = new SimulatedSqlStore(random);
    FakeDatabase database = simulated.database;
    StorageManager store = simulated.open(new StoreListener() {});
    simulated.sleep(1100);
    List<Long> confirmed = new ArrayList<>();
    for (long next = 1; next <= COMMITS && !simulated.isKilled(); next++) {
      long number = next;
      store.commit(numbered(number)).thenRun(() -> confirmed.add(number));
      for (int steps = random.nextInt(4); steps > 0; steps--) simulated.step();
      if (number % 40 == 0) simulated.injectFault();
    }
    simulated.kill();
    simulated.calm();
    overlaps += database.overlaps();

    // The next owner's commits give late copies the time to arrive.
    StorageManager successor = simulated.open(new StoreListener() {});
    long stored = successor.recover().mark();
    simulated.sleep(2000);

    assertThat(confirmed)
        .isEqualTo(LongStream.rangeClosed(1, confirmed.size()).boxed().toList())
        .hasSizeLessThanOrEqualTo((int) stored);
    assertThat(database.tables.census().getOrDefault(1L, Depth.EMPTY).count()).isEqualTo(stored);
  }

  private static List<Change> numbered(long number) {
    return List.of(new Change.RaiseMark(number), enqueue(message(number), slot(1, number)));
  }

  private static void stall(Random random) {
    SimulatedSqlStore simulated = new SimulatedSqlStore(random);
    StorageManager store = simulated.open(new StoreListener() {});
    simulated.sleep(2000);
    while (simulated.step()) {}
    // From just after a heartbeat, so that the next comes when the commit is late.
    long last = simulated.committer().lastCommit();
    while (simulated.committer().lastCommit() == last) simulated.sleep(1);
    int before = simulated.database.overlaps();

    simulated.database.expect(FakeDatabase.Mishap.SILENCE);
    var durable = store.commit(List.of(new Change.RaiseMark(1)));
    while (!durable.isDone()) assertThat(simulated.step()).isTrue();

    assertThat(durable).isCompleted();
    assertThat(simulated.database.overlaps()).isEqualTo(before);
  }

  private void run(Random random) {
    SimulatedSqlStore simulated = new SimulatedSqlStore(random);
    FakeDatabase database = simulated.database;
    StorageManager store = simulated.open(new StoreListener() {});
    List<Long> confirmed = new ArrayList<>();
    List<Long> numbers = LongStream.rangeClosed(1, COMMITS).boxed().toList();
    for (long number : numbers) {
      store
          .commit(numbered(number))
          .thenRun(() -> confirmed.add(database.tables.recovered().mark() >= number ? number : 0));
      if (number % 50 == 0) {
        disturb(database, random);
      } else if (number % 50 == 25) {
        // Long enough for a broken pipeline to open again.
        simulated.sleep(1100);
      }
      for (int steps = random.nextInt(4); steps > 0; steps--) simulated.step();
    }
    while (simulated.step()) {}
    store.close();

    assertThat(confirmed).isEqualTo(numbers);
    assertThat(database.tables.recovered().mark()).isEqualTo(COMMITS);
    assertThat(database.tables.census().get(1L).count()).isEqualTo(COMMITS);
    overlaps += database.overlaps();
  }

  private static void disturb(FakeDatabase database, Random random) {
    FakeDatabase.Mishap[] mishaps = FakeDatabase.Mishap.values();
    FakeDatabase.Condition[] conditions = FakeDatabase.Condition.values();
    for (int left = random.nextInt(8); left > 0; left--)
      database.expect(mishaps[random.nextInt(mishaps.length)]);
    if (random.nextInt(3) == 0)
      database.suffer(conditions[random.nextInt(conditions.length)], random.nextLong(1500));
  }
}
