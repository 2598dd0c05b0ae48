package io.letomq.journal;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.message.Body;
import io.letomq.core.store.Change;
import io.letomq.core.store.Entry;
import io.letomq.core.store.Page;
import io.letomq.core.store.Slot;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoreListener;
import io.letomq.journal.internal.disk.JournalSizes;
import io.letomq.testkit.simulation.Seeds;
import io.letomq.testkit.store.Samples;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A simulated journal with one queue, and short ways to send to it and consume from it. */
final class SimulatedStore implements StoreListener {
  static final long QUEUE = 1;

  final SimulatedJournal world;
  final FakeDisk disk;
  StorageManager journal;
  boolean full;
  StoreException lost;
  private long lastId = QUEUE;

  SimulatedStore(long seed, JournalSizes tuning) {
    world = new SimulatedJournal(Seeds.random(seed), tuning);
    disk = world.disk();
    open();
    commit(List.of(Samples.address(Samples.ADDRESS), Samples.queue(QUEUE, "orders")));
  }

  void open() {
    full = false;
    lost = null;
    journal = world.open(this);
  }

  void cutPowerAndOpen() {
    disk.cutPower();
    open();
  }

  List<Change> messages(int count, int bodyBytes) {
    List<Change> changes = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      long id = ++lastId;
      changes.add(
          Samples.enqueue(
              Samples.message(id, Samples.header(), new Body.Bytes(Samples.bytes(id, bodyBytes))),
              Samples.slot(QUEUE, id)));
    }
    return changes;
  }

  /** Commits, and requires that it is confirmed without any help from outside. */
  void commit(List<Change> changes) {
    CompletableFuture<Void> done = journal.commit(changes);
    world.runToRest();
    assertThat(done).isCompleted();
  }

  void acknowledge(List<Slot> slots) {
    commit(slots.stream().<Change>map(Change.Remove::new).toList());
  }

  List<Slot> waiting() {
    return world
        .readingAtOnce(
            () ->
                journal
                    .read(Page.after(Samples.slot(QUEUE, 0), Integer.MAX_VALUE, Long.MAX_VALUE))
                    .join())
        .stream()
        .map(Entry::slot)
        .toList();
  }

  void passSeconds(int count) {
    for (int i = 0; i < count; i++) {
      world.passSecond();
      world.runToRest();
    }
  }

  @Override
  public void full(boolean isFull) {
    full = isFull;
  }

  @Override
  public void lost(StoreException cause) {
    lost = cause;
  }
}
