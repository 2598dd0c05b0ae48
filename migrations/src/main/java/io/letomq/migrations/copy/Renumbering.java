package io.letomq.migrations.copy;

import io.letomq.core.message.LargeBody;
import io.letomq.core.message.Message;
import io.letomq.core.store.Change;
import io.letomq.core.store.Placement;
import io.letomq.core.store.PreparedBranch;
import io.letomq.core.store.QueueDefinition;
import io.letomq.core.store.Slot;
import java.util.List;
import java.util.function.Consumer;

/**
 * Adds an offset to every id and position. A store never sees one twice, so contents that go into a
 * store with a past must stay clear of all that it has used.
 */
record Renumbering(long offset, Consumer<Change> sink) implements ContentsSink {
  @Override
  public void raiseMark(Change.RaiseMark change) {
    sink.accept(new Change.RaiseMark(Math.addExact(change.mark(), offset)));
  }

  @Override
  public void putAddress(Change.PutAddress change) {
    sink.accept(change);
  }

  @Override
  public void putQueue(Change.PutQueue change) {
    QueueDefinition old = change.queue();
    sink.accept(
        new Change.PutQueue(
            new QueueDefinition(
                old.id() + offset,
                old.name(),
                old.address(),
                old.routingType(),
                old.filter(),
                old.origin(),
                old.user(),
                old.settings())));
  }

  @Override
  public void enqueue(Change.Enqueue change) {
    List<Placement> placements =
        change.placements().stream()
            .map(old -> new Placement(shifted(old.slot()), old.deliveryCount(), old.spilled()))
            .toList();
    sink.accept(new Change.Enqueue(shifted(change.message()), placements));
  }

  @Override
  public void putChunk(Change.PutChunk change) {
    sink.accept(new Change.PutChunk(change.largeBodyId() + offset, change.index(), change.bytes()));
  }

  @Override
  public void putRecord(Change.PutRecord change) {
    sink.accept(change);
  }

  @Override
  public void prepare(Change.Prepare change) {
    PreparedBranch old = change.branch();
    sink.accept(
        new Change.Prepare(
            new PreparedBranch(
                old.id(),
                old.preparedAtMs(),
                old.sends().stream().map(this::shifted).toList(),
                old.acks().stream().map(this::shifted).toList())));
  }

  private Slot shifted(Slot slot) {
    return new Slot(slot.queueId() + offset, slot.lane(), slot.dueMs(), slot.position() + offset);
  }

  private Message shifted(Message message) {
    LargeBody body = message.largeBody();
    // The send of a prepared branch may have no id yet.
    long id = message.id() == 0 ? 0 : message.id() + offset;
    return new Message(
        id,
        message.enqueuedAtMs(),
        message.format(),
        message.header(),
        message.bytes(),
        body == null ? null : new LargeBody(body.id() + offset, body.size()));
  }
}
