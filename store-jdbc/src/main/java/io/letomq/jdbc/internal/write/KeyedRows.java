package io.letomq.jdbc.internal.write;

import io.letomq.jdbc.spi.Rows;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What a group does to rows that are replaced or deleted by key. Only the last change to each key
 * counts.
 */
public final class KeyedRows {
  private final Map<String, Replacements<?, ?>> tables = new LinkedHashMap<>();

  private record Replacements<K, R>(KeyedTable<K, R> table, Map<K, List<R>> byKey) {
    void addTo(List<Rows<?>> deletes, List<Rows<?>> inserts) {
      deletes.add(new Rows<>(table.name(), table.key(), List.copyOf(byKey.keySet())));
      List<R> rows = new ArrayList<>();
      byKey.values().forEach(rows::addAll);
      if (!rows.isEmpty()) inserts.add(new Rows<>(table.name(), table.columns(), rows));
    }
  }

  /** Leaves these rows, and no others, under the key. */
  @SuppressWarnings("unchecked") // A name has one table.
  <K, R> void replace(KeyedTable<K, R> table, K key, List<R> rows) {
    Replacements<?, ?> known =
        tables.computeIfAbsent(
            table.name(), name -> new Replacements<>(table, new LinkedHashMap<>()));
    ((Replacements<K, R>) known).byKey().put(key, rows);
  }

  public <K, R> void put(KeyedTable<K, R> table, R row) {
    replace(table, table.keyOf().apply(row), List.of(row));
  }

  public <K> void delete(KeyedTable<K, ?> table, K key) {
    replace(table, key, List.of());
  }

  void addTo(List<Rows<?>> deletes, List<Rows<?>> inserts) {
    for (Replacements<?, ?> table : tables.values()) table.addTo(deletes, inserts);
  }
}
