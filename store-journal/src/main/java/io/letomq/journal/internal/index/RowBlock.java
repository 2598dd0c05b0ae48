package io.letomq.journal.internal.index;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A run of a lane's rows, in order, kept as columns of primitives. A column holds each value's
 * distance from the block's first, so it costs nothing while all are equal, four bytes a row while
 * they are near, and else eight.
 */
final class RowBlock {
  static final int MAX_ROWS = 256;

  private static final int DUE = 0,
      POSITION = 1,
      LOCATION = 2,
      SHARE = 3,
      SIZE = 4,
      EXPIRY = 5,
      BODY = 6,
      STATE = 7;
  private static final int COLUMNS = 8;

  private static final int OWN_BYTES = 200;
  private static final int ARRAY_BYTES = 16;

  private final HeapCount heap;
  private final long[] origins = new long[COLUMNS];

  /** The low half of each column's distances, then the high half; null while all zero. */
  private final int[] @Nullable [] halves = new int[2 * COLUMNS][];

  private int capacity;

  /** The first row's index. Most removals are at the front, and only move this. */
  private int first;

  private int size;

  /** No row expires before this. */
  private long earliestExpiryMs = Long.MAX_VALUE;

  /** A frozen copy of the index may read it, so its rows must stay as they are. */
  private boolean shared;

  RowBlock(int capacity, HeapCount heap) {
    this.capacity = capacity;
    this.heap = heap;
    heap.bytes += OWN_BYTES;
  }

  /** It is no longer part of the index. */
  void release() {
    long bytes = OWN_BYTES;
    for (int[] values : halves) {
      if (values != null) bytes += ARRAY_BYTES + (long) Integer.BYTES * values.length;
    }
    heap.bytes -= bytes;
    if (shared) heap.frozenBytes += bytes;
  }

  void share() {
    shared = true;
  }

  boolean isShared() {
    return shared;
  }

  int size() {
    return size;
  }

  IndexRow get(int row) {
    long state = value(STATE, row);
    return new IndexRow(
        value(DUE, row),
        value(POSITION, row),
        value(LOCATION, row),
        value(SHARE, row),
        value(SIZE, row),
        value(EXPIRY, row),
        value(BODY, row),
        (int) (state >> 1),
        (state & 1) != 0);
  }

  void set(int row, IndexRow value) {
    store(DUE, row, value.dueMs());
    store(POSITION, row, value.position());
    store(LOCATION, row, value.location());
    store(SHARE, row, value.shareBytes());
    store(SIZE, row, value.messageBytes());
    store(EXPIRY, row, value.expiresAtMs());
    store(BODY, row, value.largeBodyId());
    store(STATE, row, ((long) value.deliveryCount() << 1) | (value.spilled() ? 1 : 0));
    if (value.expiresAtMs() != 0)
      earliestExpiryMs = Math.min(earliestExpiryMs, value.expiresAtMs());
  }

  void insert(int row, IndexRow value) {
    if (first + size == capacity) makeRoom();
    move(first + row, first + row + 1, size - row);
    size++;
    set(row, value);
  }

  void remove(int row) {
    move(first, first + 1, row);
    first++;
    size--;
  }

  void append(RowBlock source, int fromRow, int toRow) {
    for (int row = fromRow; row < toRow; row++) insert(size, source.get(row));
  }

  /** How the row sorts against the key. */
  int compare(int row, long dueMs, long position) {
    int byDue = Long.compare(value(DUE, row), dueMs);
    return byDue != 0 ? byDue : Long.compare(value(POSITION, row), position);
  }

  /** The first row that is not before the key, or the size. */
  int ceiling(long dueMs, long position) {
    if (compare(0, dueMs, position) >= 0) return 0;
    if (compare(size - 1, dueMs, position) < 0) return size;
    int low = 1;
    for (int high = size - 1; low < high; ) {
      int middle = (low + high) >>> 1;
      if (compare(middle, dueMs, position) < 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  boolean hasExpiredBy(long timeMs) {
    if (earliestExpiryMs > timeMs) return false;
    earliestExpiryMs = Long.MAX_VALUE;
    for (int row = 0; row < size; row++) {
      long expiry = value(EXPIRY, row);
      if (expiry != 0) earliestExpiryMs = Math.min(earliestExpiryMs, expiry);
    }
    return earliestExpiryMs <= timeMs;
  }

  private long value(int column, int row) {
    return origins[column]
        + half(column, row)
        + ((long) half(COLUMNS + column, row) << Integer.SIZE);
  }

  private int half(int index, int row) {
    int[] values = halves[index];
    return values == null ? 0 : values[first + row];
  }

  private void store(int column, int row, long value) {
    if (size == 1) origins[column] = value;
    long distance = value - origins[column];
    int low = (int) distance;
    storeHalf(column, row, low);
    storeHalf(COLUMNS + column, row, (int) ((distance - low) >> Integer.SIZE));
  }

  private void storeHalf(int index, int row, int value) {
    int[] values = halves[index];
    if (values == null) {
      if (value == 0) return;
      values = new int[capacity];
      heap.bytes += ARRAY_BYTES + (long) Integer.BYTES * capacity;
      halves[index] = values;
    }
    values[first + row] = value;
  }

  private void move(int from, int to, int count) {
    if (count == 0) return;
    for (int[] values : halves) {
      if (values != null) System.arraycopy(values, from, values, to, count);
    }
  }

  private void makeRoom() {
    capacity = Math.min(MAX_ROWS, Math.max(4, 2 * size));
    for (int index = 0; index < halves.length; index++) {
      int[] values = halves[index];
      if (values == null) continue;
      halves[index] = Arrays.copyOfRange(values, first, first + capacity);
      heap.bytes += (long) Integer.BYTES * (capacity - values.length);
    }
    first = 0;
  }
}
