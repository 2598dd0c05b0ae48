package io.letomq.journal;

import io.letomq.core.message.MessageFormats;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreContext;
import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoreListener;
import io.letomq.journal.internal.Journal;
import io.letomq.journal.internal.disk.Disk;
import io.letomq.journal.internal.disk.JournalSizes;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;

/**
 * The real journal on a {@link FakeDisk}, with its threads stepped by the caller in an order that
 * the seed decides.
 */
public final class SimulatedJournal {
  private final Random random;
  private final FakeDisk disk;
  private final JournalSizes tuning;
  private SteppedWorkers workers;

  public SimulatedJournal(Random random, long segmentBytes) {
    this(
        random,
        new JournalSizes(segmentBytes, 2 * segmentBytes, -1, random.nextBoolean() ? -1 : 1));
  }

  SimulatedJournal(Random random, JournalSizes tuning) {
    this.random = random;
    this.tuning = tuning;
    disk = new FakeDisk(random);
    workers = new SteppedWorkers(random);
    disk.meanwhile(
        () -> {
          while (random.nextInt(3) == 0 && workers.step()) {}
        });
  }

  public FakeDisk disk() {
    return disk;
  }

  /** Opens the journal as a new process would. */
  public StorageManager open(StoreListener listener) {
    return open(StoreContext.Purpose.SERVE, disk.mount(), listener);
  }

  /**
   * Starts a process that ends within its first few disk operations, which may be in the middle of
   * recovery.
   */
  public void openAndDie() {
    Disk mount = disk.mount();
    disk.killAfter(random.nextInt(random.nextBoolean() ? 20 : 200));
    try {
      open(StoreContext.Purpose.SERVE, mount, new StoreListener() {});
      workers.runToRest();
    } catch (StoreException failure) {
      if (!disk.isKilled()) throw failure;
    }
    disk.kill();
  }

  StorageManager open(StoreContext.Purpose purpose, Disk mount, StoreListener listener) {
    workers = new SteppedWorkers(random);
    var context =
        new StoreContext(
            purpose,
            Settings.NONE,
            Settings.NONE,
            Settings.NONE,
            mount.folder(),
            "",
            new MessageFormats(List.of()),
            listener);
    return Journal.open(mount, workers, tuning, context, random);
  }

  /** Runs one task of one thread; false if none has any. */
  public boolean step() {
    return workers.step();
  }

  /** Returns whether there was anything to do. */
  public boolean runToRest() {
    return workers.runToRest();
  }

  public void passSecond() {
    workers.passSecond();
  }

  /** Within the action, a read is answered before its call returns. */
  public <T> T readingAtOnce(Supplier<T> action) {
    return workers.readingAtOnce(action);
  }
}
