package io.letomq.core.internal.queue;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A map from 128-bit digests to entries' places, in 40 bytes a row, since a last-value queue may
 * have millions of keys.
 */
final class SlotTable {
  /** Where an entry is, and enough to remove it without reading it. */
  record Row(int lane, long position, long firstPosition, long size, boolean stored) {}

  private static final int HIGH = 0,
      LOW = 1,
      POSITION = 2,
      FIRST_POSITION = 3,
      DETAILS = 4,
      WIDTH = 5;
  private static final int LEAST_ROWS = 8;
  private static final int STORED_BIT = 1 << 4;
  private static final int SIZE_SHIFT = 5;

  /** Open addressing. A position of 0 marks a free row. */
  private long[] cells = new long[LEAST_ROWS * WIDTH];

  private int size;

  long bytes() {
    return (long) cells.length * Long.BYTES;
  }

  /** Whether a few more keys would double it. */
  boolean isAboutToGrow() {
    return size >= cells.length / WIDTH * 5L / 8;
  }

  @Nullable Row get(UUID key) {
    int at = find(key.getMostSignificantBits(), key.getLeastSignificantBits());
    if (cells[at + POSITION] == 0) return null;
    long details = cells[at + DETAILS];
    return new Row(
        (int) (details & (STORED_BIT - 1)),
        cells[at + POSITION],
        cells[at + FIRST_POSITION],
        details >>> SIZE_SHIFT,
        (details & STORED_BIT) != 0);
  }

  void put(UUID key, Row row) {
    int at = find(key.getMostSignificantBits(), key.getLeastSignificantBits());
    if (cells[at + POSITION] == 0) size++;
    cells[at + HIGH] = key.getMostSignificantBits();
    cells[at + LOW] = key.getLeastSignificantBits();
    cells[at + POSITION] = row.position();
    cells[at + FIRST_POSITION] = row.firstPosition();
    cells[at + DETAILS] = (row.size() << SIZE_SHIFT) | (row.stored() ? STORED_BIT : 0) | row.lane();
    if (size > cells.length / WIDTH * 3L / 4) resize(cells.length * 2);
  }

  void remove(UUID key) {
    int at = find(key.getMostSignificantBits(), key.getLeastSignificantBits());
    if (cells[at + POSITION] == 0) return;
    cells[at + POSITION] = 0;
    size--;
    // The rows that follow may have been pushed past the gap, so each is placed again.
    for (at = next(at); cells[at + POSITION] != 0; at = next(at)) {
      int home = find(cells[at + HIGH], cells[at + LOW]);
      if (home != at) {
        System.arraycopy(cells, at, cells, home, WIDTH);
        cells[at + POSITION] = 0;
      }
    }
    if (cells.length > LEAST_ROWS * WIDTH && size < cells.length / WIDTH / 8)
      resize(cells.length / 2);
  }

  private int find(long high, long low) {
    int at = ((int) low & (cells.length / WIDTH - 1)) * WIDTH;
    while (cells[at + POSITION] != 0 && (cells[at + HIGH] != high || cells[at + LOW] != low))
      at = next(at);
    return at;
  }

  private int next(int at) {
    return (at + WIDTH) % cells.length;
  }

  private void resize(int length) {
    long[] old = cells;
    cells = new long[length];
    for (int at = 0; at < old.length; at += WIDTH) {
      if (old[at + POSITION] != 0)
        System.arraycopy(old, at, cells, find(old[at + HIGH], old[at + LOW]), WIDTH);
    }
  }
}
