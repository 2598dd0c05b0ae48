package io.letomq.journal.internal.disk;

import io.letomq.core.store.DiskSettings;
import io.letomq.core.store.DiskSpace;
import io.letomq.core.store.StoreContext;

/**
 * The sizes that a journal works with.
 *
 * @param underWayBytes what may still arrive after the listener has heard that the disk is full
 * @param maxUsagePercent -1 for no limit
 * @param minFreeBytes -1 to go by the percentage
 * @param maxIndexBytes the heap that the index may take before senders wait
 */
public record JournalSizes(
    long segmentBytes,
    long underWayBytes,
    int maxUsagePercent,
    long minFreeBytes,
    long maxIndexBytes) {
  /**
   * Spare files that commits leave to reclaiming on a full disk, since only that can win space
   * back.
   */
  public static final int RECLAIMING_SPARES = 2;

  private static final long UNDER_WAY_BYTES = 32 * 1024 * 1024;

  /** The index may have a third of the heap, of which global-max-size has half by default. */
  public JournalSizes(
      long segmentBytes, long underWayBytes, int maxUsagePercent, long minFreeBytes) {
    this(
        segmentBytes,
        underWayBytes,
        maxUsagePercent,
        minFreeBytes,
        Runtime.getRuntime().maxMemory() / 3);
  }

  public static JournalSizes of(StoreContext context) {
    return new JournalSizes(
        context.settings().get(JournalSettings.FILE_SIZE),
        UNDER_WAY_BYTES,
        context.broker().get(DiskSettings.MAX_DISK_USAGE),
        context.broker().get(DiskSettings.MIN_DISK_FREE));
  }

  /**
   * The spare files kept in reserve: for the commits under way, one for acknowledgements, and those
   * for reclaiming.
   */
  public int reserveSpares() {
    return (int) ((underWayBytes + segmentBytes - 1) / segmentBytes) + 1 + RECLAIMING_SPARES;
  }

  public boolean isOverLimit(DiskSpace space) {
    return space.isOverLimit(maxUsagePercent, minFreeBytes);
  }
}
