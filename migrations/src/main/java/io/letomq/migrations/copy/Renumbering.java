package io.letomq.migrations.copy;

import io.letomq.core.message.LargeBody;
import io.letomq.core.message.Message;
import io.letomq.core.store.Change;
import io.letomq.core.store.Placement;
import io.letomq.core.store.PreparedBranch;
import io.letomq.core.store.QueueDefinition;
import io.letomq.core.store.Slot;
import java.util.function.Consumer;

/**
 * Adds an offset to every id and position. A store never sees one twice, so contents that go into a
 * store with a past must stay clear of all that it has used.
 */
record Renumbering(long offset, Consumer<Change> sink) implements Consumer<Change> {
  @Override
  public void accept(Change change) {
    sink.accept(shifted(change));
  }

  private Change shifted(Change change) {
    if (change instanceof Change.RaiseMark raise)
      return new Change.RaiseMark(Math.addExact(raise.mark(), offset));
    if (change instanceof Change.PutQueue put) return new Change.PutQueue(shifted(put.queue()));
    if (change instanceof Change.Enqueue old)
      return new Change.Enqueue(
          shifted(old.message()), old.placements().stream().map(this::shifted).toList());
    if (change instanceof Change.PutChunk old)
      return new Change.PutChunk(old.largeBodyId() + offset, old.index(), old.bytes());
    if (change instanceof Change.Prepare old) return new Change.Prepare(shifted(old.branch()));
    if (change instanceof Change.PutAddress || change instanceof Change.PutRecord) return change;
    throw new IllegalArgumentException(change + " cannot be part of a store's contents");
  }

  private QueueDefinition shifted(QueueDefinition old) {
    return new QueueDefinition(
        old.id() + offset,
        old.name(),
        old.address(),
        old.routingType(),
        old.filter(),
        old.origin(),
        old.user(),
        old.settings());
  }

  private Placement shifted(Placement old) {
    return new Placement(shifted(old.slot()), old.deliveryCount(), old.spilled());
  }

  private PreparedBranch shifted(PreparedBranch old) {
    return new PreparedBranch(
        old.id(),
        old.preparedAtMs(),
        old.sends().stream().map(this::shifted).toList(),
        old.acks().stream().map(this::shifted).toList(),
        old.owner());
  }

  private Slot shifted(Slot slot) {
    return new Slot(slot.queueId() + offset, slot.lane(), slot.dueMs(), slot.position() + offset);
  }

  private Message shifted(Message message) {
    LargeBody body = message.largeBody();
    // The send of a prepared branch may have no id yet.
    long id = message.id() == 0 ? 0 : message.id() + offset;
    return message
        .withIdentity(id, message.enqueuedAtMs())
        .withContent(
            message.bytes(), body == null ? null : new LargeBody(body.id() + offset, body.size()));
  }
}
