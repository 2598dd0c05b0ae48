package io.letomq.jdbc.internal.write;

/** Changes further tables when a record changes, in the same transaction. */
public interface RecordTrigger {
  void put(String space, String key, KeyedRows rows);

  void deleted(String space, String key, KeyedRows rows);
}
