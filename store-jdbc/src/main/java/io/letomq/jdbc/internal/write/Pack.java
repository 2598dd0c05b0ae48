package io.letomq.jdbc.internal.write;

import static io.letomq.jdbc.internal.Tables.STORE_ENTRIES;
import static io.letomq.jdbc.internal.Tables.STORE_SHARED_MESSAGES;
import static io.letomq.jdbc.internal.write.StoreTables.column;
import static java.util.Objects.requireNonNullElse;

import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.message.MessageFormats;
import io.letomq.core.store.Placement;
import io.letomq.core.store.Receipt;
import io.letomq.core.store.Slot;
import io.letomq.jdbc.internal.write.MessageRows.Content;
import io.letomq.jdbc.spi.Column;
import io.letomq.jdbc.spi.Writes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.io.JsonStringEncoder;

/**
 * Neighbouring messages that went to the same queues. They are stored as one shared row, and one
 * entry row for each queue. PostgreSQL's script V7 has the layout.
 */
public final class Pack {
  /** Below this, splitting a row as it is acknowledged costs more than the rows that it saves. */
  static final int LEAST_MESSAGES = 12;

  private static final int MOST_MESSAGES = 128;
  private static final int MOST_BYTES = 256 * 1024;

  /** Not in the generated tables, since H2 has no packs. */
  private static final Field<Integer> SPAN = DSL.field(DSL.name("span"), Integer.class);

  private static final Field<Integer> PACK_INDEX = DSL.field(DSL.name("pack_index"), Integer.class);

  record Member(Content content, List<Placement> placements) {}

  record Row(
      Content first,
      byte[] bounds,
      String summaries,
      byte[] records,
      int span,
      int size,
      long oldestMs) {
    long id() {
      return -first.message().id();
    }
  }

  /** A queue's entries for a whole pack. */
  record SpanRow(Slot last, Row pack) {}

  static final List<Column<Row>> COLUMNS =
      List.of(
          column(STORE_SHARED_MESSAGES.ID, Row::id),
          column(STORE_SHARED_MESSAGES.PRIORITY, row -> row.first().message().header().priority()),
          column(STORE_SHARED_MESSAGES.PROTOCOL, row -> row.first().message().format().name()),
          column(STORE_SHARED_MESSAGES.ADDRESS, row -> row.first().address()),
          column(STORE_SHARED_MESSAGES.PAYLOAD_LENGTH, row -> (long) row.records().length),
          column(STORE_SHARED_MESSAGES.HEADER, Row::bounds),
          column(STORE_SHARED_MESSAGES.PROPERTIES, Row::summaries),
          column(STORE_SHARED_MESSAGES.CONTENT, Row::records));

  static final List<Column<SpanRow>> SPAN_COLUMNS =
      List.of(
          column(STORE_ENTRIES.SPILL_EPOCH, row -> Writes.DURABLE),
          column(STORE_ENTRIES.QUEUE_ID, row -> row.last().queueId()),
          column(STORE_ENTRIES.LANE, row -> row.last().lane()),
          column(STORE_ENTRIES.DUE_MS, row -> 0L),
          column(STORE_ENTRIES.POSITION, row -> row.last().position()),
          column(STORE_ENTRIES.DELIVERY_COUNT, row -> 0),
          column(STORE_ENTRIES.INLINE_SIZE, row -> row.pack().size()),
          column(STORE_ENTRIES.SHARED_ID, row -> row.pack().id()),
          column(STORE_ENTRIES.PAYLOAD_OFFSET, row -> 0L),
          column(STORE_ENTRIES.PAYLOAD_LENGTH, row -> (long) row.pack().records().length),
          column(STORE_ENTRIES.ENQUEUED_MS, row -> row.pack().oldestMs()),
          column(SPAN, row -> row.pack().span()),
          column(PACK_INDEX, row -> 0));

  private final List<Member> members = new ArrayList<>();
  private int bytes;

  /** How many entries a row of store_entries stands for. */
  public static Field<Integer> span(boolean hasPacks) {
    return hasPacks ? DSL.coalesce(SPAN, DSL.inline(1)) : DSL.inline(1);
  }

