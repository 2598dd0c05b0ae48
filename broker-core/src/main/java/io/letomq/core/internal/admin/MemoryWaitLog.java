package io.letomq.core.internal.admin;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.budget.MemoryUse;
import java.util.EnumMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the log when work has been waiting for memory, and what would help. */
final class MemoryWaitLog {
  static final long PERIOD_MS = 1000;

  private static final Logger LOG = LoggerFactory.getLogger(MemoryWaitLog.class);
  private static final int PATIENCE_PERIODS = 5;
  private static final int REPEAT_PERIODS = 60;

  private final MemoryBudget budget;
  private final Map<MemoryUse, Integer> periodsWaited = new EnumMap<>(MemoryUse.class);

  MemoryWaitLog(MemoryBudget budget) {
    this.budget = budget;
  }

  void check() {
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
}
