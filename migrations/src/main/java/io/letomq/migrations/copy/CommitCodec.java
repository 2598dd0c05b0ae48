package io.letomq.migrations.copy;

import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import io.letomq.core.message.MessageFormats;
import io.letomq.core.store.BranchId;
import io.letomq.core.store.Change;
import io.letomq.core.store.Placement;
import io.letomq.core.store.StoredForms;
import java.util.ArrayList;
import java.util.List;

/**
 * Any commit as bytes, which never outlive the process. It adds to {@link ChangeCodec} what no
 * archive holds: removals, and whether an entry is spilled.
 */
final class CommitCodec implements Change.Target {
  private enum Kind {
    ADDITION,
    ENQUEUE,
    DELETE_ADDRESS,
    DELETE_QUEUE,
    REMOVE,
    SET_DELIVERY_COUNT,
    DROP_CHUNKS,
    DELETE_RECORD,
    RESOLVE
  }

  private static final List<Kind> KINDS = List.of(Kind.values());

  private final BinaryWriter out;

  private CommitCodec(BinaryWriter out) {
    this.out = out;
  }

  static byte[] encode(List<Change> changes, int expectedBytes) {
    CommitCodec codec = new CommitCodec(new BinaryWriter(expectedBytes).number(changes.size()));
    for (Change change : changes) change.applyTo(codec);
    return codec.out.toByteArray();
  }

  static List<Change> decode(byte[] bytes, MessageFormats formats) {
    BinaryReader in = new BinaryReader(bytes);
    List<Change> changes = new ArrayList<>();
    for (int left = in.length(); left > 0; left--) changes.add(read(in, formats));
    return changes;
  }

  private static Change read(BinaryReader in, MessageFormats formats) {
    return switch (KINDS.get((int) in.number())) {
      case ADDITION -> ChangeCodec.decode(in.bytes(), formats);
      case ENQUEUE -> new Change.Enqueue(in.message(formats), placements(in));
      case DELETE_ADDRESS -> new Change.DeleteAddress(in.text());
      case DELETE_QUEUE -> new Change.DeleteQueue(in.number());
      case REMOVE -> new Change.Remove(StoredForms.readSlot(in));
      case SET_DELIVERY_COUNT ->
          new Change.SetDeliveryCount(StoredForms.readSlot(in), (int) in.number());
      case DROP_CHUNKS -> new Change.DropChunks(in.number());
      case DELETE_RECORD -> new Change.DeleteRecord(in.text(), in.text());
      case RESOLVE -> new Change.Resolve(BranchId.parse(in.text()));
    };
  }

  private static List<Placement> placements(BinaryReader in) {
    return in.listOf(() -> new Placement(StoredForms.readSlot(in), (int) in.number(), in.flag()));
  }

  @Override
  public void enqueue(Change.Enqueue change) {
    begin(Kind.ENQUEUE).message(change.message()).number(change.placements().size());
    for (Placement placement : change.placements())
      StoredForms.write(out, placement.slot())
          .number(placement.deliveryCount())
          .flag(placement.spilled());
  }

  @Override
  public void deleteAddress(Change.DeleteAddress change) {
    begin(Kind.DELETE_ADDRESS).text(change.name());
  }

  @Override
  public void deleteQueue(Change.DeleteQueue change) {
    begin(Kind.DELETE_QUEUE).number(change.queueId());
  }

  @Override
  public void remove(Change.Remove change) {
    StoredForms.write(begin(Kind.REMOVE), change.slot());
  }

  @Override
  public void setDeliveryCount(Change.SetDeliveryCount change) {
    StoredForms.write(begin(Kind.SET_DELIVERY_COUNT), change.slot()).number(change.deliveryCount());
  }

  @Override
  public void dropChunks(Change.DropChunks change) {
    begin(Kind.DROP_CHUNKS).number(change.largeBodyId());
  }

  @Override
  public void deleteRecord(Change.DeleteRecord change) {
    begin(Kind.DELETE_RECORD).text(change.space()).text(change.key());
  }

  @Override
  public void resolve(Change.Resolve change) {
    begin(Kind.RESOLVE).text(change.id().toString());
  }

  @Override
  public void raiseMark(Change.RaiseMark change) {
    addition(change);
  }

  @Override
  public void putAddress(Change.PutAddress change) {
    addition(change);
  }

  @Override
  public void putQueue(Change.PutQueue change) {
    addition(change);
  }

  @Override
  public void putChunk(Change.PutChunk change) {
    addition(change);
  }

  @Override
  public void putRecord(Change.PutRecord change) {
    addition(change);
  }

  @Override
  public void prepare(Change.Prepare change) {
    addition(change);
  }

  private void addition(Change change) {
    begin(Kind.ADDITION).bytes(ChangeCodec.encode(change));
  }

  private BinaryWriter begin(Kind kind) {
    return out.number(KINDS.indexOf(kind));
  }
}
