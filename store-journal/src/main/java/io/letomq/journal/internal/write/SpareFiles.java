package io.letomq.journal.internal.write;

import static java.util.Objects.requireNonNullElse;

import io.letomq.core.store.DiskSpace;
import io.letomq.core.store.StoreListener;
import io.letomq.journal.internal.disk.Disk;
import io.letomq.journal.internal.disk.JournalFiles;
import io.letomq.journal.internal.disk.JournalSizes;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The spare files, and with them the verdict on whether the disk is full. Spares are written in
 * advance, so that a sync changes no metadata, and so that they are there when something else fills
 * the disk. Any thread may ask.
 */
public final class SpareFiles {
  private static final Logger LOG = LoggerFactory.getLogger(SpareFiles.class);

  /**
   * Reclaimed files kept beyond the reserve, so that steady traffic reuses files and never has to
   * fill a new one.
   */
  private static final int EXTRA_SPARES = 4;

  private final Disk disk;
  private final JournalSizes tuning;
  private final StoreListener listener;
  private final Deque<String> spares = new ArrayDeque<>();
  private long nextNumber;
  private @Nullable String allocationFailure;
  private volatile boolean lacking;
  private volatile boolean stuckCommit;
  private volatile boolean full;
  private volatile DiskSpace space = DiskSpace.UNKNOWN;
  private boolean indexFull;
  private boolean toldFull;

  public SpareFiles(Disk disk, JournalSizes tuning, StoreListener listener, JournalFiles listing)
      throws IOException {
    this.disk = disk;
    this.tuning = tuning;
    this.listener = listener;
    for (long number : listing.spares()) {
      String name = JournalFiles.spareName(number);
      boolean whole;
      try (Disk.File file = disk.open(name)) {
        whole = file.size() == tuning.segmentBytes();
      }
      if (whole) spares.add(name);
      else disk.deleteIfPresent(name);
      nextNumber = number + 1;
    }
  }

  /** Senders are asked to wait. */
  public boolean isFull() {
    return full;
  }

  /** The disk has no room to make the reserve whole. */
  boolean isLacking() {
    return lacking;
  }

  /** Only what reclaiming needs is left. */
  boolean isExhausted() {
    return lacking && count() < JournalSizes.RECLAIMING_SPARES;
  }

  synchronized int count() {
    return spares.size();
  }

  boolean wantsNewFile() {
    return count() < tuning.reserveSpares();
  }

  boolean wantsReclaimedFile() {
    return count() < tuning.reserveSpares() + (full ? 0 : EXTRA_SPARES);
  }

  synchronized String newName() {
    return JournalFiles.spareName(nextNumber++);
  }

  synchronized void add(String name) {
    spares.add(name);
  }

  synchronized @Nullable String take() {
    return spares.poll();
  }

  /** Notes whether the disk gave space when asked, since a quota does not show in its figures. */
  synchronized void noteAllocation(@Nullable IOException failure) throws IOException {
    allocationFailure = failure == null ? null : String.valueOf(failure.getMessage());
    assess();
  }

  /** Notes whether a commit waits for room that reclaiming cannot find. */
  void noteStuckCommit(boolean stuck) throws IOException {
    if (stuck == stuckCommit) return;
    stuckCommit = stuck;
    assess();
  }

  /** The writer notes what the index takes. A full one holds senders as a full disk does. */
  void noteIndexBytes(long bytes) {
    if (indexFull == (bytes > tuning.maxIndexBytes() / 32 * (indexFull ? 31 : 32))) return;
    synchronized (this) {
      indexFull = !indexFull;
      tellListener();
    }
    if (indexFull)
      LOG.warn(
          "The index of {} takes {} MiB, which is all that it may have of the heap. Senders wait until messages are consumed. A larger heap, or PostgreSQL, holds more.",
          disk.folder(),
          bytes >> 20);
    else LOG.info("The index of {} has room again.", disk.folder());
  }

  public boolean hasStuckCommit() {
    return stuckCommit;
  }

  /** As it was at the last look. */
  public DiskSpace space() {
    return space;
  }

  /** Looks at the disk, and tells the listener if the verdict has changed. */
  public synchronized void assess() throws IOException {
    space = disk.space();
    long missingBytes = (tuning.reserveSpares() - spares.size()) * tuning.segmentBytes();
    lacking = missingBytes > 0 && (allocationFailure != null || space.usableBytes() < missingBytes);
    if (full == (lacking || stuckCommit || tuning.isOverLimit(space))) return;
    full = !full;
    if (!full) {
      LOG.info("The disk of {} has room again, so senders go on.", disk.folder());
    } else if (stuckCommit) {
      LOG.warn(
          "The disk of {} has no room for the next commit. All clients wait until space is freed.",
          disk.folder());
    } else if (lacking) {
      LOG.warn(
          "The disk of {} has no room for the journal's reserve of {} MiB ({}). Senders wait until messages are consumed or space is freed.",
          disk.folder(),
          (tuning.reserveSpares() * tuning.segmentBytes()) >> 20,
          requireNonNullElse(allocationFailure, (space.usableBytes() >> 20) + " MiB free"));
    } else {
      LOG.warn(
          "The disk of {} is past {}, with {} MiB free. Senders wait until messages are consumed or space is freed.",
          disk.folder(),
          tuning.minFreeBytes() >= 0 ? "min-disk-free" : "max-disk-usage",
          space.usableBytes() >> 20);
    }
    tellListener();
  }

  private void tellListener() {
    if (toldFull == (full || indexFull)) return;
    toldFull = !toldFull;
    listener.full(toldFull);
  }
}
