package io.letomq.journal.internal.repair;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.core.message.LargeBody;
import io.letomq.core.message.Message;
import io.letomq.core.message.MessageFormats;
import io.letomq.core.message.RoutingType;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.AddressDefinition;
import io.letomq.core.store.Change;
import io.letomq.core.store.Origin;
import io.letomq.core.store.Placement;
import io.letomq.core.store.QueueDefinition;
import io.letomq.core.store.Slot;
import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoredForms;
import io.letomq.core.store.StoredRecord;
import io.letomq.journal.internal.Journal;
import io.letomq.journal.internal.disk.ReadWindow;
import io.letomq.journal.internal.index.DefinitionCodec;
import io.letomq.journal.internal.index.Extent;
import io.letomq.journal.internal.index.Frame;
import io.letomq.journal.internal.index.Index;
import io.letomq.journal.internal.index.IndexUpdate;
import io.letomq.journal.internal.segment.SegmentScanner;
import io.letomq.journal.internal.segment.SegmentSummary;
import io.letomq.journal.internal.segment.StoredFrame;
import io.letomq.journal.internal.write.ChangeEncoder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;

/**
 * Copies what is live and readable from a damaged journal into a new one, and makes that
 * consistent.
 */
public final class Salvage {
  private static final long BATCH_BYTES = 1024 * 1024;

  private final Inspection source;
  private final MessageFormats formats;
  private final Journal target;
  private final Index index = new Index();
  private final ReadWindow window = new ReadWindow();
  private final ReadWindow chunkWindow = new ReadWindow();

  private final NavigableMap<Long, QueueDefinition> queues = new TreeMap<>();
  private final Set<String> addresses = new HashSet<>();
  private final Set<Long> filledQueueIds = new TreeSet<>();
  private final Map<LargeBody, Boolean> wholeBodies = new HashMap<>();

  /** Worded at the end, when the queues' names are known. */
  private final List<Supplier<String>> losses = new ArrayList<>();

  private List<Frame> batch = new ArrayList<>();
  private long batchBytes;
  private long mark;
  private long messagesKept;

  public Salvage(Inspection source, MessageFormats formats, Journal target) {
    this.source = source;
    this.formats = formats;
    this.target = target;
  }

  /** Returns a line for each loss. */
  public List<String> run() throws IOException {
    for (long base : source.segments()) source.summarise(base).replayInto(index);
    index.bodies().endReplay();
    source.checkEnds();
    for (String damage : source.damage())
      losses.add(
          () -> damage + "; a message stored there is lost, and one acknowledged there comes back");

    // Until the last commit, no broker serves the new journal.
    commit(
        ChangeEncoder.encode(
            List.of(
                new Change.PutRecord(
                    StoredRecord.STORE_SPACE,
                    StoredRecord.INCOMPLETE_KEY,
                    "salvage".getBytes(UTF_8)))));
    for (long base : source.segments()) {
      SegmentSummary summary = source.summarise(base);
      try (SegmentScanner segment = source.open(base, window)) {
        summary.forEach(
            (update, offset, frameBytes) -> copyIfLive(segment, update, offset, frameBytes));
      }
    }
    batch.addAll(ChangeEncoder.encode(finishingChanges()));
    commit(batch);
    return losses.stream().map(Supplier::get).toList();
  }

  public long messagesKept() {
    return messagesKept;
  }

  private void copyIfLive(SegmentScanner segment, IndexUpdate update, long offset, int frameBytes)
      throws IOException {
    IndexUpdate live = update.survivor(index, segment.base() + offset);
    if (live == null) return;
    StoredFrame frame = segment.frameAt(offset, offset + frameBytes);
    if (frame == null) {
      lose(live, segment.damage(offset, "a record fails its checksum").description());
    } else if (!admit(live, frame)) {
      lose(live, "part of a large body is unreadable");
    } else {
      batch.add(Frame.of(live, frame.payloadBytes()));
      batchBytes += frameBytes;
      if (batchBytes < BATCH_BYTES) return;
      commit(batch);
      batch = new ArrayList<>();
      batchBytes = 0;
    }
  }

