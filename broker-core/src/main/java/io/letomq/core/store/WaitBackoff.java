package io.letomq.core.store;

/** Each time that a store's writer waits for commits in vain, twice as many groups go without. */
final class WaitBackoff {
  /** So that fewer than one group in a hundred waits in vain. */
  static final int MAX_SKIPS = 255;

  private int skips;
  private int skipsLeft;

  /** Call it once for each group. */
  boolean skipsGroup() {
    if (skipsLeft == 0) return false;
    skipsLeft--;
    return true;
  }

  /** Skips this group, and at least so many more. */
  void skipAtLeast(int groups) {
    skipsLeft = Math.max(skipsLeft - 1, groups);
  }

  void waited(boolean paid) {
    skips = paid ? 0 : Math.min(2 * skips + 1, MAX_SKIPS);
    skipsLeft = skips;
  }
}
