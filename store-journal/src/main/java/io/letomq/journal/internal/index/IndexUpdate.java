package io.letomq.journal.internal.index;

import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import io.letomq.core.message.LargeBody;
import io.letomq.core.message.Message;
import io.letomq.core.store.Placement;
import io.letomq.core.store.Slot;
import io.letomq.core.store.StoredForms;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a frame tells the index. Applying one twice does no harm, which lets reclaiming copy it
 * forward.
 */
public sealed interface IndexUpdate {
  long NO_LARGE_BODY = -1;

  void writeTo(BinaryWriter out);

  /** Applies the update of the frame with that location and length. */
  void applyTo(Index index, long location, int frameBytes);

  /**
   * What of the update at that location still holds and would be lost with its segment; null for
   * nothing.
   */
  default @Nullable IndexUpdate survivor(Index index, long location) {
    return null;
  }

  static IndexUpdate read(BinaryReader in) {
    int tag = (int) in.number();
    return switch (tag) {
      case Enqueued.TAG -> Enqueued.read(in);
      case Removed.TAG -> new Removed(StoredForms.readSlot(in));
      case Counted.TAG -> new Counted(StoredForms.readSlot(in), (int) in.number());
      case QueueDropped.TAG -> new QueueDropped(in.number());
      case Chunk.TAG -> new Chunk(in.number(), (int) in.number());
      case ChunksDropped.TAG -> new ChunksDropped(in.number());
      case Put.TAG -> new Put(in.text(), in.text(), in.listOf(in::number));
      case Deleted.TAG -> new Deleted(in.text(), in.text());
      default -> throw new IllegalArgumentException("a record has the unknown type " + tag);
    };
  }

  /** The payload is a message, which waits in these places. */
  record Enqueued(long messageBytes, long expiresAtMs, long largeBodyId, List<Placement> placements)
      implements IndexUpdate {
    static final int TAG = 1;

    public static Enqueued of(Message message, List<Placement> placements) {
      LargeBody large = message.largeBody();
      return new Enqueued(
          message.size(),
          message.header().expiresAtMs(),
          large == null ? NO_LARGE_BODY : large.id(),
          placements);
    }

    static Enqueued read(BinaryReader in) {
      var update = new Enqueued(in.number(), in.number(), in.number() - 1, new ArrayList<>(1));
      for (int left = in.length(); left > 0; left--)
        update.placements.add(
            new Placement(StoredForms.readSlot(in), (int) in.number(), in.flag()));
      return update;
    }

    Enqueued in(List<Placement> others) {
      return new Enqueued(messageBytes, expiresAtMs, largeBodyId, others);
    }

    @Override
    public void writeTo(BinaryWriter out) {
      out.number(TAG)
          .number(messageBytes)
          .number(expiresAtMs)
          .number(largeBodyId + 1)
          .number(placements.size());
      for (Placement placement : placements)
        StoredForms.write(out, placement.slot())
            .number(placement.deliveryCount())
            .flag(placement.spilled());
    }

    @Override
    public void applyTo(Index index, long location, int frameBytes) {
      index.entries().add(this, location, frameBytes);
    }

    @Override
    public @Nullable IndexUpdate survivor(Index index, long location) {
      List<Placement> left = index.entries().stillAt(location, placements);
      return left.isEmpty() ? null : in(left);
    }
  }

  /** An entry is gone. */
  record Removed(Slot slot) implements IndexUpdate {
    static final int TAG = 2;

    @Override
    public void writeTo(BinaryWriter out) {
      StoredForms.write(out.number(TAG), slot);
    }

    @Override
    public void applyTo(Index index, long location, int frameBytes) {
      index.entries().remove(slot);
    }
  }

  /** An entry's delivery count has changed. */
  record Counted(Slot slot, int deliveryCount) implements IndexUpdate {
    static final int TAG = 3;

    @Override
    public void writeTo(BinaryWriter out) {
      StoredForms.write(out.number(TAG), slot).number(deliveryCount);
    }

    @Override
    public void applyTo(Index index, long location, int frameBytes) {
      index.entries().setDeliveryCount(slot, deliveryCount);
    }
  }

  /** All of a queue's entries are gone. */
  record QueueDropped(long queueId) implements IndexUpdate {
    static final int TAG = 4;

    @Override
    public void writeTo(BinaryWriter out) {
      out.number(TAG).number(queueId);
    }

    @Override
    public void applyTo(Index index, long location, int frameBytes) {
      index.entries().dropQueue(queueId);
    }
  }

  /** The payload is a chunk of a large body. */
  record Chunk(long largeBodyId, int number) implements IndexUpdate {
    static final int TAG = 5;

    @Override
    public void writeTo(BinaryWriter out) {
      out.number(TAG).number(largeBodyId).number(number);
    }

    @Override
    public void applyTo(Index index, long location, int frameBytes) {
      index.bodies().putChunk(largeBodyId, number, new Extent(location, frameBytes));
    }

    @Override
    public @Nullable IndexUpdate survivor(Index index, long location) {
      Extent stored = index.bodies().chunk(largeBodyId, number);
      return stored != null && stored.location() == location ? this : null;
    }
  }

  /** A large body goes, unless something refers to it. */
  record ChunksDropped(long largeBodyId) implements IndexUpdate {
    static final int TAG = 6;

    @Override
    public void writeTo(BinaryWriter out) {
      out.number(TAG).number(largeBodyId);
    }

    @Override
    public void applyTo(Index index, long location, int frameBytes) {
      index.bodies().dropIfUnused(largeBodyId);
    }
  }

  /** The payload is the value under a key, and keeps those large bodies alive. */
  record Put(String space, String key, List<Long> largeBodyIds) implements IndexUpdate {
    static final int TAG = 7;

    @Override
    public void writeTo(BinaryWriter out) {
      out.number(TAG).text(space).text(key).listOf(largeBodyIds, out::number);
    }

    @Override
    public void applyTo(Index index, long location, int frameBytes) {
      index.values().put(this, new Extent(location, frameBytes));
    }

    @Override
    public @Nullable IndexUpdate survivor(Index index, long location) {
      Extent stored = index.values().find(space, key);
      return stored != null && stored.location() == location ? this : null;
    }
  }

  /** The value under a key is gone. */
  record Deleted(String space, String key) implements IndexUpdate {
    static final int TAG = 8;

    @Override
    public void writeTo(BinaryWriter out) {
      out.number(TAG).text(space).text(key);
    }

    @Override
    public void applyTo(Index index, long location, int frameBytes) {
      index.values().delete(space, key);
    }
  }
}
