package io.letomq.core.store;

import java.io.IOException;
import java.nio.file.FileStore;
import java.util.Map;

/** How full the disk of a store is. */
public record DiskSpace(long usedBytes, long usableBytes) {
  private static final String USED = "disk_used_bytes", USABLE = "disk_usable_bytes";

  public static final DiskSpace UNKNOWN = new DiskSpace(0, 0);

  public static DiskSpace of(FileStore disk) throws IOException {
    return new DiskSpace(disk.getTotalSpace() - disk.getUnallocatedSpace(), disk.getUsableSpace());
  }

  /** From 0 to 1. */
  public double usage() {
    return usedBytes == 0 ? 0 : usedBytes / (double) (usedBytes + usableBytes);
  }

  /** By {@link DiskSettings}, where -1 is no limit. */
  public boolean isOverLimit(int maxUsagePercent, long minFreeBytes) {
    if (minFreeBytes >= 0) return usableBytes < minFreeBytes;
    return maxUsagePercent >= 0 && usage() * 100 > maxUsagePercent;
  }

  /** The reverse of {@link #readings}, for any store. */
  public static DiskSpace in(Map<String, Long> readings) {
    return new DiskSpace(readings.getOrDefault(USED, 0L), readings.getOrDefault(USABLE, 0L));
  }

  /** For {@link StorageManager#readings()}. */
  public Map<String, Long> readings() {
    return Map.of(USED, usedBytes, USABLE, usableBytes);
  }
}
