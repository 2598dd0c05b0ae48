package io.letomq.core.budget;

import java.util.Locale;

/** What draws on the {@link MemoryBudget}, and the most that it may have of it. */
public enum MemoryUse {
  /** Messages that queues keep at hand, and their unsettled entries. */
  QUEUES(6),
  /** Open and prepared transactions. */
  TRANSACTIONS(8),
  /** The parts of messages whose end has not been read yet. */
  ARRIVING(2, 4 << 20),
  /** Whole messages and chunks that have been read from sockets and are not yet durable. */
  INPUT(2),
  /** The store's copy of the commits under way. */
  COMMITS(1),
  /** Reads of the store that are under way. */
  READS(1),
  /** What was read lately, and can be read again. */
  CACHE(1),
  /** Messages that consumers have been handed and that are not yet written. */
  DELIVERIES(2, 4 << 20),
  /** Copies of those in another protocol's encoding. */
  CONVERSIONS(2, 4 << 20),
  /** Bytes that wait for a socket to take them. */
  OUTPUT(2, 4 << 20),
  /** Duplicate ids, and the keys of groups and last values. */
  INDEXES(2);

  final int sixteenths;

  /** With less, a tiny budget would take turns between consumers for nothing. */
  final long leastBytes;

  MemoryUse(int sixteenths) {
    this(sixteenths, 0);
  }

  MemoryUse(int sixteenths, long leastBytes) {
    this.sixteenths = sixteenths;
    this.leastBytes = leastBytes;
  }

  /** As in metrics and the log. */
  public String key() {
    return name().toLowerCase(Locale.ROOT);
  }
}
