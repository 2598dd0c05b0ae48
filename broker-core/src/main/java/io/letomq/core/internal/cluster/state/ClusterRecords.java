package io.letomq.core.internal.cluster.state;

import io.letomq.core.internal.cluster.format.Binding;
import io.letomq.core.internal.cluster.format.Demand;
import io.letomq.core.internal.cluster.format.MemberInfo;
import io.letomq.core.internal.cluster.format.MemberUpdate;
import io.letomq.core.internal.commit.CommitBatcher;
import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import io.letomq.core.store.Change;
import io.letomq.core.store.RecordSpaces;
import io.letomq.core.store.Recovered;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * Keeps the other members and their queues in the store, so that a member that restarts while cut
 * off still keeps messages for them.
 */
public final class ClusterRecords {
  private static final String MEMBERS = RecordSpaces.CLUSTER_MEMBERS;
  private static final String QUEUES = RecordSpaces.CLUSTER_QUEUES;
  private static final String SELF = RecordSpaces.CLUSTER_SELF;
  private static final String EPOCH_KEY = "life";

  private final CommitBatcher log;
  private long lastEpoch;

  public ClusterRecords(CommitBatcher log) {
    this.log = log;
  }

  public CompletableFuture<Void> load(Recovered recovered, Function<UUID, Peer> peers) {
    return CompletableFuture.allOf(
        log.readSpace(
            recovered, SELF, record -> lastEpoch = new BinaryReader(record.value()).number()),
        log.readSpace(
            recovered,
            MEMBERS,
            record -> {
              Peer peer = peers.apply(UUID.fromString(record.key()));
              BinaryReader in = new BinaryReader(record.value());
              peer.neighbour = in.flag();
              peer.info = MemberInfo.read(in);
            }),
        log.readSpace(
            recovered,
            QUEUES,
            record -> {
              BinaryReader in = new BinaryReader(record.value());
              Peer peer = peers.apply(in.id());
              Binding binding = Binding.read(in);
              peer.queues.put(binding.key(), new MemberUpdate.QueueState(binding, Demand.NONE));
            }));
  }

  /** Higher than every earlier one, if the clock was set back or else the store was restored. */
  public long beginEpoch(long nowMs) {
    lastEpoch = Math.max(lastEpoch + 1, nowMs);
    put(SELF, EPOCH_KEY, new BinaryWriter(10).number(lastEpoch));
    return lastEpoch;
  }

  public void put(Peer peer) {
    put(MEMBERS, peer.id.toString(), peer.info.writeTo(new BinaryWriter(128).flag(peer.neighbour)));
  }

  public void put(Peer peer, Binding binding) {
    put(QUEUES, keyOf(peer, binding.key()), binding.writeTo(new BinaryWriter(128).id(peer.id)));
  }

  public void remove(Peer peer, long key) {
    log.addLazily(new Change.DeleteRecord(QUEUES, keyOf(peer, key)));
  }

  public void remove(Peer peer) {
    log.addLazily(new Change.DeleteRecord(MEMBERS, peer.id.toString()));
  }

  private void put(String space, String key, BinaryWriter value) {
    log.addLazily(new Change.PutRecord(space, key, value.toByteArray()));
  }

  private static String keyOf(Peer peer, long key) {
    return peer.id + "/" + Long.toHexString(key);
  }
}
