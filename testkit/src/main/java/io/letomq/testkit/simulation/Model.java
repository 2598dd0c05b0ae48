package io.letomq.testkit.simulation;

import static io.letomq.testkit.simulation.QueueRules.Trait.DROPS_EXPIRED;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.store.BranchId;
import io.letomq.core.store.Entry;
import io.letomq.core.store.PreparedBranch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;

/**
 * What the broker should hold. Clients tell it each request as they make it; a restart settles
 * those left in doubt.
 */
final class Model {
  private final Topology topology;
  private final Map<String, QueueModel> queues = new LinkedHashMap<>();
  private final List<Branch> prepared = new ArrayList<>();
  private final List<Branch> charged = new ArrayList<>();
  private final List<Effect> effectsOfRound = new ArrayList<>();

  /**
   * The ids that the broker should know, each with the effect that brought it if that was in this
   * round.
   */
  private final Map<String, Effect> duplicateIds = new HashMap<>();

  private final List<String> recentIds = new ArrayList<>();
  private int round = 1;
  private long sequence;

  Model(Topology topology) {
    this.topology = topology;
    for (QueueRules rules : topology.queues())
      queues.put(rules.name(), new QueueModel(rules, () -> round));
  }

  int round() {
    return round;
  }

  List<QueueModel> queues() {
    return queues.values().stream().filter(queue -> queue.exists).toList();
  }

  List<Branch> resolvableBranches() {
    return prepared.stream()
        .filter(branch -> branch.prepareConfirmed && branch.removedBy == null)
        .toList();
  }

  long nextNumber() {
    return ++sequence;
  }

  /** A fresh id, or a recent one of which it is known whether the broker has it. */
  String someDuplicateId(Random random) {
    if (!recentIds.isEmpty() && random.nextBoolean())
      return recentIds.get(random.nextInt(recentIds.size()));
    recentIds.add("id-" + nextNumber());
    if (recentIds.size() > 4) recentIds.remove(0);
    return recentIds.get(recentIds.size() - 1);
  }

  QueueModel subscription() {
    return queues.get(Topology.SUBSCRIPTION);
  }

  /**
   * Makes the subscription, or deletes it with all its messages, even those that a transaction
   * holds.
   */
  Effect toggleSubscription() {
    QueueModel queue = subscription();
    Effect effect = effect((queue.exists ? "deleting " : "making ") + queue);
    if (queue.exists) effect.removes(queue);
    else effect.adds(queue);
    queue.copies.values().stream().filter(copy -> copy.removedBy == null).forEach(effect::removes);
    queue.exists = !queue.exists;
    return effect;
  }

  Effect send(Sent sent, Object stream) {
    Effect effect = effect("sending #" + sent.number());
    if (!duplicateIds.containsKey(sent.duplicateId())) route(sent, stream, effect);
    return effect;
  }

  Effect acknowledge(Copy copy) {
    Effect effect = effect("acknowledging " + copy);
    effect.removes(copy);
    return effect;
  }

  void release(Copy copy) {
    copy.held = false;
    copy.readyRound = round;
    expireIfDue(copy);
  }

  void fail(Copy copy) {
    QueueRules rules = copy.queue.rules;
    if (++copy.failures >= rules.maxAttempts() && rules.maxAttempts() > 0) {
      bury(copy, Topology.DEAD_LETTERS);
      return;
    }
    int delay = rules.redeliveryRounds(copy.failures);
    if (delay > 0) {
      copy.dueRound = round + delay;
      // It may keep its place, or get a new one when it is due.
      copy.arrival = new Copy.Arrival(copy.arrival.earliestRound(), copy.dueRound, null, 0);
    }
    release(copy);
    copy.readyRound = round + delay;
  }

  void expire(Copy copy) {
    bury(copy, copy.queue.rules.is(DROPS_EXPIRED) ? null : Topology.EXPIRED);
  }

