package io.letomq.jdbc.internal.write;

import static io.letomq.jdbc.internal.Tables.STORE_ENTRIES;
import static io.letomq.jdbc.internal.Tables.STORE_SHARED_MESSAGES;
import static io.letomq.jdbc.internal.write.StoreTables.column;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import io.letomq.core.message.Body;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.LargeBody;
import io.letomq.core.message.Message;
import io.letomq.core.message.MessageFormats;
import io.letomq.core.message.Notes;
import io.letomq.core.message.Payload;
import io.letomq.core.store.Placement;
import io.letomq.core.store.Receipt;
import io.letomq.core.store.Slot;
import io.letomq.jdbc.internal.database.SqlSafe;
import io.letomq.jdbc.internal.lease.LeaseTerm;
import io.letomq.jdbc.spi.Column;
import io.letomq.jdbc.spi.Rows;
import io.letomq.jdbc.spi.Writes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns messages into rows, and back. A message for one queue is one row; one for several is a
 * shared row and a short one for each. Enough neighbours become a {@link Pack}.
 */
public final class MessageRows {
  private static final Logger LOG = LoggerFactory.getLogger(MessageRows.class);

  /** A message's columns. The broker reads back only the header and the message's bytes. */
  record Content(
      Message message,
      byte[] header,
      String address,
      @Nullable String messageId,
      @Nullable String correlationId,
      @Nullable String properties,
      Payload payload,
      byte @Nullable [] rendered) {}

  /**
   * @param own null if the message is in a shared row
   */
  record EntryRow(
      long spillEpoch, Slot slot, int deliveryCount, Message message, @Nullable Content own) {}

  /** Only a store with claims has it. */
  private static final Field<Long> MOVED_BY = DSL.field(DSL.name("moved_by"), Long.class);

  /** Where an entry stands, and what is needed to count and page it without reading its message. */
  private static final List<Column<EntryRow>> PLACE =
      List.of(
          column(STORE_ENTRIES.SPILL_EPOCH, EntryRow::spillEpoch),
          column(STORE_ENTRIES.QUEUE_ID, row -> row.slot().queueId()),
          column(STORE_ENTRIES.LANE, row -> row.slot().lane()),
          column(STORE_ENTRIES.DUE_MS, row -> row.slot().dueMs()),
          column(STORE_ENTRIES.POSITION, row -> row.slot().position()),
          column(STORE_ENTRIES.DELIVERY_COUNT, EntryRow::deliveryCount),
          column(STORE_ENTRIES.INLINE_SIZE, row -> row.message().bytes().length),
          column(STORE_ENTRIES.EXPIRES_MS, row -> unlessZero(row.message().header().expiresAtMs())),
          column(STORE_ENTRIES.SHARED_ID, row -> row.own() == null ? row.message().id() : null),
          column(STORE_ENTRIES.LARGE_ID, LargeBody::id).within(row -> row.message().largeBody()),
          column(STORE_ENTRIES.LARGE_SIZE, LargeBody::size)
              .within(row -> row.message().largeBody()));

  /** Under the same names in both tables. */
  private static final List<Column<Content>> MESSAGE =
      List.of(
          column(STORE_ENTRIES.HEADER, Content::header),
          column(STORE_ENTRIES.CONTENT, row -> row.message().bytes()),
          column(STORE_ENTRIES.ENQUEUED_MS, row -> row.message().enqueuedAtMs()),
          column(STORE_ENTRIES.DELIVER_MS, row -> unlessZero(row.message().header().deliverAtMs())),
          column(STORE_ENTRIES.PRIORITY, row -> row.message().header().priority()),
          column(STORE_ENTRIES.PROTOCOL, row -> row.message().format().name()),
          column(STORE_ENTRIES.ADDRESS, Content::address),
          column(STORE_ENTRIES.MESSAGE_ID, Content::messageId),
          column(STORE_ENTRIES.CORRELATION_ID, Content::correlationId),
          column(STORE_ENTRIES.PROPERTIES, Content::properties),
          column(STORE_ENTRIES.PAYLOAD_KIND, row -> row.payload().kind().name()),
          column(STORE_ENTRIES.PAYLOAD_OFFSET, row -> row.payload().offset()),
          column(STORE_ENTRIES.PAYLOAD_LENGTH, row -> row.payload().length()),
          column(STORE_ENTRIES.RENDERED, Content::rendered));

  private static final List<Column<EntryRow>> ENTRY =
      Stream.concat(PLACE.stream(), MESSAGE.stream().map(part -> part.within(EntryRow::own)))
          .toList();
  private static final List<Column<EntryRow>> CLAIMABLE_ENTRY =
      Stream.concat(
              ENTRY.stream(),
              Stream.of(column(MOVED_BY, (EntryRow row) -> Receipt.movedBy(row.message()))))
          .toList();

  private static final List<Column<Content>> SHARED =
      Stream.concat(
              Stream.of(column(STORE_SHARED_MESSAGES.ID, (Content row) -> row.message().id())),
              MESSAGE.stream())
          .toList();
  private static final Envelope UNREAD = Envelope.of(Map.of());
  private static final Shown NOTHING = new Shown(Payload.NONE, null);

  private final LeaseTerm term;
  private final Rows<EntryRow> entries;
  private final Rows<Content> shared =
      new Rows<>(STORE_SHARED_MESSAGES.getName(), SHARED, new ArrayList<>());

