package io.letomq.testkit.simulation;

import io.letomq.core.message.LargeBody;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/**
 * What the clients of one seed like to do. Each seed leaves some features out, so that the others
 * get deep use. A rate of n means one time in n, and 0 never.
 */
final class Habits {
  final List<String> addresses = new ArrayList<>();
  final int selectorRate;
  final int failureRate;
  final int transactionRate;
  final int xaRate;
  final int rivalRate;
  final int maxCredit;
  final int maxActions;
  final int maxBurst;

  private final Random random;
  private final int transientRate;
  private final int priorityRate;
  private final int groupRate;
  private final int scheduleRate;
  private final int expiryRate;
  private final int duplicateRate;
  private final int largeRate;
  private final int maxBodyBytes;

  Habits(Random random) {
    this.random = random;
    addresses.addAll(Topology.SEND_ADDRESSES);
    Collections.shuffle(addresses, random);
    addresses.subList(random.nextInt(1, addresses.size() + 1), addresses.size()).clear();
    selectorRate = rate(4);
    failureRate = rate(4);
    transactionRate = rate(2);
    xaRate = rate(3);
    maxCredit = 1 << random.nextInt(1, 7);
    rivalRate = rate(4);
    maxActions = pick(List.of(10, 30, 80));
    maxBurst = pick(List.of(5, 5, 25, 25, 60));
    transientRate = rate(5);
    priorityRate = rate(4);
    groupRate = rate(4);
    scheduleRate = rate(8);
    expiryRate = rate(8);
    duplicateRate = rate(4);
    largeRate = 15 * rate(4);
    maxBodyBytes = 1 << random.nextInt(4, 14);
  }

  private int rate(int rarest) {
    return random.nextInt(3) == 0 ? 0 : random.nextInt(1, rarest + 1);
  }

  boolean happens(int rate) {
    return rate > 0 && random.nextInt(rate) == 0;
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  Sent newMessage(Model model, boolean mayHaveDuplicateId) {
    String address = pick(addresses);
    boolean durable = !happens(transientRate);
    int dueRound = happens(scheduleRate) ? model.round() + random.nextInt(1, 6) : 0;
    int expiryRound =
        happens(expiryRate) ? Math.max(model.round(), dueRound) + random.nextInt(1, 10) : 0;
    boolean withId =
        mayHaveDuplicateId && durable && address.equals(Topology.ORDERS) && happens(duplicateRate);
    return new Sent(
        model.nextNumber(),
        address,
        durable,
        happens(priorityRate) ? pick(List.of(0, 4, 5, 9)) : 4,
        pick(Sent.COLOURS),
        happens(groupRate) ? "group-" + random.nextInt(5) : null,
        happens(10) ? null : "key-" + random.nextInt(12),
        withId ? model.someDuplicateId(random) : null,
        dueRound,
        expiryRound,
        random.nextInt(maxBodyBytes),
        happens(largeRate) ? uploadBytes() : 0);
  }

  private int uploadBytes() {
    return pick(List.of(1, 5000, 5000, LargeBody.CHUNK_BYTES, LargeBody.CHUNK_BYTES + 1));
  }
}
