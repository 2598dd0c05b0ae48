package io.letomq.jdbc.internal.inbox;

import io.letomq.core.store.Claim;
import io.letomq.core.store.Receipt;
import io.letomq.core.store.RecordSpaces;
import io.letomq.core.store.StoredRecord;
import io.letomq.jdbc.internal.database.LockSet;
import io.letomq.jdbc.internal.write.KeyedRows;
import io.letomq.jdbc.internal.write.KeyedTable;
import io.letomq.jdbc.internal.write.RecordTrigger;
import io.letomq.jdbc.spi.Column;
import java.util.List;

/**
 * Keeps claims in store_claims, where those that a migration brings keep others out as they did in
 * their own store.
 */
public record ClaimTrigger(RecordTrigger others) implements RecordTrigger {
  private static final KeyedTable<Receipt, Claim> CLAIMS =
      KeyedTable.of(
          LockSet.CLAIMS_TABLE,
          List.of(
              new Column<>("queue_key", Long.class, Receipt::queueKey),
              new Column<>("serial", Long.class, Receipt::serial)),
          Claim::receipt,
          List.of(
              new Column<>("lane", Integer.class, Claim::lane),
              new Column<>("claimed_by", String.class, Claim::user)));

  @Override
  public boolean replaces(String space) {
    return space.equals(RecordSpaces.CLAIMS);
  }

  @Override
  public void put(StoredRecord record, KeyedRows rows) {
    if (replaces(record.space())) rows.put(CLAIMS, Claim.of(record));
    else others.put(record, rows);
  }

  @Override
  public void deleted(String space, String key, KeyedRows rows) {
    if (replaces(space)) rows.delete(CLAIMS, Receipt.ofKey(key));
    else others.deleted(space, key, rows);
  }
}
