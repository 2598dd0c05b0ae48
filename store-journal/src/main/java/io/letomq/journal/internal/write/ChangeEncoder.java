package io.letomq.journal.internal.write;

import io.letomq.core.message.LargeBody;
import io.letomq.core.message.Message;
import io.letomq.core.store.Change;
import io.letomq.core.store.PreparedBranch;
import io.letomq.journal.internal.index.DefinitionCodec;
import io.letomq.journal.internal.index.Frame;
import io.letomq.journal.internal.index.IndexUpdate;
import java.util.ArrayList;
import java.util.List;

/** Turns a commit's changes into frames. */
public final class ChangeEncoder implements Change.Target {
  private final List<Frame> frames;

  private ChangeEncoder(int expectedCount) {
    frames = new ArrayList<>(expectedCount);
  }

  public static List<Frame> encode(List<Change> changes) {
    var encoder = new ChangeEncoder(changes.size());
    for (Change change : changes) change.applyTo(encoder);
    return encoder.frames;
  }

  @Override
  public void raiseMark(Change.RaiseMark change) {
    put(DefinitionCodec.MARK, "", DefinitionCodec.encodeMark(change.mark()));
  }

  @Override
  public void putAddress(Change.PutAddress change) {
    put(
        DefinitionCodec.ADDRESSES,
        change.address().name(),
        DefinitionCodec.encode(change.address()));
  }

  @Override
  public void deleteAddress(Change.DeleteAddress change) {
    add(new IndexUpdate.Deleted(DefinitionCodec.ADDRESSES, change.name()));
  }

  @Override
  public void putQueue(Change.PutQueue change) {
    put(
        DefinitionCodec.QUEUES,
        DefinitionCodec.queueKey(change.queue().id()),
        DefinitionCodec.encode(change.queue()));
  }

  @Override
  public void deleteQueue(Change.DeleteQueue change) {
    add(new IndexUpdate.QueueDropped(change.queueId()));
    add(
        new IndexUpdate.Deleted(
            DefinitionCodec.QUEUES, DefinitionCodec.queueKey(change.queueId())));
  }

  @Override
  public void enqueue(Change.Enqueue change) {
    frames.add(
        Frame.of(IndexUpdate.Enqueued.of(change.message(), change.placements()), change.message()));
  }

  @Override
  public void remove(Change.Remove change) {
    add(new IndexUpdate.Removed(change.slot()));
  }

  @Override
  public void setDeliveryCount(Change.SetDeliveryCount change) {
    add(new IndexUpdate.Counted(change.slot(), change.deliveryCount()));
  }

  @Override
  public void putChunk(Change.PutChunk change) {
    frames.add(
        Frame.of(new IndexUpdate.Chunk(change.largeBodyId(), change.index()), change.bytes()));
  }

  @Override
  public void dropChunks(Change.DropChunks change) {
    add(new IndexUpdate.ChunksDropped(change.largeBodyId()));
  }

  @Override
  public void putRecord(Change.PutRecord change) {
    put(change.record().space(), change.record().key(), change.record().value());
  }

  @Override
  public void deleteRecord(Change.DeleteRecord change) {
    add(new IndexUpdate.Deleted(change.space(), change.key()));
  }

  @Override
  public void prepare(Change.Prepare change) {
    PreparedBranch branch = change.branch();
    List<Long> largeBodyIds = new ArrayList<>();
    for (Message send : branch.sends()) {
      LargeBody large = send.largeBody();
      if (large != null) largeBodyIds.add(large.id());
    }
    frames.add(
        Frame.of(
            new IndexUpdate.Put(DefinitionCodec.BRANCHES, branch.id().toString(), largeBodyIds),
            DefinitionCodec.encode(branch)));
  }

  @Override
  public void resolve(Change.Resolve change) {
    add(new IndexUpdate.Deleted(DefinitionCodec.BRANCHES, change.id().toString()));
  }

  private void put(String space, String key, byte[] value) {
    frames.add(Frame.of(new IndexUpdate.Put(space, key, List.of()), value));
  }

  private void add(IndexUpdate update) {
    frames.add(Frame.of(update));
  }
}
