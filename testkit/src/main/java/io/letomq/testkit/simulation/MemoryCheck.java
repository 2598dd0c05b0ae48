package io.letomq.testkit.simulation;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.budget.MemoryUse;
import io.letomq.core.message.Message;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;

/** Holds one engine to its memory budget. */
final class MemoryCheck {
  /** The most that one step of these clients takes: an upload, a page, or a message. */
  private static final Map<MemoryUse, Long> STEP_BYTES =
      Map.of(
          MemoryUse.COMMITS, 1L << 20, MemoryUse.READS, 3L << 20, MemoryUse.DELIVERIES, 1L << 20);

  private static final Set<MemoryUse> LASTING = EnumSet.of(MemoryUse.CACHE, MemoryUse.INDEXES);

  private final MemoryBudget budget;

  /** What was taken under a higher limit may outlast it. */
  private final Map<MemoryUse, Long> largestShares = new EnumMap<>(MemoryUse.class);

  private final boolean keepsHistory;

  MemoryCheck(MemoryBudget budget, boolean keepsHistory) {
    this.keepsHistory = keepsHistory;
    this.budget = budget;
  }

  void afterStep() {
    for (MemoryUse use : MemoryUse.values()) {
      long used = budget.usedBytes(use);
      long share = largestShares.merge(use, budget.shareBytes(use), Math::max);
      if (keepsHistory) share += historyBytes(use);
      if (used < 0 || used - share > STEP_BYTES.getOrDefault(use, Long.MAX_VALUE))
        throw new AssertionError("%s uses %d bytes of a share of %d".formatted(use, used, share));
    }
  }

  /** Acknowledgements cannot wait, and with history they commit copies of their messages. */
  private long historyBytes(MemoryUse use) {
    return switch (use) {
      // Those that consumers held.
      case COMMITS -> 2 * budget.shareBytes(MemoryUse.DELIVERIES);
      // One slice of those that are only in the store.
      case READS -> largestShares.get(MemoryUse.COMMITS) + Message.MAX_INLINE_BYTES;
      default -> 0;
    };
  }

  void requireAllGivenBack() {
    for (MemoryUse use : MemoryUse.values()) {
      if (!LASTING.contains(use) && budget.usedBytes(use) != 0)
        throw new AssertionError("%s still uses %d bytes".formatted(use, budget.usedBytes(use)));
    }
  }
}
