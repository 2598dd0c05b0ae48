package io.letomq.jdbc.internal.write;

import io.letomq.jdbc.spi.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jooq.Field;
import org.jooq.Table;

/** A table whose rows, of type {@code R}, are replaced or deleted by a key of type {@code K}. */
record KeyedTable<K, R>(
    String name, List<Column<K>> key, Function<R, K> keyOf, List<Column<R>> columns) {
  /** A table that holds nothing but its key. */
  static <K> KeyedTable<K, K> ofKeys(String name, Field<K> key) {
    List<Column<K>> columns = List.of(StoreTables.column(key, value -> value));
    return new KeyedTable<>(name, columns, value -> value, columns);
  }

  static <K, R> KeyedTable<K, R> of(
      String name, List<Column<K>> key, Function<R, K> keyOf, List<Column<R>> others) {
    List<Column<R>> columns = new ArrayList<>();
    for (Column<K> part : key) columns.add(part.within(keyOf::apply));
    columns.addAll(others);
    return new KeyedTable<>(name, key, keyOf, columns);
  }

  static <K, R> KeyedTable<K, R> of(
      Table<?> table, Field<K> key, Function<R, K> keyOf, List<Column<R>> others) {
    return of(
        table.getName(), List.of(StoreTables.<K, K>column(key, value -> value)), keyOf, others);
  }
}
