package io.letomq.journal.internal.index;

import java.util.ArrayList;
import java.util.List;

/**
 * The segments, oldest first, and how much of each is live. A location counts bytes from the
 * journal's very first, and each segment starts where the one before ends.
 */
public final class Segments {
  /** A segment's place in the journal. */
  public record Span(long base, long length) {
    public long end() {
      return base + length;
    }
  }

  private static final class Segment {
    final long base;
    long liveBytes;
    long overheadBytes;

    Segment(long base) {
      this.base = base;
    }
  }

  private final List<Segment> all = new ArrayList<>();
  private long end;
  private long liveBytes;
  private long overheadBytes;

  /** Starts a new head. */
  public void add(long base) {
    all.add(new Segment(base));
    end = base;
  }

  public void extendHead(long bytes) {
    end += bytes;
  }

  /**
   * Notes bytes of the head that the journal spent on its own groups. Were they garbage, reclaiming
   * would never end.
   */
  public void addOverhead(long bytes) {
    all.get(all.size() - 1).overheadBytes += bytes;
    overheadBytes += bytes;
  }

  void addLive(long location, long bytes) {
    all.get(indexOf(location)).liveBytes += bytes;
    liveBytes += bytes;
  }

  /** Forgets the segments below the location. */
  public List<Span> dropBelow(long floor) {
    List<Span> dropped = new ArrayList<>();
    while (oldest().base() < floor) {
      dropped.add(oldest());
      overheadBytes -= all.remove(0).overheadBytes;
    }
    return dropped;
  }

  /** The start of the oldest segment that holds anything live, or else of the head. */
  public long floor() {
    int first = 0;
    while (first < all.size() - 1 && all.get(first).liveBytes == 0) first++;
    return all.get(first).base;
  }

  /** Where they lie, but not what is live in them. */
  void copyTo(Segments copy) {
    all.forEach(segment -> copy.add(segment.base));
    copy.end = end;
  }

  public int count() {
    return all.size();
  }

  public Span oldest() {
    return span(0);
  }

  public Span head() {
    return span(all.size() - 1);
  }

  public Span containing(long location) {
    return span(indexOf(location));
  }

  public long liveBytes() {
    return liveBytes;
  }

  public long garbageBytes() {
    return end - all.get(0).base - liveBytes - overheadBytes;
  }

  private Span span(int index) {
    long base = all.get(index).base;
    return new Span(base, (index + 1 < all.size() ? all.get(index + 1).base : end) - base);
  }

  private int indexOf(long location) {
    int low = 0;
    for (int high = all.size() - 1; low < high; ) {
      int middle = (low + high + 1) >>> 1;
      if (all.get(middle).base <= location) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}
