package io.letomq.core.internal.routing;

import io.letomq.core.internal.commit.Digests;
import io.letomq.core.internal.queue.QueueContext;
import io.letomq.core.internal.topology.Address;
import io.letomq.core.internal.topology.Topology;
import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import io.letomq.core.message.Message;
import io.letomq.core.store.Change;
import io.letomq.core.store.RecordSpaces;
import io.letomq.core.store.Recovered;
import io.letomq.core.store.StoredRecord;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** The latest duplicate ids of each address. An id is stored in the commit of its message. */
public final class DuplicateIds {
  private static final String SPACE = RecordSpaces.DUPLICATE_IDS;
  private static final int UUID_LENGTH = 36;

  /** Ids kept, together, for names that are no address, such as topics without a subscription. */
  private static final int MAX_STRAY_IDS = 100_000;

  private static final int ADDITIONS_PER_SWEEP = 10_000;

  private record Loaded(long order, String address, UUID digest) {}

  private final QueueContext context;

  private final Topology topology;

  /**
   * The address used longest ago and its oldest id come first. The value says whether the store has
   * it.
   */
  private final Map<String, LinkedHashMap<UUID, Boolean>> byAddress =
      new LinkedHashMap<>(16, 0.75f, true);

  private boolean loaded;
  private long additions;

  public DuplicateIds(QueueContext context, Topology topology) {
    this.context = context;
    this.topology = topology;
  }

  /** In the background, so that only senders with duplicate ids wait for it. */
  public void load(Recovered recovered) {
    loaded = !recovered.recordSpaces().contains(SPACE);
    if (loaded) return;
    List<Loaded> ids = new ArrayList<>();
    Map<String, String> sharedNames = new HashMap<>();
    context
        .log()
        .forEachRecord(
            SPACE,
            record -> {
              String address =
                  sharedNames.computeIfAbsent(record.key().substring(UUID_LENGTH), name -> name);
              ids.add(
                  new Loaded(
                      new BinaryReader(record.value()).number(),
                      address,
                      UUID.fromString(record.key().substring(0, UUID_LENGTH))));
            },
            () -> {
              ids.sort(Comparator.comparingLong(Loaded::order));
              ids.forEach(id -> idsOf(id.address()).put(id.digest(), true));
              loaded = true;
              sweep();
              context.host().roomFreed();
            });
  }

  public boolean isLoaded() {
    return loaded;
  }

  /** Whether a message has the id of an earlier one, or of another in this list. */
  public boolean anyIn(List<Message> messages) {
    Set<List<String>> seen = new HashSet<>();
    for (Message message : messages) {
      String id = message.header().duplicateId();
      if (id == null) continue;
      Address address = topology.target(message.header().address()).address();
      if (contains(address, id)
          || (address.policy().idCacheSize() > 0 && !seen.add(List.of(address.name(), id))))
        return true;
    }
    return false;
  }

  boolean contains(Address address, String id) {
    Map<UUID, Boolean> ids =
        address.isTemporary() ? address.temporaryIds() : byAddress.get(address.name());
    return ids != null && address.policy().idCacheSize() > 0 && ids.containsKey(Digests.of(id));
  }

  void add(Address address, String id, boolean durable) {
    if (address.policy().idCacheSize() == 0) return;
    if (++additions % ADDITIONS_PER_SWEEP == 0) sweep();
    Map<UUID, Boolean> ids = idsOf(address);
    boolean store = durable && !address.isTemporary() && topology.rules().storesDuplicateIds();
    UUID digest = Digests.of(id);
    ids.put(digest, store);
    if (store)
      context
          .log()
          .add(
              new Change.PutRecord(
                  new StoredRecord(
                      SPACE,
                      digest + address.name(),
                      new BinaryWriter(10).number(context.ids().next()).toByteArray())));
    for (Iterator<Map.Entry<UUID, Boolean>> oldest = ids.entrySet().iterator();
        ids.size() > address.policy().idCacheSize();
        oldest.remove()) {
      Map.Entry<UUID, Boolean> entry = oldest.next();
      if (entry.getValue())
        context.log().addLazily(new Change.DeleteRecord(SPACE, entry.getKey() + address.name()));
    }
  }

  /** For an address that is deleted. */
  public void forget(String address) {
    Map<UUID, Boolean> ids = byAddress.remove(address);
    if (ids != null)
      ids.keySet()
          .forEach(
              digest -> context.log().addLazily(new Change.DeleteRecord(SPACE, digest + address)));
  }

  /** Forgets the stray names that were used longest ago, but never the latest. */
  private void sweep() {
    List<Map.Entry<String, Integer>> strays = new ArrayList<>();
    byAddress.forEach(
        (name, ids) -> {
          if (!topology.hasAddress(name)) strays.add(Map.entry(name, ids.size()));
        });
    long count = strays.stream().mapToLong(Map.Entry::getValue).sum();
    for (int i = 0; count > MAX_STRAY_IDS && i < strays.size() - 1; i++) {
      count -= strays.get(i).getValue();
      forget(strays.get(i).getKey());
    }
  }

  private Map<UUID, Boolean> idsOf(Address address) {
    return address.isTemporary() ? address.temporaryIds() : idsOf(address.name());
  }

  private Map<UUID, Boolean> idsOf(String address) {
    return byAddress.computeIfAbsent(address, name -> new LinkedHashMap<>());
  }
}
