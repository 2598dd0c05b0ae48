package io.letomq.core.internal.link;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.budget.MemoryUse;
import io.letomq.core.internal.commit.CommitBatcher;
import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import io.letomq.core.session.Ticket;
import io.letomq.core.store.Change;
import io.letomq.core.store.RecordSpaces;
import io.letomq.core.store.StoredRecord;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The tickets that one link may bring again. Each lane has its own, since any number of urgent
 * messages can overtake one that is in doubt. The tickets of one commit share a record in it.
 */
public final class LinkTickets {
  static final String SPACE = RecordSpaces.LINK_TICKETS;

  private static final int TICKET_BYTES = 100;

  /** For a message that another consumer of the sender's queue held while newer ones crossed. */
  private static final int SPARE_TICKETS = 256;

  /**
   * So that a lane shrinks slowly: a message that another consumer gave back is new here, yet comes
   * ahead of those in doubt.
   */
  private static final int FORGOTTEN_PER_ARRIVAL = 2;

  /**
   * The key of a record.
   *
   * @param user the digest of the name of the user who sent its tickets
   */
  record Key(UUID link, long number, UUID user) {
    /** A key may name no user. Its link then belongs to whoever opens it first. */
    static final UUID NOBODY = new UUID(0, 0);

    static Key of(StoredRecord record) {
      String[] parts = record.key().split("/", -1);
      return new Key(
          UUID.fromString(parts[0]),
          Long.parseLong(parts[1]),
          parts.length > 2 ? UUID.fromString(parts[2]) : NOBODY);
    }

    String text() {
      return link + "/" + number + "/" + user;
    }
  }

  /** Comparable, so that a sender who chooses colliding tickets cannot slow the map down. */
  private record Identity(long serial, long salt) implements Comparable<Identity> {
    @Override
    public int compareTo(Identity other) {
      return serial != other.serial
          ? Long.compare(serial, other.serial)
          : Long.compare(salt, other.salt);
    }
  }

  /** A stored record, which goes with the last of its tickets. */
  private static final class StoredBatch {
    final String key;
    int remembered;

    StoredBatch(String key) {
      this.key = key;
    }
  }

  private record Filling(StoredBatch batch, BinaryWriter tickets) {}

  private final UUID link;
  private final CommitBatcher log;
  private final MemoryBudget budget;
  private final LongSupplier recordNumbers;

  /** In the order of their last arrival. The ticket of a non-durable message has no batch. */
  private final Map<Integer, LinkedHashMap<Identity, @Nullable StoredBatch>> lanes =
      new HashMap<>();

  /** The lanes that came from the store, and have had no new durable message since. */
  private final BitSet restoredLanes = new BitSet();

  private @Nullable Filling filling;
  private @Nullable Object owner;
  private int ticketCount;

  LinkTickets(UUID link, CommitBatcher log, MemoryBudget budget, LongSupplier recordNumbers) {
    this.budget = budget;
    this.link = link;
    this.log = log;
    this.recordNumbers = recordNumbers;
  }

  /** Shuts the earlier owner out: its connection may be dead and still have messages under way. */
  public void handTo(Object newOwner) {
    owner = newOwner;
  }

  public boolean isOwnedBy(Object candidate) {
    return owner == candidate;
  }

  public boolean contains(Ticket ticket) {
    return lane(ticket.lane()).containsKey(new Identity(ticket.serial(), ticket.salt()));
  }

  /** Notes an arrival, the first or a later one, in the current commit. */
  void add(Ticket ticket, boolean durable, UUID user) {
    boolean isNew =
        remember(
            ticket.lane(),
            new Identity(ticket.serial(), ticket.salt()),
            // The ticket of a message that a restart loses must go too.
            durable ? store(ticket, user) : null);
    // Until something new comes, the sender has not been through all that it holds in doubt.
    if (!isNew) return;
    if (durable) restoredLanes.clear(ticket.lane());
    // After a restart a non-durable message looks new even if it comes again, so it proves nothing.
    int inDoubt =
        restoredLanes.get(ticket.lane())
            ? Ticket.MAX_UNCONFIRMED
            : Math.min(ticket.unconfirmed(), Ticket.MAX_UNCONFIRMED);
    Map<Identity, @Nullable StoredBatch> lane = lane(ticket.lane());
    trim(lane, Math.max(inDoubt + SPARE_TICKETS, lane.size() - FORGOTTEN_PER_ARRIVAL));
  }

  UUID link() {
    return link;
  }

  int ticketCount() {
    return ticketCount;
  }

  /** Takes the records oldest first. */
  void restore(StoredRecord record) {
    StoredBatch batch = new StoredBatch(record.key());
    for (BinaryReader in = new BinaryReader(record.value()); in.hasRemaining(); ) {
      int lane = (int) in.number();
      restoredLanes.set(lane);
      remember(lane, new Identity(in.number(), in.number()), batch);
    }
  }

  void forget() {
    owner = null;
    forgetTickets();
  }

  /** The link stays open, since opening it again would bring what it has in doubt a second time. */
  void forgetTickets() {
    lanes.values().forEach(lane -> trim(lane, 0));
    lanes.clear();
    filling = null;
  }

  private boolean remember(int laneIndex, Identity identity, @Nullable StoredBatch batch) {
    Map<Identity, @Nullable StoredBatch> lane = lane(laneIndex);
    boolean isNew = !lane.containsKey(identity);
    ticketCount++;
    budget.charge(MemoryUse.INDEXES, TICKET_BYTES);
    if (batch != null) batch.remembered++;
    if (!isNew) release(lane.remove(identity));
    lane.put(identity, batch);
    return isNew;
  }

  private StoredBatch store(Ticket ticket, UUID user) {
    if (filling == null) {
      Key key = new Key(link, recordNumbers.getAsLong(), user);
      Filling fresh = new Filling(new StoredBatch(key.text()), new BinaryWriter(64));
      log.beforeCommit(() -> seal(fresh));
      filling = fresh;
    }
    filling.tickets().number(ticket.lane()).number(ticket.serial()).number(ticket.salt());
    return filling.batch();
  }

  private void seal(Filling full) {
    filling = null;
    if (full.batch().remembered > 0)
      log.add(new Change.PutRecord(SPACE, full.batch().key, full.tickets().toByteArray()));
  }

  private void trim(Map<Identity, @Nullable StoredBatch> lane, int most) {
    for (Iterator<@Nullable StoredBatch> oldest = lane.values().iterator();
        lane.size() > most;
        oldest.remove()) release(oldest.next());
  }

  private void release(@Nullable StoredBatch batch) {
    ticketCount--;
    budget.charge(MemoryUse.INDEXES, -TICKET_BYTES);
    if (batch != null && --batch.remembered == 0)
      log.addLazily(new Change.DeleteRecord(SPACE, batch.key));
  }

  private Map<Identity, @Nullable StoredBatch> lane(int index) {
    return lanes.computeIfAbsent(index, key -> new LinkedHashMap<>());
  }
}
