package io.letomq.jdbc.internal.inbox;

import static io.letomq.jdbc.internal.Tables.STORE_OUTBOX;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.core.message.BinaryWriter;
import io.letomq.core.message.Body;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.message.NeutralFormat;
import io.letomq.core.message.Payload;
import io.letomq.core.store.StoredRecord;
import io.letomq.jdbc.internal.database.OutboxKeys;
import io.letomq.jdbc.internal.database.RecordReader;
import io.letomq.jdbc.spi.Dialect;
import io.letomq.jdbc.spi.OutboxProbe;
import io.letomq.migrations.schema.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jooq.DSLContext;

/**
 * Presents what the SQL function send() wrote as the records that the engine drains. That function
 * has checked every value.
 */
public final class OutboxRows {

  /** A length is known without fetching the value, so rows past the page's bytes cost little. */
  private static final String PAGE =
      """
      select * from (
        select o.*, sum(octet_length(content) + octet_length(properties))
          over (order by id rows between unbounded preceding and 1 preceding) as bytes_before
        from (select * from %s where id > ? order by id limit ?) o) counted
      where bytes_before is null or bytes_before < ? order by id""";

  private OutboxRows() {}

  static List<StoredRecord> sent(
      DSLContext sql, Optional<OutboxProbe> probe, long afterId, int maxCount) {
    String page =
        probe
            .flatMap(OutboxProbe::pageQuery)
            .orElseGet(() -> PAGE.formatted(sql.render(STORE_OUTBOX)));
    int count = Math.min(maxCount, RecordReader.MOST_RECORDS);
    return sql.connectionResult(
        own -> Sql.query(own, page, OutboxRows::toRecord, afterId, count, RecordReader.PAGE_BYTES));
  }

  /** As the SQL function store_outbox_uuid makes it. */
  private static UUID uuid(long sentMs, long id) {
    return new UUID((sentMs << 16) | 0x1000_0000_0000_1000L, id | Long.MIN_VALUE);
  }

  private static StoredRecord toRecord(ResultSet row) throws SQLException {
    String key = OutboxKeys.of(row.getLong("id"));
    String json = row.getString("properties");
    OutboxProperties properties = new OutboxProperties(json);
    Header header =
        new Header(
            Destination.of(row.getString("address"), properties.routingType()),
            true,
            row.getInt("priority"),
            row.getLong("expires_ms"),
            properties.takeDeliveryTime(row.getLong("deliver_ms")),
            properties.takeGroupId(),
            properties.takeGroupSequence(),
            properties.takeDuplicateId(row.getString("duplicate_id")),
            Map.of());
    Envelope envelope =
        new Envelope(
            json.startsWith("[")
                ? "ID:" + uuid(row.getLong("sent_ms"), row.getLong("id"))
                : "ID:outbox-" + key,
            properties.takeCorrelationId(row.getString("correlation_id")),
            properties.takeReplyTo(),
            properties.takeType(),
            properties.contentType(),
            row.getLong("sent_ms"),
            properties.remaining(),
            Map.of(),
            Payload.NONE);
    byte[] content = row.getBytes("content");
    Body body =
        row.getBoolean("is_text")
            ? new Body.Text(new String(content, UTF_8))
            : new Body.Bytes(content);
    Message message = NeutralFormat.message(header, envelope, body);
    return new StoredRecord(
        StoredRecord.OUTBOX_SPACE,
        key,
        new BinaryWriter(message.bytes().length + 128).message(message).toByteArray());
  }

  /**
   * Merges a page of sent rows with the outbox records that came from another store. It does
   * without the cursor, which is only for the present.
   */
  public static List<StoredRecord> read(
      DSLContext sql, Dialect dialect, String afterKey, int limit) {
    List<StoredRecord> sent = sent(sql, dialect.outbox(), OutboxKeys.lastIdUpTo(afterKey), limit);
    List<StoredRecord> stored = RecordReader.read(sql, StoredRecord.OUTBOX_SPACE, afterKey, limit);
    if (stored.isEmpty() || sent.isEmpty()) return stored.isEmpty() ? sent : stored;

    // Either list may have been cut short, so the page ends where the first of them does.
    String lastStored = stored.get(stored.size() - 1).key();
    String lastSent = sent.get(sent.size() - 1).key();
    String last = lastStored.compareTo(lastSent) < 0 ? lastStored : lastSent;
    return Stream.concat(stored.stream(), sent.stream())
        .filter(record -> record.key().compareTo(last) <= 0)
        .sorted(Comparator.comparing(StoredRecord::key))
        .limit(limit)
        .toList();
  }
}