  /** Moves the copy to the graveyard of that name, or drops it if that is null. */
  void bury(Copy copy, String graveyard) {
    Effect effect = effect("moving " + copy + " to " + graveyard);
    effect.removes(copy);
    if (graveyard != null)
      place(new Copy(queues.get(graveyard), copy.sent, copy.queue.rules.name()), null, effect);
  }

  boolean holdsDuplicate(Branch work) {
    Set<String> known = new HashSet<>(duplicateIds.keySet());
    return work.sends.stream()
        .anyMatch(sent -> sent.duplicateId() != null && !known.add(sent.duplicateId()));
  }

  Branch begin(BranchId id) {
    var work = new Branch(id);
    charged.add(work);
    return work;
  }

  /** Transactions have a share of global-max-size, past which the broker refuses their sends. */
  boolean fitsInATransaction(Sent sent) {
    // The slack is for acknowledgements of other clients that may reach the broker first.
    return charged.stream().mapToLong(Branch::bytes).sum() + sent.footprintBytes()
        < topology.transactionLimitBytes() / 2;
  }

  Effect prepare(Branch branch) {
    Effect effect = effect("preparing " + branch);
    effect.adds(branch);
    prepared.add(branch);
    return effect;
  }

  Effect commit(Branch work, Object stream) {
    Effect effect = effect("committing " + work);
    work.finished = true;
    if (prepared.contains(work)) effect.removes(work);
    work.stillHeld().forEach(effect::removes);
    work.sends.forEach(sent -> route(sent, stream, effect));
    return effect;
  }

  Effect rollBack(Branch work) {
    Effect effect = effect("rolling back " + work);
    work.finished = true;
    if (prepared.contains(work)) effect.removes(work);
    work.stillHeld().forEach(this::fail);
    return effect;
  }

  private Effect effect(String description) {
    var effect = new Effect(description);
    effectsOfRound.add(effect);
    return effect;
  }

  private void route(Sent sent, Object stream, Effect effect) {
    if (sent.duplicateId() != null) duplicateIds.put(sent.duplicateId(), effect);
    for (String queue : topology.route(sent.address(), sent)) {
      if (!queues.get(queue).exists) continue;
      var copy = new Copy(queues.get(queue), sent, "");
      copy.dueRound = sent.dueRound();
      copy.expiryRound = sent.expiryRound();
      place(copy, sent.dueRound() > round ? null : stream, effect);
      expireIfDue(copy);
    }
  }

  private void place(Copy copy, Object stream, Effect effect) {
    copy.readyRound = Math.max(round, copy.dueRound);
    copy.arrival = new Copy.Arrival(copy.readyRound, copy.readyRound, stream, ++sequence);
    copy.queue.copies.put(copy.key(), copy);
    effect.adds(copy);
  }

  private void expireIfDue(Copy copy) {
    if (copy.isWaiting()
        && copy.hasExpiredIn(round)
        && !(copy.isDelayedInMemory() && copy.dueRound > round)) expire(copy);
  }

  private void timeOutIfDue(Branch work) {
    boolean isTimed = !prepared.contains(work) && work.id != null;
    if (!isTimed || ++work.age < topology.transactionRounds()) return;
    rollBack(work);
    work.timedOut = true;
  }

  private List<Copy> allCopies() {
    return queues.values().stream().flatMap(queue -> queue.copies.values().stream()).toList();
  }

  /** Everything asked so far has settled, and must be durable. */
  void confirmAll() {
    effectsOfRound.forEach(Effect::confirm);
  }

  void nextRound() {
    queues.values().forEach(QueueModel::endRound);
    prepared.removeIf(branch -> branch.removedBy != null);
    prepared.forEach(branch -> branch.addedBy = null);
    charged.removeIf(work -> work.finished);
    effectsOfRound.clear();
    duplicateIds.replaceAll((id, effect) -> null);
    round++;
    charged.forEach(this::timeOutIfDue);
    allCopies().forEach(this::expireIfDue);
  }