  private final Rows<Pack.Row> packs =
      new Rows<>(STORE_SHARED_MESSAGES.getName(), Pack.COLUMNS, new ArrayList<>());
  private final Rows<Pack.SpanRow> spans =
      new Rows<>(STORE_ENTRIES.getName(), Pack.SPAN_COLUMNS, new ArrayList<>());

  /** Those that may still grow, by their first queue. */
  private final Map<Long, Pack> openPacks = new HashMap<>();

  /** A payload that lies in the sender's bytes, or else in a rendering of them. */
  private record Shown(Payload payload, byte @Nullable [] rendered) {}

  MessageRows(LeaseTerm term) {
    this.term = term;
    entries =
        new Rows<>(
            STORE_ENTRIES.getName(), term.hasClaims() ? CLAIMABLE_ENTRY : ENTRY, new ArrayList<>());
  }

  void add(Message message, List<Placement> placements) {
    if (placements.isEmpty()) return;
    boolean visible = false;
    for (Placement placement : placements) visible |= !placement.spilled();
    Content content = content(message, visible ? envelope(message) : UNREAD);
    Pack.Member member = new Pack.Member(content, placements);
    if (!term.hasPacks() || !Pack.suits(member)) {
      addAlone(content, placements);
      return;
    }
    long queueId = placements.get(0).slot().queueId();
    while (!openPacks.computeIfAbsent(queueId, unused -> new Pack()).add(member))
      close(requireNonNull(openPacks.remove(queueId)));
  }

  /** Call it once, after the last message. */
  void addTo(List<Rows<?>> inserts) {
    openPacks.values().forEach(this::close);
    for (Rows<?> rows : List.of(shared, entries, packs, spans)) {
      if (!rows.values().isEmpty()) inserts.add(rows);
    }
  }

  private void close(Pack pack) {
    List<Pack.Member> members = pack.members();
    if (members.size() < Pack.LEAST_MESSAGES) {
      for (Pack.Member member : members) addAlone(member.content(), member.placements());
      return;
    }
    Pack.Row row = pack.encode();
    packs.values().add(row);
    for (Placement last : members.get(members.size() - 1).placements())
      spans.values().add(new Pack.SpanRow(last.slot(), row));
  }

  private void addAlone(Content content, List<Placement> placements) {
    Message message = content.message();
    boolean isShared = placements.size() > 1;
    if (isShared) shared.values().add(content);
    for (Placement placement : placements) {
      long spillEpoch = placement.spilled() ? term.epoch() : Writes.DURABLE;
      EntryRow row =
          new EntryRow(
              spillEpoch,
              placement.slot(),
              placement.deliveryCount(),
              message,
              isShared ? null : content);
      entries.values().add(row);
    }
  }

  public static Message decode(byte[] header, byte[] content, MessageFormats formats) {
    Message empty = new BinaryReader(header).message(formats);
    return empty.withContent(content, empty.largeBody());
  }

  private static Content content(Message message, Envelope envelope) {
    Shown shown = shown(message, envelope.payload());
    return new Content(
        message,
        // The header column is the message with no bytes, so that those need not be copied.
        new BinaryWriter(96)
            .messagePrefix(message.withContent(new byte[0], message.largeBody()))
            .toByteArray(),
        SqlSafe.text(message.header().address()),
        SqlSafe.id(envelope.messageId()),
        SqlSafe.id(envelope.correlationId()),
        properties(envelope.properties(), Notes.shown(message.header().notes())),
        shown.payload(),
        shown.rendered());
  }

  private static Envelope envelope(Message message) {
    try {
      return message.envelope();
    } catch (RuntimeException unreadable) {
      LOG.debug("SQL will not show the properties of {}", message, unreadable);
      return UNREAD;
    }
  }

  private static @Nullable String properties(Map<String, Object> own, Map<String, Object> notes) {
    if (notes.isEmpty()) return own.isEmpty() ? null : SqlSafe.json(own);
    Map<String, Object> merged = new HashMap<>(own);
    merged.putAll(notes);
    return SqlSafe.json(merged);
  }

  private static Shown shown(Message message, Payload payload) {
    if (payload.kind() != Payload.Kind.STRUCTURED) {
      boolean within =
          payload.offset() >= 0
              && payload.length() >= 0
              && payload.length() <= message.size() - payload.offset();
      return within ? new Shown(payload, null) : NOTHING;
    }
    if (message.largeBody() != null) return NOTHING;
    try {
      Body body = message.body();
      if (body instanceof Body.Named named) return renderedText(SqlSafe.json(named.values()));
      if (body instanceof Body.Sequence sequence)
        return renderedText(SqlSafe.json(sequence.values()));
      if (body instanceof Body.Text text && text.text() != null) return renderedText(text.text());
      if (body instanceof Body.Bytes bytes) return rendered(Payload.Kind.BYTES, bytes.bytes());
      if (body instanceof Body.Serialized object)
        return rendered(Payload.Kind.SERIALIZED, object.bytes());
    } catch (RuntimeException unreadable) {
      LOG.debug("SQL will not show the body of {}", message, unreadable);
    }
    return NOTHING;
  }

  private static Shown renderedText(String text) {
    return rendered(Payload.Kind.UTF8, text.getBytes(UTF_8));
  }

  private static Shown rendered(Payload.Kind kind, byte[] bytes) {
    return new Shown(new Payload(kind, 0, bytes.length), bytes);
  }

  private static @Nullable Long unlessZero(long value) {
    return value == 0 ? null : value;
  }
}
