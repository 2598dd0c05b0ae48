package io.letomq.migrations.copy;

import static io.letomq.core.store.StoredForms.readSlot;

import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import io.letomq.core.message.MessageFormats;
import io.letomq.core.message.RoutingType;
import io.letomq.core.store.AddressDefinition;
import io.letomq.core.store.BranchId;
import io.letomq.core.store.Change;
import io.letomq.core.store.Origin;
import io.letomq.core.store.Placement;
import io.letomq.core.store.StoredForms;
import io.letomq.core.store.StoredRecord;
import java.util.List;
import java.util.Set;

/**
 * Changes as bytes. Archives depend on every byte of the additions. The other kinds serve only the
 * backlog of a move, which never outlives its process.
 */
record ChangeCodec(BinaryWriter out) implements Change.Target {
  private static final int MARK = 1,
      ADDRESS = 2,
      QUEUE = 3,
      MESSAGE = 4,
      CHUNK = 5,
      RECORD = 6,
      BRANCH = 7;
  private static final int SPILLED_MESSAGE = 8,
      DELETE_ADDRESS = 9,
      DELETE_QUEUE = 10,
      REMOVE = 11,
      DELIVERY_COUNT = 12,
      DROP_CHUNKS = 13,
      DELETE_RECORD = 14,
      RESOLVE = 15;
  private static final int SMALL_BYTES = 256;

  static byte[] encode(Change change) {
    BinaryWriter out = new BinaryWriter(weight(change));
    change.applyTo(new ChangeCodec(out));
    return out.toByteArray();
  }

  static byte[] encodeCommit(List<Change> changes, int expectedBytes) {
    ChangeCodec codec = new ChangeCodec(new BinaryWriter(expectedBytes));
    return codec.out.listOf(changes, change -> change.applyTo(codec)).toByteArray();
  }

  /** Roughly its encoded length. */
  static int weight(Change change) {
    if (change instanceof Change.Enqueue enqueue) {
      return SMALL_BYTES * enqueue.placements().size() + enqueue.message().bytes().length;
    }
    if (change instanceof Change.PutChunk chunk) return SMALL_BYTES + chunk.bytes().length;
    if (change instanceof Change.PutRecord put) return SMALL_BYTES + put.record().value().length;
    if (change instanceof Change.Prepare prepare) {
      return SMALL_BYTES
          + prepare.branch().sends().stream()
              .mapToInt(send -> SMALL_BYTES + send.bytes().length)
              .sum();
    }
    return SMALL_BYTES;
  }

  /**
   * @throws MalformedMessageException or {@link IllegalArgumentException} if these are other bytes
   */
  static Change decodeAddition(byte[] bytes, MessageFormats formats) {
    BinaryReader in = new BinaryReader(bytes);
    return readAddition((int) in.number(), in, formats);
  }

  static List<Change> decodeCommit(byte[] bytes, MessageFormats formats) {
    BinaryReader in = new BinaryReader(bytes);
    return in.listOf(() -> read((int) in.number(), in, formats));
  }

  private static Change read(int kind, BinaryReader in, MessageFormats formats) {
    return switch (kind) {
      case SPILLED_MESSAGE -> new Change.Enqueue(in.message(formats), placements(in, true));
      case DELETE_ADDRESS -> new Change.DeleteAddress(in.text());
      case DELETE_QUEUE -> new Change.DeleteQueue(in.number());
      case REMOVE -> new Change.Remove(readSlot(in));
      case DELIVERY_COUNT -> new Change.SetDeliveryCount(readSlot(in), (int) in.number());
      case DROP_CHUNKS -> new Change.DropChunks(in.number());
      case DELETE_RECORD -> new Change.DeleteRecord(in.text(), in.text());
      case RESOLVE -> new Change.Resolve(BranchId.parse(in.text()));
      default -> readAddition(kind, in, formats);
    };
  }

  private static List<Placement> placements(BinaryReader in, boolean spills) {
    return in.listOf(() -> new Placement(readSlot(in), (int) in.number(), spills && in.flag()));
  }

  private static Change readAddition(int kind, BinaryReader in, MessageFormats formats) {
    return switch (kind) {
      case MARK -> new Change.RaiseMark(in.number());
      case ADDRESS ->
          new Change.PutAddress(
              new AddressDefinition(
                  in.text(),
                  Set.copyOf(in.listOf(() -> RoutingType.valueOf(in.text()))),
                  Origin.valueOf(in.text())));
      case QUEUE -> new Change.PutQueue(StoredForms.readQueue(in));
      case MESSAGE -> new Change.Enqueue(in.message(formats), placements(in, false));
      case CHUNK -> new Change.PutChunk(in.number(), (int) in.number(), in.bytes());
      case RECORD -> new Change.PutRecord(in.text(), in.text(), in.bytes());
      case BRANCH -> new Change.Prepare(StoredForms.readBranch(in, formats));
      default -> throw new IllegalArgumentException("an item is of an unknown kind");
    };
  }

  @Override
  public void raiseMark(Change.RaiseMark change) {
    out.number(MARK).number(change.mark());
  }

  @Override
  public void putAddress(Change.PutAddress change) {
    AddressDefinition address = change.address();
    out.number(ADDRESS).text(address.name()).number(address.routingTypes().size());
    address.routingTypes().stream().sorted().forEach(type -> out.text(type.name()));
    out.text(address.origin().name());
  }

  @Override
  public void putQueue(Change.PutQueue change) {
    StoredForms.write(out.number(QUEUE), change.queue());
  }

  @Override
  public void enqueue(Change.Enqueue change) {
    boolean spills = change.placements().stream().anyMatch(Placement::spilled);
    out.number(spills ? SPILLED_MESSAGE : MESSAGE).message(change.message());
    out.number(change.placements().size());
    for (Placement placement : change.placements()) {
      StoredForms.write(out, placement.slot()).number(placement.deliveryCount());
      if (spills) out.flag(placement.spilled());
    }
  }

  @Override
  public void putChunk(Change.PutChunk change) {
    out.number(CHUNK).number(change.largeBodyId()).number(change.index()).bytes(change.bytes());
  }

  @Override
  public void putRecord(Change.PutRecord change) {
    StoredRecord record = change.record();
    out.number(RECORD).text(record.space()).text(record.key()).bytes(record.value());
  }

  @Override
  public void prepare(Change.Prepare change) {
    StoredForms.write(out.number(BRANCH), change.branch());
  }

  @Override
  public void deleteAddress(Change.DeleteAddress change) {
    out.number(DELETE_ADDRESS).text(change.name());
  }

  @Override
  public void deleteQueue(Change.DeleteQueue change) {
    out.number(DELETE_QUEUE).number(change.queueId());
  }

  @Override
  public void remove(Change.Remove change) {
    StoredForms.write(out.number(REMOVE), change.slot());
  }

  @Override
  public void setDeliveryCount(Change.SetDeliveryCount change) {
    StoredForms.write(out.number(DELIVERY_COUNT), change.slot()).number(change.deliveryCount());
  }

  @Override
  public void dropChunks(Change.DropChunks change) {
    out.number(DROP_CHUNKS).number(change.largeBodyId());
  }

  @Override
  public void deleteRecord(Change.DeleteRecord change) {
    out.number(DELETE_RECORD).text(change.space()).text(change.key());
  }

  @Override
  public void resolve(Change.Resolve change) {
    out.number(RESOLVE).text(change.id().toString());
  }
}