  public static boolean isPack(long sharedId) {
    return sharedId < 0;
  }

  /** Stands for one message of one pack, and is no message's id. */
  public static long memberKey(long packId, int index) {
    return packId * MOST_MESSAGES + index;
  }

  public static List<Message> decode(byte[] records, MessageFormats formats) {
    List<Message> messages = new ArrayList<>();
    for (BinaryReader in = new BinaryReader(records); in.hasRemaining(); ) {
      byte[] content = in.bytes();
      messages.add(in.message(formats).withContent(content, null));
    }
    return messages;
  }

  /** Whether it needs none of the columns that a pack's rows leave empty. */
  static boolean suits(Member member) {
    Message message = member.content().message();
    Header header = message.header();
    for (Placement placement : member.placements()) {
      if (placement.spilled()
          || placement.deliveryCount() != 0
          || placement.slot().lane() == Slot.SCHEDULED_LANE) return false;
    }
    return message.id() > 0
        && message.id() < Long.MAX_VALUE / MOST_MESSAGES
        && message.largeBody() == null
        && Receipt.movedBy(message) == null
        && header.expiresAtMs() == 0
        && header.deliverAtMs() == 0
        && member.content().rendered() == null;
  }

  List<Member> members() {
    return members;
  }

  /** False if the message cannot follow the last. */
  boolean add(Member member) {
    int size = member.content().message().bytes().length + member.content().header().length;
    if (!members.isEmpty()
        && (members.size() == MOST_MESSAGES || bytes + size > MOST_BYTES || !follows(member)))
      return false;
    members.add(member);
    bytes += size;
    return true;
  }

  private boolean follows(Member next) {
    Member last = members.get(members.size() - 1);
    if (next.placements().size() != last.placements().size()) return false;
    for (int i = 0; i < next.placements().size(); i++) {
      if (!CommitGroup.areNeighbours(
          last.placements().get(i).slot(), next.placements().get(i).slot())) return false;
    }
    Message before = last.content().message();
    Message after = next.content().message();
    return last.content().address().equals(next.content().address())
        && before.header().priority() == after.header().priority()
        && before.format().name().equals(after.format().name());
  }

  Row encode() {
    ByteBuffer records = ByteBuffer.allocate(bytes + lengthBytes());
    ByteBuffer bounds = ByteBuffer.allocate(2 * Integer.BYTES * (members.size() + 1));
    StringBuilder summaries = new StringBuilder(128 * members.size());
    int size = 0;
    long oldestMs = Long.MAX_VALUE;

    for (Member member : members) {
      Content content = member.content();
      Message message = content.message();
      bounds.putInt(records.position()).putInt(size);
      records.put(length(member).toByteArray());
      summarize(content, records.position(), summaries);
      records.put(message.bytes()).put(content.header());
      size += message.bytes().length;
      oldestMs = Math.min(oldestMs, message.enqueuedAtMs());
    }
    bounds.putInt(records.position()).putInt(size);
    return new Row(
        members.get(0).content(),
        bounds.array(),
        summaries.toString(),
        records.array(),
        members.size(),
        size,
        oldestMs);
  }

  private static void summarize(Content content, int offset, StringBuilder line) {
    Message message = content.message();
    line.append(message.id()).append('\t').append(message.enqueuedAtMs()).append('\t');
    line.append(offset).append('\t').append(message.bytes().length).append('\t');
    line.append(content.header().length).append('\t').append(content.payload().kind()).append('\t');
    line.append(content.payload().offset()).append('\t');
    line.append(content.payload().length()).append('\t');
    appendJson(content.messageId(), line).append('\t');
    appendJson(content.correlationId(), line).append('\t');
    line.append(requireNonNullElse(content.properties(), "{}")).append('\n');
  }

  private static StringBuilder appendJson(@Nullable String text, StringBuilder line) {
    if (text == null) return line.append("null");
    JsonStringEncoder.getInstance().quoteAsString(text, line.append('"'));
    return line.append('"');
  }

  private int lengthBytes() {
    return members.stream().mapToInt(member -> length(member).length()).sum();
  }

  private static BinaryWriter length(Member member) {
    return new BinaryWriter(4).number(member.content().message().bytes().length);
  }
}
