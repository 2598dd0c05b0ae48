package io.letomq.jdbc.internal.write;

import io.letomq.core.store.Claim;
import io.letomq.core.store.Receipt;
import io.letomq.core.store.RecordSpaces;
import io.letomq.core.store.StoredRecord;
import io.letomq.jdbc.internal.database.OutboxKeys;
import io.letomq.jdbc.internal.lease.LeaseTerm;

/**
 * Writes and deletes the rows of records, and changes the outbox's own tables with them. Where
 * there is a table of claims they are kept in it, so that those which a migration brings keep
 * others out as they did in their own store.
 */
final class RecordRows {
  private static final int GATE_ID = 1;

  private RecordRows() {}

  static void put(StoredRecord record, LeaseTerm term, KeyedRows rows) {
    String space = record.space();
    if (isClaim(space, term)) rows.put(StoreTables.CLAIMS, Claim.of(record));
    else rows.put(StoreTables.RECORDS, record);
    if (isMark(space, record.key(), StoredRecord.INCOMPLETE_KEY)
        || isMark(space, record.key(), StoredRecord.FENCED_KEY))
      rows.delete(StoreTables.SEND_GATE, GATE_ID);
  }

  static void delete(String space, String key, LeaseTerm term, KeyedRows rows) {
    if (isClaim(space, term)) rows.delete(StoreTables.CLAIMS, Receipt.ofKey(key));
    else rows.delete(StoreTables.RECORDS, StoreTables.RecordKey.of(space, key));
    if (space.equals(StoredRecord.OUTBOX_SPACE))
      OutboxKeys.idOf(key).ifPresent(id -> rows.delete(StoreTables.OUTBOX, id));
    if (isMark(space, key, StoredRecord.INCOMPLETE_KEY)) rows.put(StoreTables.SEND_GATE, GATE_ID);
  }

  private static boolean isClaim(String space, LeaseTerm term) {
    return term.hasClaims() && space.equals(RecordSpaces.CLAIMS);
  }

  private static boolean isMark(String space, String key, String mark) {
    return space.equals(StoredRecord.STORE_SPACE) && key.equals(mark);
  }
}
