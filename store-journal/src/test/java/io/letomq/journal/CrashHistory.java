package io.letomq.journal;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.memory.MemoryState;
import io.letomq.core.memory.MemoryStore;
import io.letomq.core.store.Change;
import io.letomq.core.store.Entry;
import io.letomq.core.store.Page;
import io.letomq.core.store.Slot;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoreListener;
import io.letomq.core.store.StoredRecord;
import io.letomq.journal.internal.disk.Disk;
import io.letomq.journal.internal.disk.JournalFiles;
import io.letomq.testkit.simulation.Seeds;
import io.letomq.testkit.store.RandomHistory;
import io.letomq.testkit.store.StoreContents;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Commits of every kind, with kills, power cuts, failed syncs and a full disk at any disk
 * operation. After each restart the journal must equal the memory store after some whole commit, no
 * earlier than the last confirmed.
 */
final class CrashHistory implements StoreListener {
  private static final String COUNTER = "commits";
  private static final int COMMITS_THAT_FILL_SEGMENTS = 150;

  private final long seed;
  private final Random random;
  private final int segmentBytes;
  private final SimulatedJournal world;
  private final FakeDisk disk;
  private final MemoryState modelState = new MemoryState();
  private final List<List<Change>> commits = new ArrayList<>();
  private final Set<Integer> restartsAfter = new HashSet<>();
  private final List<Slot> slots = new ArrayList<>();

  private RandomHistory history;
  private StorageManager model = new MemoryStore(modelState, this);
  private StorageManager journal;
  private int confirmed;
  private boolean outOfOrder;
  private boolean syncMayFail;
  private StoreException lost;

  CrashHistory(long seed) {
    this.seed = seed;
    random = Seeds.random(seed);
    segmentBytes = Disk.BLOCK_BYTES << random.nextInt(3, 7);
    world = new SimulatedJournal(random, segmentBytes);
    disk = world.disk();
    history = new RandomHistory(seed);
  }

  FakeDisk disk() {
    return disk;
  }

  void run(int steps) {
    if (random.nextBoolean()) world.openAndDie();
    disk.cutPower();
    journal = world.open(this);
    for (int step = 0; step < steps; step++) {
      act();
      assertThat(outOfOrder).as("commits were confirmed out of order").isFalse();
      if (lost != null
          && !disk.isKilled()
          && !(syncMayFail && lost.getMessage().contains("Input/output error"))) throw lost;
      if (lost != null || disk.isKilled()) restart();
    }
    disk.kill();
    restart();
    commit();
    disk.makeRoom();
    world.passSecond();
    world.runToRest();
    // A history that was spent on a full disk has left nothing to reclaim.
    while (commits.size() < COMMITS_THAT_FILL_SEGMENTS) {
      commit();
      world.passSecond();
      world.runToRest();
    }
    assertThat(confirmed).as("commits confirmed once the disk is well").isEqualTo(commits.size());
    disk.cutPower();
    restart();
    assertThat(disk.namesEndingIn(".segment").get(0))
        .as("the oldest segment")
        .isNotEqualTo(JournalFiles.segmentName(0));
  }

  private void act() {
    int dice = random.nextInt(200);
    if (dice < 70) {
      if (commits.size() - confirmed < 20) commit();
    } else if (dice < 170) world.step();
    else if (dice < 180) compareRead();
    else if (dice < 190) world.passSecond();
    else if (dice < 194) disk.makeRoom();
    else if (dice < 195) disk.fillUp();
    else if (dice < 198) disk.killAfter(random.nextInt(30));
    else if (dice < 199) {
      syncMayFail = true;
      disk.failNextSync();
    } else {
      journal.close();
      disk.kill();
    }
  }

  private void commit() {
    int number = commits.size() + 1;
    List<Change> changes = new ArrayList<>(history.nextCommit());
    for (Change change : changes) {
      if (change instanceof Change.Enqueue enqueue) slots.add(enqueue.placements().get(0).slot());
    }
    // Its padding is garbage by the next commit, which keeps reclaiming busy.
    byte[] counter =
        ByteBuffer.allocate(Integer.BYTES + random.nextInt(random.nextInt(4) == 0 ? 100_000 : 100))
            .putInt(number)
            .array();
    changes.add(
        random.nextInt(changes.size()),
        new Change.PutRecord(new StoredRecord(COUNTER, COUNTER, counter)));
    commits.add(changes);
    journal
        .commit(changes)
        .thenRun(
            () -> {
              outOfOrder |= number != confirmed + 1;
              advanceModelTo(number);
            });
  }

  private void advanceModelTo(int number) {
    while (confirmed < number) model.commit(commits.get(confirmed++));
  }

  /** The other threads go on while the read is at the disk. */
  private void compareRead() {
    if (slots.isEmpty()) return;
    Slot slot = slots.get(random.nextInt(slots.size()));
    Page page =
        Page.after(
            random.nextBoolean() ? slot : Slot.start(slot.queueId(), slot.lane()),
            random.nextInt(1, 50),
            random.nextInt(1, 50_000));
    List<Entry> expected = model.read(page).join();
    CompletableFuture<List<Entry>> read = world.readingAtOnce(() -> journal.read(page));
    assertThat(read).isDone();
    if (!read.isCompletedExceptionally()) assertThat(read.join()).isEqualTo(expected);
  }

  private void restart() {
    disk.kill();
    if (random.nextInt(3) > 0) disk.cutPower();
    while (random.nextInt(3) == 0) {
      world.openAndDie();
      if (random.nextBoolean()) disk.cutPower();
    }
    lost = null;
    syncMayFail = false;
    journal = world.open(this);
    StoreContents found = world.readingAtOnce(() -> StoreContents.of(journal));
    int survived =
        found.records().stream()
            .filter(record -> record.space().equals(COUNTER))
            .mapToInt(record -> ByteBuffer.wrap(record.value()).getInt())
            .sum();
    assertThat(survived).as("commits that survived").isBetween(confirmed, commits.size());
    advanceModelTo(survived);
    model.close();
    model = new MemoryStore(modelState, this);
    found.assertEqualTo(StoreContents.of(model));
    rewindTo(survived);
  }

  private void rewindTo(int survived) {
    restartsAfter.add(survived);
    if (survived == commits.size()) {
      history.restarted();
      return;
    }
    commits.subList(survived, commits.size()).clear();
    history = new RandomHistory(seed);
    for (int number = 1; number <= survived; number++) {
      history.nextCommit();
      if (restartsAfter.contains(number)) history.restarted();
    }
  }

  @Override
  public void lost(StoreException cause) {
    lost = cause;
  }
}
