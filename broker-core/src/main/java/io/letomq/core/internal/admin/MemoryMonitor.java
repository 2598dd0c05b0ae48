package io.letomq.core.internal.admin;

import io.letomq.core.internal.rules.Rules;
import io.letomq.core.management.Overview;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.BrokerSettings;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.Objects;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the log about memory: what is configured, and what is left. */
public final class MemoryMonitor {
  private static final Logger LOG = LoggerFactory.getLogger(MemoryMonitor.class);
  private static final int MIB = 1 << 20;

  private final AdminViews views;
  private final Runtime runtime = Runtime.getRuntime();
  private boolean low;

  MemoryMonitor(AdminViews views) {
    this.views = views;
  }

  /** Warns of sizes that promise more memory than there is. */
  public static void checkSizes(BrokerConfig config) {
    long heapBytes = Runtime.getRuntime().maxMemory();
    long globalBytes = BrokerSettings.globalMaxBytes(config.settings());
    if (globalBytes > heapBytes)
      LOG.warn(
          "global-max-size is {} MiB, but the heap has {} MiB, so memory can run out. Lower it, or raise -Xmx in JAVA_OPTS.",
          globalBytes / MIB,
          heapBytes / MIB);
    Rules rules = new Rules(config);
    double addressBytes =
        Stream.concat(
                config.addresses().stream().map(BrokerConfig.Address::name),
                config.addressSettings().stream()
                    .filter(
                        rule -> rule.settings().find(AddressSettings.MAX_SIZE_BYTES).isPresent())
                    .map(BrokerConfig.Rule::match)
                    .filter(
                        match ->
                            config.addresses().stream()
                                .noneMatch(
                                    address -> config.wildcards().overlap(match, address.name()))))
            .distinct()
            .mapToDouble(
                name ->
                    (double)
                        Math.max(
                            0, rules.policyOf(name).settings().get(AddressSettings.MAX_SIZE_BYTES)))
            .sum();
    long memoryBytes = Math.min(globalBytes, heapBytes);
    if (addressBytes > (double) memoryBytes)
      LOG.warn(
          "The addresses' max-size-bytes add up to {} MiB, more than the {} MiB of {}, so their messages will be paged before they are full. Lower them if that is not meant.",
          (long) (addressBytes / MIB),
          memoryBytes / MIB,
          globalBytes > heapBytes ? "the heap" : "global-max-size");
  }

  void checkMemory(int leastFreePercent) {
    // Garbage makes a heap look full, so what the last collection left has the last word.
    boolean nowLow =
        freePercent(runtime.totalMemory() - runtime.freeMemory()) < leastFreePercent
            && freePercent(survivingBytes()) < leastFreePercent;
    if (nowLow && !low)
      LOG.warn(
          "Memory is low: less than {}% of the {} MiB heap is free. Lower global-max-size, or raise -Xmx in JAVA_OPTS.",
          leastFreePercent, runtime.maxMemory() / MIB);
    else if (low && !nowLow) LOG.info("Memory is no longer low");
    low = nowLow;
  }

  void dump() {
    Overview now = views.overview();
    LOG.info(
        "Status: heap {} of {} MiB, {} threads, {} connections, {} consumers, {} messages in {} queues, {} MiB of them in memory",
        (runtime.totalMemory() - runtime.freeMemory()) / MIB,
        runtime.maxMemory() / MIB,
        ManagementFactory.getThreadMXBean().getThreadCount(),
        now.connections(),
        now.consumers(),
        now.depth(),
        now.queues(),
        now.memoryBytes() / MIB);
  }

  private double freePercent(long usedBytes) {
    return 100 - 100.0 * (double) usedBytes / (double) runtime.maxMemory();
  }

  private static long survivingBytes() {
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getType() == MemoryType.HEAP)
        .map(MemoryPoolMXBean::getCollectionUsage)
        .filter(Objects::nonNull)
        .mapToLong(MemoryUsage::getUsed)
        .sum();
  }
}
