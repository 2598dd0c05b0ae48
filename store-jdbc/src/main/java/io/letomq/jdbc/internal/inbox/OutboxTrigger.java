package io.letomq.jdbc.internal.inbox;

import static io.letomq.jdbc.internal.Tables.STORE_OUTBOX;

import io.letomq.core.store.StoredRecord;
import io.letomq.jdbc.internal.write.KeyedRows;
import io.letomq.jdbc.internal.write.KeyedTable;
import io.letomq.jdbc.internal.write.RecordTrigger;
import org.jooq.impl.DSL;

/** What the engine's changes of records do to the outbox's own tables. */
public final class OutboxTrigger implements RecordTrigger {
  private static final KeyedTable<Long, Long> SENT =
      KeyedTable.ofKeys(STORE_OUTBOX.getName(), STORE_OUTBOX.ID);

  /** Its one row lets send() through. It is there while the store is in service and not fenced. */
  private static final KeyedTable<Integer, Integer> GATE =
      KeyedTable.ofKeys("store_send_gate", DSL.field(DSL.name("id"), Integer.class));

  private static final int GATE_ID = 1;

  @Override
  public void put(StoredRecord record, KeyedRows rows) {
    String space = record.space();
    String key = record.key();

    if (isMark(space, key, StoredRecord.INCOMPLETE_KEY)
        || isMark(space, key, StoredRecord.FENCED_KEY)) rows.delete(GATE, GATE_ID);
  }

  @Override
  public void deleted(String space, String key, KeyedRows rows) {
    if (SqlOutbox.holds(space)) OutboxRows.idOf(key).ifPresent(id -> rows.delete(SENT, id));
    if (isMark(space, key, StoredRecord.INCOMPLETE_KEY)) rows.put(GATE, GATE_ID);
  }

  private static boolean isMark(String space, String key, String mark) {
    return space.equals(StoredRecord.STORE_SPACE) && key.equals(mark);
  }
}
