package io.letomq.testkit.simulation;

import java.util.HashSet;
import java.util.Set;

/** One message in one queue of the model. */
final class Copy extends Item {
  /**
   * When it took its place. Within a round only the sends of one stream have a known order.
   *
   * @param stream null for none
   */
  record Arrival(int earliestRound, int latestRound, Object stream, long sequence) {
    boolean isSurelyBefore(Arrival other) {
      return latestRound < other.earliestRound || isEarlierInStream(other);
    }

    boolean isEarlierInStream(Arrival other) {
      return stream != null && stream == other.stream && sequence < other.sequence;
    }
  }

  final QueueModel queue;
  final Sent sent;

  /** In a graveyard, the queue that it came from; else empty. */
  final String origin;

  final Set<ConsumerModel> hiddenFrom = new HashSet<>();
  Arrival arrival;
  int dueRound;
  int expiryRound;
  int failures;
  int failuresAtRoundStart;

  /** The latest round in which it became deliverable. */
  int readyRound;

  /** A consumer, a transaction or a prepared branch has it. */
  boolean held;

  Copy(QueueModel queue, Sent sent, String origin) {
    this.queue = queue;
    this.sent = sent;
    this.origin = origin;
  }

  String key() {
    return sent.number() + origin;
  }

  boolean isWaiting() {
    return !held && removedBy == null;
  }

  boolean isReadyIn(int round) {
    return isWaiting() && dueRound <= round;
  }

  /** A last value must keep its position, so its redelivery delay is only a timer. */
  boolean isDelayedInMemory() {
    return failures > 0 && sent.key() != null && queue.rules.is(QueueRules.Trait.LAST_VALUE);
  }

  boolean hasExpiredIn(int round) {
    return expiryRound != 0 && expiryRound <= round;
  }

  boolean surelyRanksAhead(Copy other) {
    return sent.priority() != other.sent.priority()
        ? sent.priority() > other.sent.priority()
        : arrival.isSurelyBefore(other.arrival);
  }

  @Override
  boolean isDurable() {
    return sent.durable() && !queue.rules.is(QueueRules.Trait.NOT_DURABLE);
  }

  @Override
  boolean mayBeDisplaced() {
    return queue.mayDisplace(this);
  }

  @Override
  public String toString() {
    return "#"
        + sent.number()
        + " in "
        + queue.rules.name()
        + (origin.isEmpty() ? "" : " from " + origin);
  }
}
