package io.letomq.jdbc.internal.write;

import io.letomq.core.store.StoredRecord;

/** Changes further tables when a record changes, in the same transaction. */
public interface RecordTrigger {
  /** Whether the space has a table of its own, and so no rows in the table of records. */
  default boolean replaces(String space) {
    return false;
  }

  void put(StoredRecord record, KeyedRows rows);

  void deleted(String space, String key, KeyedRows rows);
}
