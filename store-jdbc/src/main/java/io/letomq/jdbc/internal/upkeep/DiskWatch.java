package io.letomq.jdbc.internal.upkeep;

import io.letomq.core.store.DiskSettings;
import io.letomq.core.store.DiskSpace;
import io.letomq.core.store.StoreContext;
import io.letomq.core.store.StoreListener;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Holds senders back while an embedded database's disk is nearly full, since H2 cannot even delete
 * on a full one.
 */
public final class DiskWatch {
  private static final Logger LOG = LoggerFactory.getLogger(DiskWatch.class);

  private static final long PERIOD_MS = 1000;

  private final Path file;
  private final StoreListener listener;
  private final int maxUsagePercent;
  private final long minFreeBytes;
  private volatile boolean full;
  private volatile DiskSpace space = DiskSpace.UNKNOWN;

  public DiskWatch(Path file, StoreContext context) {
    this.file = file;
    listener = context.listener();
    maxUsagePercent = context.broker().get(DiskSettings.MAX_DISK_USAGE);
    minFreeBytes = context.broker().get(DiskSettings.MIN_DISK_FREE);
  }

  public Map<String, Long> readings() {
    return space.readings();
  }

  public boolean isFull() {
    return full;
  }

  public void run() throws InterruptedException {
    for (; ; Thread.sleep(PERIOD_MS)) check();
  }

  private void check() {
    try {
      space = DiskSpace.of(Files.getFileStore(file));
      boolean isFull = space.isOverLimit(maxUsagePercent, minFreeBytes);
      if (isFull == full) return;
      full = isFull;
      if (full)
        LOG.warn(
            "Senders wait, because the disk of {} has only {} MiB free. Free some, or change max-disk-usage or min-disk-free.",
            file,
            space.usableBytes() >> 20);
      else LOG.info("The disk of {} has room again", file);
      listener.full(full);
    } catch (IOException error) {
      LOG.debug("Cannot measure the disk of {}", file, error);
    }
  }
}
