package io.letomq.cli.internal.output;

import io.letomq.cli.internal.logging.Logging;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.IntPredicate;

/** Rows of text in aligned columns. No cell can break a line or steer a terminal. */
public final class Columns {
  private final List<List<String>> rows = new ArrayList<>();
  private final int[] widths;
  private final IntPredicate isNumeric;

  /** Numeric columns, which are told by their index, are aligned to the right. */
  public Columns(List<String> headings, IntPredicate isNumeric) {
    this.widths = new int[headings.size()];
    this.isNumeric = isNumeric;
    add(headings);
  }

  public void add(List<String> cells) {
    List<String> row = cells.stream().map(Logging::oneLine).toList();
    Arrays.setAll(widths, column -> Math.max(widths[column], row.get(column).length()));
    rows.add(row);
  }

  /** Call it after the last row. */
  public void underlineHeadings() {
    rows.add(1, Arrays.stream(widths).mapToObj("-"::repeat).toList());
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    for (List<String> row : rows) {
      StringJoiner line = new StringJoiner("  ");
      for (int column = 0; column < widths.length; column++) {
        String cell = row.get(column);
        String padding = " ".repeat(widths[column] - cell.length());
        line.add(isNumeric.test(column) ? padding + cell : cell + padding);
      }
      text.append(line.toString().stripTrailing()).append('\n');
    }
    return text.toString();
  }
}
