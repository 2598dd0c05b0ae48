package io.letomq.core.internal.routing;

import java.util.UUID;

/**
 * The digests of consecutive duplicate ids, found by value and dropped from the front. Each has a
 * sequence number, and takes about 25 bytes.
 */
final class IdRing {
  static final long ABSENT = -1;

  /** A place whose id a restart has voided. */
  static final byte GAP = 0;

  static final byte TRANSIENT = 1;
  static final byte DURABLE = 2;

  private static final int SLOT_BYTES = 25;

  private long[] digests = {};
  private byte[] kinds = {};

  /** Hash chains, newest first, of slots plus one. */
  private int[] heads = {};

  private int[] older = {};
  private long first;
  private long next;

  IdRing(long first) {
    this.first = first;
    this.next = first;
  }

  long first() {
    return first;
  }

  long next() {
    return next;
  }

  long bytes() {
    return (long) kinds.length * SLOT_BYTES;
  }

  byte kindAt(long sequence) {
    return kinds[slot(sequence)];
  }

  long highAt(long sequence) {
    return digests[2 * slot(sequence)];
  }

  long lowAt(long sequence) {
    return digests[2 * slot(sequence) + 1];
  }

  /** The sequence number, or {@link #ABSENT}. */
  long find(UUID digest) {
    if (first == next) return ABSENT;
    long low = digest.getLeastSignificantBits();
    for (int at = heads[bucket(low)] - 1; at >= 0; at = older[at] - 1) {
      if (digests[2 * at + 1] == low && digests[2 * at] == digest.getMostSignificantBits())
        return first + Math.floorMod(at - slot(first), kinds.length);
    }
    return ABSENT;
  }

  /** Leaves gaps up to the sequence number, and ignores one that it has passed. */
  void put(long sequence, byte kind, long high, long low) {
    skipTo(sequence);
    if (sequence == next) append(kind, high, low);
  }

  void skipTo(long sequence) {
    while (next < sequence) append(GAP, 0, 0);
  }

  void putAll(IdRing later) {
    for (long at = later.first; at < later.next; at++)
      put(at, later.kindAt(at), later.highAt(at), later.lowAt(at));
    skipTo(later.next);
  }

  void dropBefore(long sequence) {
    for (; first < Math.min(sequence, next); first++) {
      int slot = slot(first);
      if (kinds[slot] == GAP) continue;
      // The oldest is the last of its chain.
      int bucket = bucket(digests[2 * slot + 1]);
      int at = heads[bucket] - 1;
      if (at == slot) heads[bucket] = 0;
      else {
        while (older[at] - 1 != slot) at = older[at] - 1;
        older[at] = 0;
      }
    }
  }

  private void append(byte kind, long high, long low) {
    if (next - first == kinds.length) grow();
    int slot = slot(next++);
    kinds[slot] = kind;
    if (kind == GAP) return;
    digests[2 * slot] = high;
    digests[2 * slot + 1] = low;
    older[slot] = heads[bucket(low)];
    heads[bucket(low)] = slot + 1;
  }

  private void grow() {
    IdRing larger = new IdRing(first);
    larger.reserve(kinds.length + kinds.length / 4 + 2);
    larger.putAll(this);
    digests = larger.digests;
    kinds = larger.kinds;
    heads = larger.heads;
    older = larger.older;
  }

  /** For an empty ring. */
  void reserve(int slots) {
    digests = new long[2 * slots];
    kinds = new byte[slots];
    heads = new int[slots];
    older = new int[slots];
  }

  private int slot(long sequence) {
    return (int) (sequence % kinds.length);
  }

  private int bucket(long low) {
    return Math.floorMod((int) low, heads.length);
  }
}
