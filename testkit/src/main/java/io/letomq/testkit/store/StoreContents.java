package io.letomq.testkit.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.Header;
import io.letomq.core.message.LargeBody;
import io.letomq.core.message.Message;
import io.letomq.core.message.MessageFormats;
import io.letomq.core.store.AddressDefinition;
import io.letomq.core.store.Depth;
import io.letomq.core.store.Entry;
import io.letomq.core.store.Page;
import io.letomq.core.store.PreparedBranch;
import io.letomq.core.store.QueueDefinition;
import io.letomq.core.store.Recovered;
import io.letomq.core.store.Slot;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreReader;
import io.letomq.core.store.StoreSnapshot;
import io.letomq.core.store.StoredRecord;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/**
 * All that a store shows through its interface, in a form that can be compared. It shares no code
 * with the product's own copier, which it is used to judge.
 *
 * @param chunkChecksums by large body, for those that messages refer to
 * @param outbox by key, decoded, since a store may encode such a message afresh
 */
public record StoreContents(
    long mark,
    Set<AddressDefinition> addresses,
    Set<QueueDefinition> queues,
    Map<Long, Integer> occupiedLanes,
    Map<Long, Depth> census,
    Set<PreparedBranch> prepared,
    List<Entry> entries,
    Map<Long, List<Long>> chunkChecksums,
    List<StoredRecord> records,
    Map<String, List<Object>> outbox) {

  /** Recovers a store that has just been opened, and reads all of it. */
  public static StoreContents of(StorageManager store) {
    return of(store, store.recover(), await(store.census()));
  }

  public static StoreContents of(StoreSnapshot snapshot) {
    return of(snapshot, snapshot.summary(), await(snapshot.census()));
  }

  private static StoreContents of(StoreReader store, Recovered recovered, Map<Long, Depth> depths) {
    Map<Long, Integer> lanes = new TreeMap<>(recovered.occupiedLanes());
    lanes.values().removeIf(bits -> bits == 0);
    Map<Long, Depth> census = new TreeMap<>(depths);
    census.values().removeIf(Depth.EMPTY::equals);
    List<Entry> entries = new ArrayList<>();
    recovered.queues().stream()
        .map(QueueDefinition::id)
        .sorted()
        .forEach(id -> entries.addAll(entries(store, id)));
    Map<Long, List<Long>> checksums = new TreeMap<>();
    Stream.concat(
            entries.stream().map(Entry::message),
            recovered.prepared().stream().flatMap(branch -> branch.sends().stream()))
        .flatMap(message -> Stream.ofNullable(message.largeBody()))
        .forEach(body -> checksums.put(body.id(), chunkChecksums(store, body)));
    List<StoredRecord> records = new ArrayList<>();
    Map<String, List<Object>> outbox = new TreeMap<>();
    for (String space : new TreeSet<>(recovered.recordSpaces())) {
      List<StoredRecord> inSpace = records(store, space);
      assertThat(inSpace).as("the records of the recovered space %s", space).isNotEmpty();
      for (StoredRecord record : inSpace) {
        if (space.equals(StoredRecord.OUTBOX_SPACE))
          outbox.put(record.key(), outboxMeaning(record));
        else if (!record.isMoveMark()) records.add(record);
      }
    }
    return new StoreContents(
        recovered.mark(),
        Set.copyOf(recovered.addresses()),
        Set.copyOf(recovered.queues()),
        lanes,
        census,
        Set.copyOf(recovered.prepared()),
        entries,
        checksums,
        records,
        outbox);
  }

  /** Compares part by part, so that a failure shows where they differ. */
  public void assertEqualTo(StoreContents expected) {
    assertThat(mark).as("mark").isEqualTo(expected.mark);
    assertThat(addresses).as("addresses").isEqualTo(expected.addresses);
    assertThat(queues).as("queues").isEqualTo(expected.queues);
    assertThat(entries).as("entries").containsExactlyElementsOf(expected.entries);
    assertThat(occupiedLanes).as("occupied lanes").isEqualTo(expected.occupiedLanes);
    assertThat(census).as("census").isEqualTo(expected.census);
    assertThat(prepared).as("prepared branches").isEqualTo(expected.prepared);
    assertThat(chunkChecksums).as("chunks").isEqualTo(expected.chunkChecksums);
    assertThat(records).as("records").isEqualTo(expected.records);
    assertThat(this).isEqualTo(expected);
  }

  /** Asserts that this holds the same as the original, under ids above those that were used. */
  public void assertRenumbered(StoreContents original, long highestUsedId) {
    long offset = mark - original.mark;
    assertThat(offset).isGreaterThanOrEqualTo(highestUsedId);
    assertThat((int) offset).as("the change in the low 32 bits").isZero();
    assertThat(withoutIds(offset)).containsExactlyElementsOf(original.withoutIds(0));
  }

  private List<Object> withoutIds(long offset) {
    List<Object> facts = new ArrayList<>(List.of(mark - offset, addresses, records, outbox));
    queues.stream()
        .sorted(Comparator.comparing(QueueDefinition::id))
        .forEach(
            queue ->
                facts.add(
                    Arrays.asList(
                        queue.id() - offset, queue.name(), queue.filter(), queue.settings())));
    for (Entry entry : entries) {
      facts.add(
          List.of(
              lowered(entry.slot(), offset),
              entry.placement().deliveryCount(),
              lowered(entry.message(), offset)));
    }
    for (PreparedBranch branch :
        prepared.stream().sorted(Comparator.comparing(each -> each.id().toString())).toList()) {
      facts.add(branch.id());
      branch.sends().forEach(send -> facts.add(lowered(send, offset)));
      branch.acks().forEach(ack -> facts.add(lowered(ack, offset)));
    }
    chunkChecksums.forEach((id, checksums) -> facts.add(List.of(id - offset, checksums)));
    return facts;
  }

  private static Slot lowered(Slot slot, long offset) {
    return new Slot(slot.queueId() - offset, slot.lane(), slot.dueMs(), slot.position() - offset);
  }

  private static Message lowered(Message message, long offset) {
    LargeBody body = message.largeBody();
    return message
        .withIdentity(message.id() - offset, message.enqueuedAtMs())
        .withContent(
            message.bytes(), body == null ? null : new LargeBody(body.id() - offset, body.size()));
  }

  static List<Entry> entries(StoreReader store, long queueId) {
    List<Entry> entries = new ArrayList<>();
    for (int lane = 0; lane < Slot.LANE_COUNT; lane++) {
      entries.addAll(entries(store, Page.after(Slot.start(queueId, lane), 1000, 1 << 20)));
    }
    return entries;
  }

  /** The page and all that follow it. */
  static List<Entry> entries(StoreReader store, Page first) {
    List<Entry> entries = new ArrayList<>();
    for (Slot after = first.after(); ; after = entries.get(entries.size() - 1).slot()) {
      List<Entry> page =
          await(
              store.read(new Page(after, first.maxCount(), first.maxBytes(), first.expiredByMs())));
      if (page.isEmpty()) return entries;
      assertThat(page.get(0).slot()).isGreaterThan(after);
      assertThat(page.size()).as("entries in a page").isLessThanOrEqualTo(first.maxCount());
      assertThat(
              page.stream()
                  .limit(page.size() - 1L)
                  .mapToLong(entry -> entry.message().bytes().length)
                  .sum())
          .as("bytes before a page's last entry")
          .isLessThan(first.maxBytes());
      entries.addAll(page);
    }
  }

  static List<StoredRecord> records(StoreReader store, String space) {
    List<StoredRecord> records = new ArrayList<>();
    for (String after = ""; ; after = records.get(records.size() - 1).key()) {
      List<StoredRecord> page = await(store.readRecords(space, after, 7));
      if (page.isEmpty()) return records;
      assertThat(page)
          .hasSizeLessThanOrEqualTo(7)
          .extracting(StoredRecord::key)
          .doesNotContain(after);
      records.addAll(page);
    }
  }

  /** -1 stands for a chunk that is gone. */
  static List<Long> chunkChecksums(StoreReader store, LargeBody body) {
    return IntStream.range(0, body.chunkCount())
        .mapToObj(
            index ->
                await(store.readChunk(body.id(), index)).map(StoreContents::checksum).orElse(-1L))
        .toList();
  }

  static List<Object> outboxMeaning(StoredRecord record) {
    Message message = new BinaryReader(record.value()).message(new MessageFormats(List.of()));
    Header header = message.header();
    return List.of(
        header.address(),
        header.priority(),
        String.valueOf(header.duplicateId()),
        String.valueOf(message.envelope().correlationId()),
        message.envelope().properties(),
        message.body());
  }

  static <T> T await(CompletableFuture<T> future) {
    return future.copy().orTimeout(2, TimeUnit.MINUTES).join();
  }

  static long checksum(byte[] bytes) {
    CRC32C checksum = new CRC32C();
    checksum.update(bytes);
    return checksum.getValue();
  }
}
