package io.letomq.testkit.simulation;

import java.util.Set;

/**
 * How one queue is configured. Zero or null turns a rule off.
 *
 * @param colour its filter
 * @param delaysRedelivery by one round after the first failure, two after the second, and then
 *     three
 */
record QueueRules(
    String name,
    String address,
    String colour,
    Set<Trait> traits,
    int ringSize,
    int maxAttempts,
    boolean delaysRedelivery) {
  enum Trait {
    NOT_DURABLE,
    EXCLUSIVE,
    LAST_VALUE,
    NON_DESTRUCTIVE,
    DROPS_EXPIRED,
    GRAVEYARD
  }

  boolean is(Trait trait) {
    return traits.contains(trait);
  }

  /** Whether a newer message can push an older one out. */
  boolean displaces() {
    return is(Trait.LAST_VALUE) || ringSize > 0;
  }

  int redeliveryRounds(int failures) {
    return delaysRedelivery ? Math.min(3, failures) : 0;
  }

  static String selector(String colour) {
    return colour == null ? null : "colour = '" + colour + "'";
  }
}
