package io.letomq.core.internal.cluster.linkqueue;

import io.letomq.core.internal.commit.CommitBatcher;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.queue.QueueEntry;
import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import io.letomq.core.message.Header;
import io.letomq.core.session.Ticket;
import io.letomq.core.store.Change;
import io.letomq.core.store.RecordSpaces;
import io.letomq.core.store.Slot;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Knows which messages of a link's queue the neighbour may already have. A link sends each priority
 * in order, so they are the first of their lanes. While the link is down, a record says how many;
 * it holds no positions, which a migration changes. Without a record they are as many as a link can
 * leave unconfirmed.
 */
public final class InDoubtMessages {
  static final String SPACE = RecordSpaces.CLUSTER_IN_DOUBT;

  private final CommitBatcher log;
  private final Queue link;
  private final long lastInheritedPosition;

  /** For each lane, how many were in doubt when this broker went live. */
  private final int[] inherited = new int[Header.MAX_PRIORITY + 1];

  private final Set<Slot> returned = new HashSet<>();

  /** The link must be down, and have had no message since the broker went live. */
  InDoubtMessages(CommitBatcher log, Queue link, byte @Nullable [] stored) {
    this.log = log;
    this.link = link;
    lastInheritedPosition = link.lastPosition();
    if (stored == null) Arrays.fill(inherited, Ticket.MAX_UNCONFIRMED);
    else {
      BinaryReader in = new BinaryReader(stored);
      Arrays.setAll(inherited, lane -> (int) in.number());
    }
    clearIfEmpty();
    linkDown();
  }

  public void linkUp() {
    erase();
    // A crash must not find a record that is older than a transmission.
    link.dispatcher().suspend();
    log.afterDurable(link.dispatcher()::resume);
  }

  public void linkDown() {
    int[] counts = new int[inherited.length];
    returned.forEach(slot -> counts[slot.lane()]++);
    BinaryWriter out = new BinaryWriter(32);
    for (int lane = 0; lane < counts.length; lane++)
      out.number(Math.max(counts[lane], inherited[lane]));
    log.add(new Change.PutRecord(SPACE, link.name(), out.toByteArray()));
  }

  public void erase() {
    log.add(new Change.DeleteRecord(SPACE, link.name()));
  }

  void returnedAfterSending(Slot slot) {
    returned.add(slot);
  }

  void removed(Slot slot) {
    if (!returned.isEmpty()) returned.remove(slot);
    clearIfEmpty();
  }

  /** For one walk of the queue, which must ask once about each entry, before it removes it. */
  public Predicate<QueueEntry> newTest() {
    int[] left = inherited.clone();
    return entry -> {
      Slot slot = entry.slot();
      if (slot.lane() == Slot.SCHEDULED_LANE) return false;
      return (slot.position() <= lastInheritedPosition && left[slot.lane()]-- > 0)
          || returned.contains(slot);
    };
  }

  private void clearIfEmpty() {
    if (link.counters().isComplete() && link.counters().count() == 0) Arrays.fill(inherited, 0);
  }
}
