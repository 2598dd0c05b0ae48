package io.letomq.core.internal.commit;

import io.letomq.core.store.Change;
import java.util.random.RandomGenerator;

/**
 * Numbers that are never used twice in a store. The store's mark is raised ahead of them, a block
 * at a time.
 */
public final class Ids {
  private static final long BLOCK = 1_000_000;

  /**
   * Ids start this far ahead of the queues' positions. SQL shows both, and a position that is given
   * for an id by mistake must name no other message.
   */
  private static final long LEAD = 1_000_000_000;

  private final CommitBatcher log;
  private final long recoveredMark;
  private long mark;
  private long last;

  public Ids(CommitBatcher log, long storedMark, RandomGenerator random) {
    this.log = log;
    // After a restore, the numbers that followed this mark are in receipts that clients still hold.
    this.recoveredMark = storedMark == 0 ? 0 : storedMark + random.nextLong(LEAD);
    this.mark = storedMark;

    this.last = recoveredMark + LEAD;
  }

  /** No id or position from before this activation is higher. */
  public long recoveredMark() {
    return recoveredMark;
  }

  /** No id or position so far is higher. The store has it with the current commit. */
  public long mark() {
    return mark;
  }

  public long next() {
    return covered(++last);
  }

  /** For a number from another counter, such as a queue's positions. */
  public long covered(long number) {
    if (number > mark) {
      mark = number - 1 + BLOCK;
      log.add(new Change.RaiseMark(mark));
    }
    return number;
  }
}
