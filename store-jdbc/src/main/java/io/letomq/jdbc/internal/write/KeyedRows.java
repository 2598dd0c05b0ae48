package io.letomq.jdbc.internal.write;

import io.letomq.jdbc.spi.Rows;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What a group does to rows that are replaced or deleted by key. Only the last change to each key
 * counts.
 */
final class KeyedRows {
  private final Map<String, Replacements<?, ?>> tables = new LinkedHashMap<>();

  private record Replacements<K, R>(KeyedTable<K, R> table, Set<K> deleted, Map<K, List<R>> byKey) {
    void addTo(List<Rows<?>> deletes, List<Rows<?>> inserts) {
      if (!deleted.isEmpty())
        deletes.add(new Rows<>(table.name(), table.key(), List.copyOf(deleted)));
      List<R> rows = new ArrayList<>();
      byKey.values().forEach(rows::addAll);
      if (!rows.isEmpty()) inserts.add(new Rows<>(table.name(), table.columns(), rows));
    }
  }

  @SuppressWarnings("unchecked") // A name has one table.
  private <K, R> Replacements<K, R> of(KeyedTable<K, R> table) {
    return (Replacements<K, R>)
        tables.computeIfAbsent(
            table.name(),
            name -> new Replacements<>(table, new LinkedHashSet<>(), new LinkedHashMap<>()));
  }

  /** Saves a statement, for a key that has no rows by now. */
  <K, R> void insert(KeyedTable<K, R> table, K key, List<R> rows) {
    of(table).byKey().put(key, rows);
  }

  <K, R> void put(KeyedTable<K, R> table, R row) {
    K key = table.keyOf().apply(row);
    delete(table, key);
    insert(table, key, List.of(row));
  }

  <K> void delete(KeyedTable<K, ?> table, K key) {
    of(table).deleted().add(key);
    of(table).byKey().remove(key);
  }

  void addTo(List<Rows<?>> deletes, List<Rows<?>> inserts) {
    for (Replacements<?, ?> table : tables.values()) table.addTo(deletes, inserts);
  }
}
