package io.letomq.jdbc.internal.database;

import static io.letomq.jdbc.internal.Tables.STORE_ENTRIES;

import java.util.List;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;

/** Keys of several columns, and conditions on them. */
public final class Keys {
  /** The primary key of store_entries. */
  public static final List<Field<?>> ENTRY =
      List.of(
          STORE_ENTRIES.SPILL_EPOCH,
          STORE_ENTRIES.QUEUE_ID,
          STORE_ENTRIES.LANE,
          STORE_ENTRIES.DUE_MS,
          STORE_ENTRIES.POSITION);

  private Keys() {}

  /**
   * The keys that follow this one. It is said in two ways, because PostgreSQL finds its place in an
   * index only by a comparison of rows, and InnoDB only by one of single columns.
   */
  public static Condition after(List<? extends Field<?>> columns, Object... key) {
    Condition byColumn = DSL.falseCondition();
    for (int i = key.length - 1; i >= 0; i--) {
      Field<Object> column = columns.get(i).coerce(Object.class);
      Field<Object> value = DSL.inline(key[i]);
      byColumn =
          i == key.length - 1
              ? column.gt(value)
              : column.gt(value).or(column.eq(value).and(byColumn));
    }
    return DSL.row(columns).gt(key).and(byColumn);
  }
}
