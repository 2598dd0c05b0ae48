package io.letomq.migrations.copy;

import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import io.letomq.core.message.MessageFormats;
import io.letomq.core.message.RoutingType;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.AddressDefinition;
import io.letomq.core.store.BranchId;
import io.letomq.core.store.Change;
import io.letomq.core.store.Origin;
import io.letomq.core.store.Placement;
import io.letomq.core.store.PreparedBranch;
import io.letomq.core.store.QueueDefinition;
import io.letomq.core.store.Slot;
import io.letomq.core.store.StoredRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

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
                  Set.copyOf(list(in, () -> RoutingType.valueOf(in.text()))),
                  Origin.valueOf(in.text())));
      case QUEUE -> new Change.PutQueue(queue(in));
      case MESSAGE ->
          new Change.Enqueue(
              in.message(formats),
              list(in, () -> new Placement(slot(in), (int) in.number(), false)));
      case CHUNK -> new Change.PutChunk(in.number(), (int) in.number(), in.bytes());
      case RECORD -> new Change.PutRecord(new StoredRecord(in.text(), in.text(), in.bytes()));
      case BRANCH ->
          new Change.Prepare(
              new PreparedBranch(
                  BranchId.parse(in.text()),
                  in.number(),
                  list(in, () -> in.message(formats)),
                  list(in, () -> slot(in))));
      default -> throw new IllegalArgumentException("an item is of an unknown kind");
    };
  }

  private static QueueDefinition queue(BinaryReader in) {
    return new QueueDefinition(
        in.number(),
        in.text(),
        in.text(),
        RoutingType.valueOf(in.text()),
        in.optionalText(),
        Origin.valueOf(in.text()),
        in.optionalText(),
        settings(in));
  }

  private static Settings settings(BinaryReader in) {
    Map<String, String> texts = new HashMap<>();
    in.properties().forEach((name, text) -> texts.put(name, text.toString()));
    return Settings.of(texts);
  }

  private static Slot slot(BinaryReader in) {
    return new Slot(in.number(), Slot.lane(in.number()), in.number(), in.number());
  }

  private static <T> List<T> list(BinaryReader in, Supplier<T> item) {
    List<T> items = new ArrayList<>();
    for (int left = in.length(); left > 0; left--) items.add(item.get());
    return items;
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
      QueueDefinition queue = change.queue();
      out.number(QUEUE)
          .number(queue.id())
          .text(queue.name())
          .text(queue.address())
          .text(queue.routingType().name());
      out.value(queue.filter())
          .text(queue.origin().name())
          .value(queue.user())
          .map(queue.settings().texts());
    }

    @Override
    public void enqueue(Change.Enqueue change) {
      out.number(MESSAGE).message(change.message()).number(change.placements().size());
      for (Placement placement : change.placements()) {
        write(placement.slot());
        out.number(placement.deliveryCount());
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
      PreparedBranch branch = change.branch();
      out.number(BRANCH)
          .text(branch.id().toString())
          .number(branch.preparedAtMs())
          .number(branch.sends().size());
      branch.sends().forEach(out::message);
      out.number(branch.acks().size());
      branch.acks().forEach(this::write);
    }

    private void write(Slot slot) {
      out.number(slot.queueId()).number(slot.lane()).number(slot.dueMs()).number(slot.position());
    }
  }
}