  /** Takes note of what the frame holds. False if a large body that it needs is not whole. */
  private boolean admit(IndexUpdate update, StoredFrame frame) throws IOException {
    if (update instanceof IndexUpdate.Enqueued enqueued) {
      if (!admit(frame.payload().message(formats))) return false;
      for (Placement placement : enqueued.placements()) {
        filledQueueIds.add(placement.slot().queueId());
        mark = Math.max(mark, Math.max(placement.slot().queueId(), placement.slot().position()));
        messagesKept++;
      }
    } else if (update instanceof IndexUpdate.Put put) {
      switch (put.space()) {
        case DefinitionCodec.MARK -> mark = Math.max(mark, frame.payload().number());
        case DefinitionCodec.ADDRESSES -> addresses.add(put.key());
        case DefinitionCodec.QUEUES -> {
          QueueDefinition queue = StoredForms.readQueue(frame.payload());
          queues.put(queue.id(), queue);
          mark = Math.max(mark, queue.id());
        }
        case DefinitionCodec.BRANCHES -> {
          for (Message send : StoredForms.readBranch(frame.payload(), formats).sends()) {
            if (!admit(send)) return false;
          }
        }
        default -> {}
      }
    }
    return true;
  }

  private boolean admit(Message message) throws IOException {
    LargeBody body = message.largeBody();
    mark = Math.max(mark, Math.max(message.id(), body == null ? 0 : body.id()));
    if (body == null) return true;
    Boolean whole = wholeBodies.get(body);
    if (whole == null) {
      whole = isWhole(body);
      wholeBodies.put(body, whole);
    }
    return whole;
  }

  private boolean isWhole(LargeBody body) throws IOException {
    for (int number = 0; number < body.chunkCount(); number++) {
      Extent chunk = index.bodies().chunk(body.id(), number);
      if (chunk == null) return false;
      long base = index.segments().containing(chunk.location()).base();
      try (SegmentScanner segment = source.open(base, chunkWindow)) {
        if (segment.frameAt(chunk.location() - base, chunk.location() - base + chunk.bytes())
            == null) return false;
      }
    }
    return true;
  }

  private void lose(IndexUpdate update, String cause) {
    if (update instanceof IndexUpdate.Enqueued enqueued) {
      for (Placement placement : enqueued.placements()) {
        Slot slot = placement.slot();
        losses.add(
            () ->
                "the message at position %d of the queue '%s' is lost: %s"
                    .formatted(slot.position(), nameOf(slot.queueId()), cause));
      }
    } else if (update instanceof IndexUpdate.Put put) {
      losses.add(
          () ->
              "the record '%s' of '%s' is lost: %s"
                  .formatted(put.key(), put.space().replace("\0", ""), cause));
    } else {
      losses.add(() -> "a chunk of a large body is lost: " + cause);
    }
  }

  private String nameOf(long queueId) {
    QueueDefinition queue = queues.get(queueId);
    return queue == null ? salvagedName(queueId) : queue.name();
  }

  private static String salvagedName(long queueId) {
    return "salvaged-" + queueId;
  }

  /**
   * Gives every entry a queue, every queue a name of its own and an address, and sets the mark
   * above all.
   */
  private List<Change> finishingChanges() {
    List<Change> changes = new ArrayList<>();
    Set<Long> nameless = new TreeSet<>(filledQueueIds);
    nameless.removeAll(queues.keySet());
    Set<String> names = new HashSet<>();
    for (QueueDefinition newestFirst : queues.descendingMap().values()) {
      if (!names.add(newestFirst.name())) nameless.add(newestFirst.id());
    }
    for (long id : nameless) {
      String name = salvagedName(id);
      var queue =
          new QueueDefinition(
              id, name, name, RoutingType.ANYCAST, null, Origin.EXPLICIT, null, Settings.NONE);
      queues.put(id, queue);
      changes.add(new Change.PutQueue(queue));
      losses.add(
          () ->
              "the definition of queue %d is lost, so its messages are in the queue '%s'"
                  .formatted(id, name));
    }
    Map<String, Set<RoutingType>> missing = new TreeMap<>();
    for (QueueDefinition queue : queues.values()) {
      if (!addresses.contains(queue.address()))
        missing
            .computeIfAbsent(queue.address(), unused -> EnumSet.noneOf(RoutingType.class))
            .add(queue.routingType());
    }
    missing.forEach(
        (name, types) ->
            changes.add(
                new Change.PutAddress(new AddressDefinition(name, types, Origin.EXPLICIT))));
    changes.add(new Change.RaiseMark(mark));
    if (index.values().find(StoredRecord.STORE_SPACE, StoredRecord.INCOMPLETE_KEY) == null)
      changes.add(new Change.DeleteRecord(StoredRecord.STORE_SPACE, StoredRecord.INCOMPLETE_KEY));
    return changes;
  }

  private void commit(List<Frame> frames) {
    try {
      target.append(frames).join();
    } catch (CompletionException failed) {
      throw failed.getCause() instanceof StoreException cause ? cause : failed;
    }
  }
}
