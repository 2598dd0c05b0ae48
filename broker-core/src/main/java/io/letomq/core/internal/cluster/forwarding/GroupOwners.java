package io.letomq.core.internal.cluster.forwarding;

import io.letomq.core.internal.cluster.state.ClusterState;
import io.letomq.core.internal.cluster.state.Peer;
import io.letomq.core.internal.cluster.state.PeerTable;
import io.letomq.core.internal.cluster.state.SharedQueue;
import io.letomq.core.internal.commit.CommitBatcher;
import io.letomq.core.internal.commit.Digests;
import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import io.letomq.core.message.Header;
import io.letomq.core.selector.MessageFields;
import io.letomq.core.store.Change;
import io.letomq.core.store.RecordSpaces;
import io.letomq.core.store.Recovered;
import it.unimi.dsi.fastutil.HashCommon;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each message group on one member, whose queue keeps it on one consumer. Members cannot
 * vote, so each group has an arbiter, which all of them work out alike. Its messages go there
 * first, and the arbiter alone says, and stores, who has it. It tells the others, so that one of
 * them can stand in while it is down and leave the group where it is.
 */
public final class GroupOwners {
  private static final String SPACE = RecordSpaces.CLUSTER_GROUPS;

  /** Past this many, the group that has been quiet longest may get another owner. */
  private static final int MAX_REMEMBERED = 100_000;

  private final CommitBatcher log;
  private final PeerTable peerTable;
  private final UUID self;
  private final Map<UUID, UUID> owners = new LinkedHashMap<>(16, 0.75f, true);

  /** What other arbiters have decided. It is not stored. */
  private final Map<UUID, UUID> heard = new LinkedHashMap<>();

  private final boolean redistributes;
  private final Runnable firstUntold;
  private Map<UUID, UUID> untold = new LinkedHashMap<>();

  /**
   * @param firstUntold runs when {@link #takeUntold} begins to have something
   */
  public GroupOwners(CommitBatcher log, ClusterState state, Runnable firstUntold) {
    this.log = log;
    this.peerTable = state.peerTable();
    this.self = state.self();
    this.redistributes = state.mode().redistributes();
    this.firstUntold = firstUntold;
  }

  public CompletableFuture<Boolean> load(Recovered recovered) {
    return log.readSpace(
        recovered,
        SPACE,
        record -> owners.put(UUID.fromString(record.key()), new BinaryReader(record.value()).id()));
  }

  /** Names the message's group within this queue, if it has one. */
  static @Nullable UUID groupOf(SharedQueue queue, Header header) {
    String id = header.groupId();
    int buckets = queue.binding.groupBuckets();
    if (id == null || buckets == 0) return null;
    return Digests.of(
        queue.binding.key()
            + "/"
            + (buckets > 0 ? String.valueOf(Math.floorMod(id.hashCode(), buckets)) : id));
  }

  UUID arbiter(UUID group) {
    UUID best = self;
    for (Peer peer : peerTable.all()) {
      if (peer.inRange && !peer.down && rank(group, peer.id) > rank(group, best)) best = peer.id;
    }
    return best;
  }

  /**
   * As the arbiter: the member that has the group. It keeps it while it is up and has a consumer.
   *
   * @param proposal who is to have it if no member is known to have a consumer
   */
  UUID owner(SharedQueue queue, UUID group, MessageFields message, @Nullable UUID proposal) {
    UUID stored = owners.get(group);
    UUID old = stored == null ? heard.get(group) : stored;
    UUID owner =
        old != null && mayHaveConsumer(queue, old, message)
            ? old
            : choose(queue, group, message, old, proposal);
    if (message.message().header().groupSequence() == -1 && queue.binding.groupBuckets() < 0)
      forget(group);
    // A place to wait is no decision, and must not replace one that was made beyond a partition.
    else if (!owner.equals(stored)
        && (owner.equals(proposal) || mayHaveConsumer(queue, owner, message))) {
      remember(group, owner);
      if (!owner.equals(old)) tell(group, owner);
    }
    return owner;
  }

  /** Another member has decided on a group, or hands it over. */
  public void heard(UUID group, UUID owner) {
    if (arbiter(group).equals(self)) {
      remember(group, owner);
      return;
    }
    forget(group);
    heard.put(group, owner);
    if (heard.size() > MAX_REMEMBERED) heard.remove(heard.keySet().iterator().next());
  }

  /** Passes on the groups whose arbiter has come back, or has joined. */
  public void handOver() {
    Map.copyOf(owners)
        .forEach(
            (group, owner) -> {
              Peer arbiter = peerTable.get(arbiter(group));
              if (arbiter == null || !arbiter.reachable) return;
              heard(group, owner);
              tell(group, owner);
            });
  }

  /** The owners that the other members have yet to hear of. */
  public Map<UUID, UUID> takeUntold() {
    Map<UUID, UUID> taken = untold;
    untold = new LinkedHashMap<>();
    return taken;
  }

  private void tell(UUID group, UUID owner) {
    if (untold.isEmpty()) firstUntold.run();
    untold.put(group, owner);
  }

  private boolean mayHaveConsumer(SharedQueue queue, UUID member, MessageFields message) {
    if (member.equals(self)) return queue.localDemand().wants(message);
    SharedQueue.Twin twin = queue.twinOn(member);
    return twin != null
        && !twin.peer().down
        && (!twin.peer().isHeard() || twin.demand().wants(message));
  }

  private UUID choose(
      SharedQueue queue,
      UUID group,
      MessageFields message,
      @Nullable UUID old,
      @Nullable UUID proposal) {
    List<UUID> wanting = new ArrayList<>();
    if (queue.localDemand().wants(message)) wanting.add(self);
    for (SharedQueue.Twin twin : queue.twins) {
      if (twin.wants(message)) wanting.add(twin.peer().id);
    }
    // By rank, so that another arbiter would most often choose the same.
    if (!wanting.isEmpty())
      return Collections.max(
          wanting,
          Comparator.comparingLong(member -> rank(~group.getMostSignificantBits(), member)));
    if (proposal != null) return proposal;
    SharedQueue.Twin last = old == null ? null : queue.twinOn(old);
    if (last != null && !(last.peer().down && redistributes)) return last.peer().id;
    return queue.local != null ? self : LoadBalancer.anyTwin(queue, message).id;
  }

  private void remember(UUID group, UUID owner) {
    heard.remove(group);
    owners.put(group, owner);
    log.addLazily(
        new Change.PutRecord(
            SPACE, group.toString(), new BinaryWriter(20).id(owner).toByteArray()));
    if (owners.size() > MAX_REMEMBERED) forget(owners.keySet().iterator().next());
  }

  private void forget(UUID group) {
    heard.remove(group);
    if (owners.remove(group) != null)
      log.addLazily(new Change.DeleteRecord(SPACE, group.toString()));
  }

  private static long rank(UUID group, UUID member) {
    return rank(group.getMostSignificantBits(), member);
  }

  /** Rendezvous hashing: a member that joins or leaves changes only its own share. */
  private static long rank(long seed, UUID member) {
    return HashCommon.murmurHash3(
        HashCommon.murmurHash3(seed ^ member.getMostSignificantBits())
            ^ member.getLeastSignificantBits());
  }
}
