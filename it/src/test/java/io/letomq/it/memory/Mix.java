package io.letomq.it.memory;

import java.util.List;
import java.util.Random;

/**
 * One round of load. Every sender's messages go to one topic, and from there to a durable queue for
 * each of its subscribers.
 *
 * @param stalledSubscribers read nothing until the others have all
 * @param stalledSenders stop in the middle of a message
 * @param expiringQueues have nobody reading, and get messages that expire at once
 */
record Mix(
    int bodyBytes,
    int topics,
    int subscribersPerTopic,
    int senders,
    int messagesPerSender,
    int stalledSubscribers,
    int stalledSenders,
    int expiringQueues,
    boolean outage) {
  private static final List<Integer> SIZES =
      List.of(100, 6_000, 70_000, 450_000, 900_000, 3_000_000);

  /** More than the heap, so that a broker which held it all at once would end. */
  private static final int DELIVERED_BYTES = 150_000_000;

  private static final int MOST_DELIVERIES = 3000;
  private static final int MOST_CLIENTS = 400;

  static Mix draw(Random random) {
    int bodyBytes = SIZES.get(random.nextInt(SIZES.size()));
    int deliveries = Math.min(MOST_DELIVERIES, DELIVERED_BYTES / bodyBytes);
    int clients = Math.min(MOST_CLIENTS, deliveries);
    int subscribers = upTo(clients, random);
    int topics = upTo(Math.min(clients / subscribers, deliveries / subscribers), random);
    int messages = deliveries / subscribers;
    int senders = Math.max(topics, Math.min(messages, upTo(clients, random)));
    return new Mix(
        bodyBytes,
        topics,
        subscribers,
        senders,
        messages / senders,
        random.nextInt(topics * subscribers / 2 + 1) * random.nextInt(2),
        random.nextInt(3) == 0 ? upTo(30, random) : 0,
        random.nextInt(3) == 0 ? upTo(200, random) : 0,
        random.nextInt(3) == 0);
  }

  /** The ends of a range are where memory runs out, so each is as likely as all between them. */
  private static int upTo(int most, Random random) {
    return switch (random.nextInt(3)) {
      case 0 -> 1;
      case 1 -> most;
      default -> (int) Math.pow(most, random.nextDouble());
    };
  }
}
