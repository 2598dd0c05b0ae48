package io.letomq.core.internal.admin;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.budget.MemoryUse;
import io.letomq.core.internal.rules.Rules;
import io.letomq.core.management.MonitoringSettings;
import io.letomq.core.management.Overview;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.BrokerSettings;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the log about memory: what is configured, what is left, and what waits for it. */
public final class MemoryMonitor {
  static final long WAIT_PERIOD_MS = 1000;

  private static final Logger LOG = LoggerFactory.getLogger(MemoryMonitor.class);
  private static final int MIB = 1 << 20;
  private static final int PATIENCE_PERIODS = 5;
  private static final int REPEAT_PERIODS = 60;

  private final AdminViews views;
  private final MemoryBudget budget;
  private final Map<MemoryUse, Integer> periodsWaited = new EnumMap<>(MemoryUse.class);
  private final Runtime runtime = Runtime.getRuntime();
  private boolean low;

  MemoryMonitor(AdminViews views, MemoryBudget budget) {
    this.views = views;
    this.budget = budget;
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
    List<String> declared = config.addresses().stream().map(BrokerConfig.Address::name).toList();
    Set<String> names = new HashSet<>(declared);
    for (BrokerConfig.Rule rule : config.addressSettings()) {
      if (rule.settings().find(AddressSettings.MAX_SIZE_BYTES).isPresent()
          && declared.stream().noneMatch(name -> config.wildcards().overlap(rule.match(), name)))
        names.add(rule.match());
    }
    double addressBytes = 0;
    for (String name : names) {
      long maxBytes = rules.policyOf(name).settings().get(AddressSettings.MAX_SIZE_BYTES);
      addressBytes += (double) Math.max(0, maxBytes);
    }
    long memoryBytes = Math.min(globalBytes, heapBytes);
    if (addressBytes > (double) memoryBytes)
      LOG.warn(
          "The addresses' max-size-bytes add up to {} MiB, more than the {} MiB of {}, so their messages will be paged before they are full. Lower them if that is not meant.",
          (long) (addressBytes / MIB),
          memoryBytes / MIB,
          globalBytes > heapBytes ? "the heap" : "global-max-size");
  }

  void checkHeap() {
    int leastFreePercent =
        views.topology().rules().get(MonitoringSettings.MEMORY_WARNING_THRESHOLD);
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

  /** Says when work has been waiting for memory, and what would help. */
  void checkWaits() {
    for (MemoryUse use : MemoryUse.values()) {
      int waiting = budget.waiting(use);
      if (waiting == 0) periodsWaited.remove(use);
      else if (periodsWaited.merge(use, 1, Integer::sum) % REPEAT_PERIODS == PATIENCE_PERIODS)
        LOG.warn(
            "Short of memory, {} {}: '{}' has {} KiB, of a share of {} KiB. Nothing is lost. Raising global-max-size, and -Xmx in JAVA_OPTS with it, would let more go on at once.",
            waiting,
            waiters(use),
            use.key(),
            budget.usedBytes(use) >> 10,
            budget.shareBytes(use) >> 10);
    }
  }

  private static String waiters(MemoryUse use) {
    return switch (use) {
      case ARRIVING -> "connections wait to be read";
      case COMMITS -> "senders, or queues that move messages, wait for the store";
      case READS -> "queues wait to read the store";
      case DELIVERIES, CONVERSIONS -> "consumers wait behind others that read slowly";
      default -> "tasks wait";
    };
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
