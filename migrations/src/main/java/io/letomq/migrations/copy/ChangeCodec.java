package io.letomq.migrations.copy;

import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import io.letomq.core.message.MessageFormats;
import io.letomq.core.message.RoutingType;
import io.letomq.core.store.AddressDefinition;
import io.letomq.core.store.Change;
import io.letomq.core.store.Origin;
import io.letomq.core.store.Placement;
import io.letomq.core.store.StoredForms;
import io.letomq.core.store.StoredRecord;
import java.util.Set;

/** The additions as bytes, for archives and digests. Archives depend on every byte. */
final class ChangeCodec {
  private static final int MARK = 1,
      ADDRESS = 2,
      QUEUE = 3,
      MESSAGE = 4,
      CHUNK = 5,
      RECORD = 6,
      BRANCH = 7;
  private static final int SMALL_BYTES = 256;

  private ChangeCodec() {}

  static byte[] encode(Change change) {
    BinaryWriter out = new BinaryWriter(weight(change));
    new Encoder(out).accept(change);
    return out.toByteArray();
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
  static Change decode(byte[] bytes, MessageFormats formats) {
    BinaryReader in = new BinaryReader(bytes);
    return switch ((int) in.number()) {
      case MARK -> new Change.RaiseMark(in.number());
      case ADDRESS ->
          new Change.PutAddress(
              new AddressDefinition(
                  in.text(),
                  Set.copyOf(in.listOf(() -> RoutingType.valueOf(in.text()))),
                  Origin.valueOf(in.text())));
      case QUEUE -> new Change.PutQueue(StoredForms.readQueue(in));
      case MESSAGE ->
          new Change.Enqueue(
              in.message(formats),
              in.listOf(() -> new Placement(StoredForms.readSlot(in), (int) in.number(), false)));
      case CHUNK -> new Change.PutChunk(in.number(), (int) in.number(), in.bytes());
      case RECORD -> new Change.PutRecord(new StoredRecord(in.text(), in.text(), in.bytes()));
      case BRANCH -> new Change.Prepare(StoredForms.readBranch(in, formats));
      default -> throw new IllegalArgumentException("an item is of an unknown kind");
    };
  }

  private record Encoder(BinaryWriter out) implements ContentsSink {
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
      out.number(MESSAGE).message(change.message()).number(change.placements().size());
      for (Placement placement : change.placements()) {
        StoredForms.write(out, placement.slot()).number(placement.deliveryCount());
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
  }
}
