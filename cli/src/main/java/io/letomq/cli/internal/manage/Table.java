package io.letomq.cli.internal.manage;

import io.letomq.cli.internal.output.Columns;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** Prints JSON objects as aligned columns. */
final class Table {
  private record Column(String heading, boolean numeric, Function<JsonNode, String> cell) {}

  private final List<Column> columns = new ArrayList<>();
  private final String whenEmpty;

  Table(String whenEmpty) {
    this.whenEmpty = whenEmpty;
  }

  Table text(String heading, String key) {
    return text(heading, row -> plain(row.path(key)));
  }

  Table text(String heading, Function<JsonNode, String> cell) {
    columns.add(new Column(heading, false, cell));
    return this;
  }

  Table number(String heading, String key) {
    columns.add(new Column(heading, true, row -> plain(row.path(key))));
    return this;
  }

  Table time(String heading, String key) {
    return text(heading, row -> Instant.ofEpochSecond(row.path(key).asLong() / 1000).toString());
  }

  Table age(String heading, String key) {
    columns.add(new Column(heading, true, row -> age(row.path(key).asLong())));
    return this;
  }

  void print(Collection<JsonNode> rows) {
    if (rows.isEmpty()) {
      System.err.println(whenEmpty);
      return;
    }
    Columns table =
        new Columns(
            columns.stream().map(Column::heading).toList(), index -> columns.get(index).numeric());
    rows.forEach(
        row -> table.add(columns.stream().map(column -> column.cell().apply(row)).toList()));
    System.out.print(table);
  }

  private static String plain(JsonNode value) {
    if (value.isArray())
      return value.valueStream().map(Table::plain).collect(Collectors.joining(", "));
    return value.isNull() ? "" : value.asString("");
  }

  private static String age(long ms) {
    Duration age = Duration.ofMillis(ms);
    if (age.toDays() > 1) return age.toDays() + "d";
    if (age.toHours() > 1) return age.toHours() + "h";
    if (age.toMinutes() > 1) return age.toMinutes() + "m";
    return ms == 0 ? "-" : age.toSeconds() + "s";
  }
}
