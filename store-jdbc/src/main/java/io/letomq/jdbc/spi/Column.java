package io.letomq.jdbc.spi;

import org.jspecify.annotations.Nullable;

/**
 * A column of a table, and how a row of type {@code R} fills it.
 *
 * @param type Long, Integer, Boolean, String or byte[]
 */
public record Column<R>(String name, Class<?> type, Getter<R, ?> getter) {
  /** Gives the same value each time, and cheaply. */
  public interface Getter<R, V> {
    @Nullable V get(R row);
  }

  public @Nullable Object of(R row) {
    return getter.get(row);
  }

  /** The same column, for rows that hold an {@code R}. It is null where they hold none. */
  public <O> Column<O> within(Getter<O, R> part) {
    Getter<O, Object> nested =
        outer -> {
          R row = part.get(outer);
          return row == null ? null : of(row);
        };
    return new Column<>(name, type, nested);
  }
}
