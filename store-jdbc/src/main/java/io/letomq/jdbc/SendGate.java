package io.letomq.jdbc;

import io.letomq.core.store.StoredRecord;
import io.letomq.migrations.schema.Schema;
import java.util.List;
import org.jooq.DSLContext;
import org.jooq.Record;
import org.jooq.impl.DSL;
import org.jooq.impl.SQLDataType;
import org.jooq.impl.TableImpl;

/** The table whose one row lets send() through. It is there while the store is in service. */
final class SendGate extends TableImpl<Record> {
  private static final long serialVersionUID = 1L;
  private static final SendGate TABLE = new SendGate();
  private static final int ROW_ID = 1;

  private SendGate() {
    super(DSL.name("store_send_gate"));
    createField(DSL.name("id"), SQLDataType.INTEGER);
  }

  /** Whether the gate is closed for as long as this record exists. */
  static boolean isClosedBy(String space, String key) {
    return space.equals(StoredRecord.STORE_SPACE) && key.equals(StoredRecord.INCOMPLETE_KEY);
  }

  static void close(KeyedRows rows) {
    rows.delete(TABLE, ROW_ID);
  }

  static void open(KeyedRows rows) {
    rows.put(TABLE, 1, ROW_ID);
  }

  static List<String> openSenders(DSLContext sql, Schema schema) {
    return sql.selectDistinct(DSL.field(DSL.name("sender"), String.class))
        .from(DSL.name(schema.name(), "store_open_senders"))
        .fetch(row -> row.value1());
  }
}