  /** Judges what a restart found in the store, and then goes on from there. */
  void restarted(Map<String, List<Entry>> entriesByQueue, List<PreparedBranch> branches) {
    List<Item> items = new ArrayList<>(allCopies());
    items.addAll(prepared);
    items.forEach(item -> item.found = false);
    QueueModel subscription = subscription();
    subscription.found = entriesByQueue.containsKey(Topology.SUBSCRIPTION);
    if (subscription.exists || subscription.removedBy != null) items.add(subscription);
    else if (subscription.found) throw new AssertionError(subscription + " is revived");
    subscription.exists = subscription.found;
    entriesByQueue.forEach(
        (queue, entries) ->
            entries.forEach(entry -> found(queues.get(queue).copyOf(entry.message()), entry)));
    branches.forEach(this::found);
    var earlierRounds = new Effect("an earlier round");
    earlierRounds.confirm();
    items.stream()
        .filter(item -> item.addedBy == null)
        .forEach(
            item -> {
              earlierRounds.adds(item);
              item.addedBy = null;
            });
    earlierRounds.judge();
    effectsOfRound.forEach(Effect::judge);
    settleDuplicateIds();
    keepWhatWasFound(items);
  }

  private void found(Copy copy, Entry entry) {
    if (copy.found) throw new AssertionError(copy + " is stored twice");
    if (!copy.isDurable())
      throw new AssertionError(copy + " is not durable, but outlived a restart");
    int failures = entry.placement().deliveryCount();
    if (failures < copy.failuresAtRoundStart || failures > copy.failures)
      throw new AssertionError(
          "%s is stored with %d failures, not %d to %d"
              .formatted(copy, failures, copy.failuresAtRoundStart, copy.failures));
    copy.found = true;
    if (failures < copy.failures || copy.isDelayedInMemory()) {
      // The crash has cut its delay short, or cut off the failure that set it.
      copy.dueRound = entry.slot().dueMs() == 0 ? 0 : Rounds.firstAtOrAfter(entry.slot().dueMs());
    }
    copy.failures = failures;
    copy.failuresAtRoundStart = failures;
  }

  private void found(PreparedBranch stored) {
    Branch branch =
        prepared.stream()
            .filter(each -> each.id.equals(stored.id()))
            .findAny()
            .orElseThrow(() -> new AssertionError("branch " + stored.id() + " is revived"));
    branch.found = true;
    List<Long> numbers = stored.sends().stream().map(Sent::numberOf).toList();
    branch.sends.removeIf(sent -> !sent.durable() && !numbers.contains(sent.number()));
    assertThat(numbers)
        .as("the sends of %s", branch)
        .isEqualTo(branch.sends.stream().map(Sent::number).toList());
  }

  private void settleDuplicateIds() {
    for (Map.Entry<String, Effect> id : List.copyOf(new TreeMap<>(duplicateIds).entrySet())) {
      Effect.Verdict verdict =
          id.getValue() == null ? Effect.Verdict.HAPPENED : id.getValue().judge();
      if (verdict == Effect.Verdict.UNKNOWN) recentIds.remove(id.getKey());
      if (verdict == Effect.Verdict.HAPPENED) duplicateIds.put(id.getKey(), null);
      else duplicateIds.remove(id.getKey());
    }
  }

  private void keepWhatWasFound(List<Item> items) {
    effectsOfRound.clear();
    prepared.removeIf(branch -> !branch.found);
    charged.retainAll(prepared);
    for (QueueModel queue : queues.values()) {
      queue.forgetConsumers();
      queue.copies.values().removeIf(copy -> !copy.found);
    }
    for (Item item : items) {
      item.addedBy = null;
      item.removedBy = null;
    }
    for (Copy copy : allCopies()) {
      copy.held = false;
      copy.readyRound = Math.max(round, copy.dueRound);
    }
    for (Branch branch : prepared) {
      branch.prepareConfirmed = true;
      branch.finished = false;
      branch.acks.removeIf(copy -> !copy.found || copy.removedBy != null);
      branch.acks.forEach(copy -> copy.held = true);
    }
    allCopies().forEach(this::expireIfDue);
  }
}
