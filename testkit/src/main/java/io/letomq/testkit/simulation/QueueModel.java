package io.letomq.testkit.simulation;

import static io.letomq.testkit.simulation.QueueRules.Trait.EXCLUSIVE;
import static io.letomq.testkit.simulation.QueueRules.Trait.GRAVEYARD;
import static io.letomq.testkit.simulation.QueueRules.Trait.LAST_VALUE;
import static io.letomq.testkit.simulation.QueueRules.Trait.NON_DESTRUCTIVE;

import io.letomq.core.message.Message;
import io.letomq.core.message.Notes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntSupplier;
import java.util.stream.Stream;

/** What one queue should hold, and the judge of what its consumers get. */
final class QueueModel extends Item {
  /**
   * The consumer went past a copy. That is right only if another consumer, whose callback comes
   * later, has it.
   */
  private record Overtaking(Copy passed, ConsumerModel consumer, String how) {}

  final QueueRules rules;

  /** Those removed in this round are still here, since a crash may bring them back. */
  final Map<String, Copy> copies = new LinkedHashMap<>();

  boolean exists;

  private final IntSupplier round;
  private final List<ConsumerModel> consumers = new ArrayList<>();
  private final Map<String, ConsumerModel> groupOwners = new HashMap<>();
  private final List<Overtaking> overtakings = new ArrayList<>();

  /** A delivery may have been on its way to a consumer that closed, and come back unseen. */
  private boolean consumerLeftThisRound;

  QueueModel(QueueRules rules, IntSupplier round) {
    this.rules = rules;
    this.round = round;
    exists = !rules.name().equals(Topology.SUBSCRIPTION);
  }

  @Override
  boolean isDurable() {
    return true;
  }

  boolean hasConsumers() {
    return !consumers.isEmpty();
  }

  /** The model's copy of a message that the broker has shown in this queue. */
  Copy copyOf(Message message) {
    Object origin = rules.is(GRAVEYARD) ? message.header().notes().get(Notes.ORIG_QUEUE) : "";
    String key = Sent.numberOf(message) + String.valueOf(origin);
    Copy copy = copies.get(key);
    if (copy == null)
      throw new AssertionError("#%s is revived or invented in %s".formatted(key, rules.name()));
    return copy;
  }

  void attach(ConsumerModel consumer) {
    consumers.add(consumer);
  }

  void detach(ConsumerModel consumer) {
    consumers.remove(consumer);
    groupOwners.values().removeIf(owner -> owner == consumer);
    consumerLeftThisRound = true;
  }

  Copy deliver(ConsumerModel consumer, Message message, int priorAttempts) {
    Copy copy = copyOf(message);
    String refusal = whyNot(consumer, copy);
    if (refusal != null)
      throw new AssertionError("%s got %s, which %s".formatted(consumer, copy, refusal));
    if (++consumer.received > consumer.allowed)
      throw new AssertionError(consumer + " got more than its credit");
    if (priorAttempts != copy.failures)
      throw new AssertionError(
          "%s came with %d failed attempts, not %d".formatted(copy, priorAttempts, copy.failures));

    boolean keeps = rules.is(NON_DESTRUCTIVE);
    if (!keeps) overtakings.removeIf(each -> each.passed == copy && each.consumer != consumer);
    for (Copy other : copies.values()) {
      boolean wasThere =
          other.readyRound < round.getAsInt()
              || (!other.delivered && other.arrival.isEarlierInStream(copy.arrival));
      if (wasThere && other.surelyRanksAhead(copy) && whyNot(consumer, other) == null)
        overtakings.add(new Overtaking(other, consumer, "got " + copy));
    }
    copy.delivered = true;
    if (keeps) copy.hiddenFrom.add(consumer);
    else copy.held = true;
    if (groupOf(copy) != null) groupOwners.put(groupOf(copy), consumer);
    return copy;
  }

  /** A drain has completed with credit to spare. */
  void drained(ConsumerModel consumer) {
    for (Copy copy : copies.values()) {
      if (copy.readyRound < round.getAsInt() && isOwedTo(consumer, copy))
        overtakings.add(new Overtaking(copy, consumer, "finished a drain"));
    }
  }

