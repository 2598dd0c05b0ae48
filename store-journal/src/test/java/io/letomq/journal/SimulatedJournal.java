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
import io.letomq.testkit.simulation.SimulatedStorage;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;

/**
 * The real journal on a {@link FakeDisk}, with its threads stepped by the caller in an order that
 * the seed decides.
 */
public final class SimulatedJournal implements SimulatedStorage {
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

  @Override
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

  @Override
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

  @Override
  public String injectFault() {
    switch (random.nextInt(6)) {
      case 0 -> {
        disk.kill();
        return "a kill";
      }
      case 1, 2 -> {
        disk.killAfter(random.nextInt(12));
        return "a kill soon";
      }
      case 3 -> {
        disk.failNextSync();
        return "a failed sync";
      }
      default -> {
        disk.fillUp();
        passSecond();
        if (random.nextBoolean()) runToRest();
        return "a full disk";
      }
    }
  }

  @Override
  public boolean explains(StoreException loss) {
    return loss.getMessage().contains("Input/output error");
  }

  @Override
  public void mend() {
    disk.makeRoom();
    passSecond();
  }

  @Override
  public void calm() {
    disk.calm();
  }

  @Override
  public void kill() {
    disk.kill();
  }

  @Override
  public boolean isKilled() {
    return disk.isKilled();
  }

  @Override
  public void betweenProcesses() {
    if (random.nextBoolean()) disk.cutPower();
    if (random.nextInt(5) == 0) openAndDie();
  }

  @Override
  public <T> T readingAtOnce(Supplier<T> action) {
    return workers.readingAtOnce(action);
  }
}
