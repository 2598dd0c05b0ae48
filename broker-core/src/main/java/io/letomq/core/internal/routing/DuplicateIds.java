package io.letomq.core.internal.routing;

import static io.letomq.core.budget.MemoryUse.INDEXES;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.budget.MemoryUse;
import io.letomq.core.internal.commit.Digests;
import io.letomq.core.internal.queue.QueueContext;
import io.letomq.core.internal.topology.Address;
import io.letomq.core.internal.topology.Topology;
import io.letomq.core.message.Message;
import io.letomq.core.store.Recovered;
import io.letomq.core.store.StoredRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The latest duplicate ids of each address. An id is stored in the commit of its message. When
 * memory is short, the addresses used longest ago leave their ids to the store, and their next
 * sender waits while they are read. Ids leave memory only in a task of their own, so an answer of
 * {@link #isAtHand} holds for the rest of the caller's.
 */
public final class DuplicateIds {
  /** Ids kept, together, for names that are no address, such as topics without a subscription. */
  private static final int MAX_STRAY_IDS = 100_000;

  /** What a name takes besides its ids, here and in a store's index. */
  private static final int NAME_BYTES = 600;

  private static final int ADDITIONS_PER_SWEEP = 10_000;

  /** Long enough for the senders that waited for a read to have had their turn. */
  private static final long EVICTION_DELAY_MS = 3;

  /** Looks up the ids of a transaction, whose addresses need not fit in memory together. */
  public final class Lookup {
    private final List<Runnable> watches = new ArrayList<>(0);

    /** As {@link DuplicateIds#isAtHand}, but an answer is kept until {@link #close}. */
    public boolean isAtHand(List<Message> messages) {
      boolean all = true;
      for (Message message : messages) all &= DuplicateIds.this.isAtHand(message);
      if (all || !loaded || !watches.isEmpty()) return all;
      for (Message message : messages) {
        String id = message.header().duplicateId();
        if (id != null) watches.add(idsOf(addressOf(message)).watch(Digests.of(id)));
      }
      return false;
    }

    public void close() {
      watches.forEach(Runnable::run);
      watches.clear();
    }
  }

  private final QueueContext context;
  private final MemoryBudget budget;
  private final Topology topology;
  private final IdRecords records;

  /** The address used longest ago comes first, here and among those that take memory. */
  private final Map<String, AddressIds> byAddress = new LinkedHashMap<>(16, 0.75f, true);

  private final Map<String, AddressIds> resident = new LinkedHashMap<>(16, 0.75f, true);
  private final Set<AddressIds> wanted = new LinkedHashSet<>();
  private @Nullable AddressIds reading;
  private @Nullable AddressIds restoring;
  private long residentBytes;
  private boolean evictionDue;
  private boolean loaded;
  private long additions;

  public DuplicateIds(QueueContext context, Topology topology) {
    this.context = context;
    this.budget = context.budget();
    this.topology = topology;
    this.records = new IdRecords(context.log(), context.ids());
  }

  /** In the background, so that only senders with duplicate ids wait for it. */
  public void load(Recovered recovered) {
    loaded = !recovered.recordSpaces().contains(IdRecords.SPACE);
    if (loaded) return;
    Map<String, SingleIdRecords> singles = new HashMap<>();
    Set<String> voided = new HashSet<>();
    context
        .log()
        .forEachRecord(
            IdRecords.SPACE,
            record -> {
              if (IdRecords.isRun(record)) restore(record, voided);
              else
                singles
                    .computeIfAbsent(
                        SingleIdRecords.addressOf(record), name -> new SingleIdRecords())
                    .add(record);
            },
            () -> {
              restoring = null;
              voided.forEach(this::forget);
              convert(singles.entrySet().iterator());
            });
  }

  public boolean isLoaded() {
    return loaded;
  }

  /**
   * Whether it is known if the message is a duplicate. If not, its address's ids are read, and
   * blocked senders are woken then.
   */
  public boolean isAtHand(Message message) {
    String id = message.header().duplicateId();
    if (id == null) return true;
    if (!loaded) return false;
    Address address = addressOf(message);
    AddressIds ids = existingIdsOf(address);
    if (ids == null || ids.isWhole() || ids.knows(Digests.of(id))) return true;
    if (ids != reading) wanted.add(ids);
    readNext();
    return false;
  }

  /** Whether a message has the id of an earlier one, or of another in this list. */
  public boolean anyIn(List<Message> messages) {
    Set<List<String>> seen = new HashSet<>();
    for (Message message : messages) {
      String id = message.header().duplicateId();
      if (id == null) continue;
      Address address = addressOf(message);
      AddressIds ids = existingIdsOf(address);
      if ((ids != null && ids.contains(Digests.of(id)))
          || (address.policy().idCacheSize() > 0 && !seen.add(List.of(address.name(), id))))
        return true;
    }
    return false;
  }

  /** Remembers an id that is at hand. False if it is a duplicate. */
  boolean add(Address address, String id, boolean durable) {
    int size = address.policy().idCacheSize();
    if (size == 0) return true;
    if (++additions % ADDITIONS_PER_SWEEP == 0) sweep();
    AddressIds ids = idsOf(address);
    var digest = Digests.of(id);
    if (ids.contains(digest)) return false;
    boolean store = durable && !address.isTemporary() && topology.rules().storesDuplicateIds();
    ids.keepLatest(size - 1);
    ids.add(digest, store);
    if (store && !ids.storeDue) {
      ids.storeDue = true;
      context.log().beforeCommit(ids::store);
    }
    charge(ids);
    return true;
  }

  /** For an address that is deleted. */
  public void forget(String address) {
    AddressIds ids = byAddress.remove(address);
    if (ids == null) return;
    ids.delete();
    charge(ids);
    // Whoever waits for them need not any more.
    if (wanted.remove(ids)) context.host().roomFreed();
  }

  /**
   * @param voided the names of which no id has outlasted the restart
   */
  private void restore(StoredRecord run, Set<String> voided) {
    String name = IdRecords.addressOf(run);
    if (restoring == null || !restoring.name.equals(name)) {
      if (isShort()) evict();
      restoring = new AddressIds(name, null, records, IdRecords.startOf(run));
      byAddress.put(name, restoring);
      voided.add(name);
    }
    if (restoring.restore(run)) voided.remove(name);
    charge(restoring);
  }

  private void convert(Iterator<Map.Entry<String, SingleIdRecords>> singles) {
    if (!singles.hasNext()) {
      loaded = true;
      sweep();
      context.host().roomFreed();
      return;
    }
    Map.Entry<String, SingleIdRecords> next = singles.next();
    AddressIds ids =
        byAddress.computeIfAbsent(next.getKey(), name -> new AddressIds(name, null, records, 0));
    next.getValue().moveTo(ids, context.log());
    singles.remove();
    charge(ids);
    budget.await(MemoryUse.COMMITS, () -> convert(singles));
  }

  /** One address at a time, in the order in which they were asked for. */
  private void readNext() {
    if (reading != null || evictionDue || wanted.isEmpty()) return;
    AddressIds ids = wanted.iterator().next();
    wanted.remove(ids);
    reading = ids;
    ids.read(
        () -> {
          reading = null;
          charge(ids);
          context.host().roomFreed();
          readNext();
        });
  }

  private void charge(AddressIds ids) {
    long more = ids.ringBytes() - ids.chargedBytes;
    if (more == 0) return;
    ids.chargedBytes += more;
    residentBytes += more;
    budget.charge(INDEXES, more);
    if (ids.chargedBytes == 0) resident.remove(ids.name);
    else resident.put(ids.name, ids);
    if (more < 0 || evictionDue || !isShort()) return;
    evictionDue = true;
    context.loop().schedule(this::evictAndReadOn, EVICTION_DELAY_MS);
  }

  private void evictAndReadOn() {
    evictionDue = false;
    evict();
    readNext();
  }

  private boolean isShort() {
    return resident.size() > 1 && residentBytes > allowedBytes();
  }

  /** The other indexes cannot leave memory, so ids leave them room. */
  private long allowedBytes() {
    long share = budget.shareBytes(INDEXES);
    long others = budget.usedBytes(INDEXES) - residentBytes;
    return Math.max(share / 4, share / 8 * 7 - others);
  }

  /** Makes room for a few more addresses, and keeps the one used last. */
  private void evict() {
    List<AddressIds> cold = new ArrayList<>();
    long excess = residentBytes - allowedBytes() / 8 * 7;
    for (AddressIds ids : resident.values()) {
      if (excess <= 0 || cold.size() == resident.size() - 1) break;
      if (ids == reading || ids == restoring) continue;
      cold.add(ids);
      excess -= ids.chargedBytes;
    }
    for (AddressIds ids : cold) {
      ids.evict();
      charge(ids);
    }
  }

  /**
   * Forgets the temporary addresses that have ended, and the stray names that were used longest
   * ago, but never the latest.
   */
  private void sweep() {
    List<AddressIds> strays = new ArrayList<>();
    for (AddressIds ids : List.copyOf(byAddress.values())) {
      if (ids.temporary != null && !ids.temporary.exists()) forget(ids.name);
      else if (!topology.hasAddress(ids.name)) strays.add(ids);
    }
    long count = strays.stream().mapToLong(AddressIds::count).sum();
    long mostNames = Math.max(ADDITIONS_PER_SWEEP, budget.shareBytes(INDEXES) / NAME_BYTES);
    for (int i = 0;
        (count > MAX_STRAY_IDS || strays.size() - i > mostNames) && i < strays.size() - 1;
        i++) {
      count -= strays.get(i).count();
      forget(strays.get(i).name);
    }
  }

  private Address addressOf(Message message) {
    return topology.target(message.header().address()).address();
  }

  private @Nullable AddressIds existingIdsOf(Address address) {
    AddressIds ids = byAddress.get(address.name());
    if (ids == null) return null;
    if (ids.temporary != (address.isTemporary() ? address : null)) {
      forget(ids.name);
      return null;
    }
    ids.keepLatest(address.policy().idCacheSize());
    return resident.getOrDefault(ids.name, ids);
  }

  private AddressIds idsOf(Address address) {
    AddressIds ids = existingIdsOf(address);
    if (ids == null) {
      ids = new AddressIds(address.name(), address.isTemporary() ? address : null, records, 0);
      byAddress.put(ids.name, ids);
    }
    return ids;
  }
}