  private String whyNot(ConsumerModel consumer, Copy copy) {
    if (copy.removedBy != null) return "was acknowledged, expired or made a dead letter";
    if (copy.held) return "another delivery or a transaction holds";
    if (copy.dueRound > round.getAsInt()) return "is not due";
    if (copy.hasExpiredIn(round.getAsInt())) return "has expired";
    if (consumer.colour != null && !consumer.colour.equals(copy.sent.colour()))
      return "it does not select";
    if (copy.hiddenFrom.contains(consumer)) return "it has refused or already seen";
    return belongsToAnother(consumer, copy) ? "belongs to " + groupOwners.get(groupOf(copy)) : null;
  }

  private boolean belongsToAnother(ConsumerModel consumer, Copy copy) {
    return groupOwners.getOrDefault(groupOf(copy), consumer) != consumer;
  }

  /** An exclusive queue is one group. */
  private String groupOf(Copy copy) {
    return rules.is(EXCLUSIVE) ? "all" : rules.is(NON_DESTRUCTIVE) ? null : copy.sent.group();
  }

  private boolean isOwedTo(ConsumerModel consumer, Copy copy) {
    boolean chosenOneIsUnknown =
        rules.is(EXCLUSIVE) && groupOwners.isEmpty() && consumers.size() > 1;
    return !chosenOneIsUnknown && whyNot(consumer, copy) == null;
  }

  boolean mayDisplace(Copy copy) {
    if (!rules.displaces()) return false;
    Stream<Copy> newer =
        copies.values().stream()
            .filter(other -> other != copy && !other.arrival.isSurelyBefore(copy.arrival));
    if (rules.ringSize() > 0) return newer.count() >= rules.ringSize();
    return copy.sent.key() != null
        && newer.anyMatch(other -> copy.sent.key().equals(other.sent.key()));
  }

  List<Copy> ready() {
    return copies.values().stream().filter(copy -> copy.isReadyIn(round.getAsInt())).toList();
  }

  /**
   * Judges what a browser saw of the settled queue, and learns from it what the queue's policy has
   * dropped.
   */
  void browsed(List<Message> messages) {
    List<Copy> seen = messages.stream().map(this::copyOf).filter(copy -> !copy.held).toList();
    Set<Copy> distinct = new HashSet<>();
    for (int i = 0; i < seen.size(); i++) {
      Copy copy = seen.get(i);
      if (!distinct.add(copy) || !copy.isReadyIn(round.getAsInt()))
        throw new AssertionError("a browser saw " + copy + " twice, or although it is not waiting");
      if (i > 0 && copy.surelyRanksAhead(seen.get(i - 1)))
        throw new AssertionError("a browser saw " + copy + " behind " + seen.get(i - 1));
    }
    for (Copy copy : ready()) {
      if (distinct.contains(copy)) continue;
      if (!mayDisplace(copy)) throw new AssertionError(copy + " is lost: a browser did not see it");
      new Effect("displacing").removes(copy);
      overtakings.removeIf(each -> each.passed == copy);
    }
    if (rules.ringSize() > 0 && seen.size() > rules.ringSize())
      throw new AssertionError("the ring of %d holds %s".formatted(rules.ringSize(), seen));
    Set<String> keys = new HashSet<>();
    for (Copy copy : seen) {
      if (rules.is(LAST_VALUE) && copy.sent.key() != null && !keys.add(copy.sent.key()))
        throw new AssertionError(copy + " is the second value of its key in " + seen);
    }
  }

  long depth() {
    return copies.values().stream().filter(copy -> copy.removedBy == null).count();
  }

  /** Checks order and progress once everything has settled. */
  void endRound() {
    for (Overtaking each : overtakings) {
      if (!consumerLeftThisRound && !belongsToAnother(each.consumer, each.passed))
        throw new AssertionError(
            "out of order: %s %s while %s waited".formatted(each.consumer, each.how, each.passed));
    }
    for (ConsumerModel consumer : consumers) {
      if (consumer.received >= consumer.allowed) continue;
      for (Copy copy : copies.values()) {
        if (isOwedTo(consumer, copy))
          throw new AssertionError("stuck: %s has credit, but %s waits".formatted(consumer, copy));
      }
    }
    addedBy = null;
    removedBy = null;
    overtakings.clear();
    consumerLeftThisRound = false;
    copies.values().removeIf(copy -> copy.removedBy != null);
    for (Copy copy : copies.values()) {
      copy.addedBy = null;
      copy.failuresAtRoundStart = copy.failures;
    }
  }

  @Override
  public String toString() {
    return "the queue " + rules.name();
  }

  void forgetConsumers() {
    consumers.clear();
    groupOwners.clear();
    overtakings.clear();
  }
}
