package io.letomq.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.message.RoutingType;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.session.ConsumerSpec;
import io.letomq.core.session.Lifetime;
import io.letomq.core.session.QueueSpec;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.AddressSettings.FullPolicy;
import io.letomq.core.settings.QueueSettings;
import io.letomq.testkit.engine.TestClient;
import io.letomq.testkit.engine.TestConsumer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Full policies, a retroactive address, wildcard subscriptions, purge-on-no-consumers,
 * max-consumers and consumer priorities, together and across crashes. Each step settles before the
 * next, so the model is exact.
 */
class PolicySimulationTest extends EngineFixture {
  private static final int STEPS = 300;
  private static final long SETTLING_MS = 20;
  private static final String PADDING = " ".repeat(2000);

  private record Send(int number, CompletableFuture<Void> outcome) {}

  private static final class Subscription {
    final TreeSet<Integer> waiting = new TreeSet<>();
    final List<Taker> takers = new ArrayList<>();
    boolean purges;
    boolean wildcard;
    int maxConsumers;

    /** A wildcard is an address of its own, with neither the limit nor the history of the topic. */
    String address() {
      return wildcard ? "news.#" : "news";
    }

    int depth() {
      return waiting.size() + takers.stream().mapToInt(taker -> taker.held.size()).sum();
    }

    void offer(int number) {
      if (!purges || !takers.isEmpty()) waiting.add(number);
    }

    void lose(Taker taker) {
      takers.remove(taker);
      taker.held.forEach(received -> waiting.add(numberOf(received)));
      if (purges && takers.isEmpty()) waiting.clear();
    }
  }

  private static final class Taker {
    final List<TestConsumer.Received> held = new ArrayList<>();
    TestConsumer consumer;
    int priority;
    int credit;
  }

  private final Map<String, Subscription> queues = new TreeMap<>();
  private final ArrayDeque<Integer> history = new ArrayDeque<>();
  private final ArrayDeque<Send> unanswered = new ArrayDeque<>();
  private Random random;
  private FullPolicy policy;
  private int capacity;
  private int historySize;
  private int lastNumber;

  static LongStream seeds() {
    return LongStream.rangeClosed(1, Long.getLong("leto.seeds", 24));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void everyStepEndsAsTheModelSays(long seed) {
    random = new Random(seed * 0x9E3779B97F4A7C15L);
    policy = FullPolicy.values()[(int) (seed % FullPolicy.values().length)];
    capacity = random.nextInt(3, 60);
    historySize = random.nextInt(3) * random.nextInt(1, 15);
    addressSettings(
        "news",
        set(AddressSettings.ADDRESS_FULL_POLICY, policy)
            .with(AddressSettings.MAX_SIZE_MESSAGES, capacity)
            .with(AddressSettings.RETROACTIVE_MESSAGE_COUNT, historySize));
    broker.await(client.session().openTarget(NEWS));
    for (int step = 0; step < STEPS; step++) {
      act("q" + random.nextInt(4));
      broker.advance(SETTLING_MS);
      judgeSends();
      queues.forEach(this::judgeQueue);
    }
  }

  private void act(String name) {
    Subscription queue = queues.get(name);
    int choice = random.nextInt(40);
    if (choice == 0) crashAndForget();
    else if (choice < 14) send(random.nextInt(1, 5));
    else if (queue == null) create(name);
    else if (choice == 14 && queue.takers.isEmpty()) delete(name);
    else if (choice < 17 || queue.takers.isEmpty()) join(name, queue);
    else use(queue, queue.takers.get(random.nextInt(queue.takers.size())));
  }

  private void send(int count) {
    for (int i = 0; i < count; i++) {
      int number = ++lastNumber;
      unanswered.add(
          new Send(number, client.session().send(TestClient.text(NEWS, number + PADDING))));
    }
  }

  private void create(String name) {
    Subscription queue = new Subscription();
    queue.purges = random.nextInt(3) == 0;
    queue.wildcard = random.nextInt(4) == 0;
    queue.maxConsumers = random.nextBoolean() ? -1 : random.nextInt(1, 3);
    var settings =
        set(QueueSettings.PURGE_ON_NO_CONSUMERS, queue.purges)
            .with(QueueSettings.MAX_CONSUMERS, queue.maxConsumers);
    var spec =
        new QueueSpec(
            name, queue.address(), RoutingType.MULTICAST, null, Lifetime.DURABLE, false, settings);
    broker.await(client.session().createQueue(spec));
    if (!queue.wildcard) history.forEach(queue::offer);
    queues.put(name, queue);
  }

  private void delete(String name) {
    broker.await(client.session().deleteQueue(name));
    queues.remove(name);
  }

  private void join(String name, Subscription queue) {
    Taker taker = new Taker();
    taker.priority = random.nextInt(3);
    var source = new ConsumerSpec.FromDestination(TestClient.topic(queue.address() + "::" + name));
    var spec = new ConsumerSpec(source, null, false, false, taker.priority);
    if (queue.takers.size() == queue.maxConsumers) {
      assertRefused(Reason.TOO_MANY_CONSUMERS, () -> broker.connect().consume(spec));
      return;
    }
    // On a connection of its own, since a consumer beside the sender would soften BLOCK.
    taker.consumer = broker.connect().consume(spec);
    queue.takers.add(taker);
  }

  private void use(Subscription queue, Taker taker) {
    int choice = random.nextInt(7);
    if (choice == 0) {
      taker.consumer.close();
      queue.lose(taker);
    } else if (choice < 4) {
      taker.credit = random.nextInt(12);
      taker.consumer.allow(taker.credit);
    } else {
      taker.held.forEach(taker.consumer::acknowledge);
      taker.held.clear();
    }
  }

  private void crashAndForget() {
    crash();
    unanswered.clear();
    queues.values().forEach(queue -> List.copyOf(queue.takers).forEach(queue::lose));
  }

  private void judgeSends() {
    while (!unanswered.isEmpty()) {
      boolean full =
          queues.values().stream()
                  .filter(queue -> !queue.wildcard)
                  .mapToInt(Subscription::depth)
                  .sum()
              >= capacity;
      if (full && policy == FullPolicy.BLOCK) break;
      Send send = unanswered.remove();
      if (full && policy == FullPolicy.FAIL) assertThat(send.outcome).isCompletedExceptionally();
      else assertThat(send.outcome).isCompleted();
      if (!full || policy == FullPolicy.PAGE) route(send.number);
    }
    unanswered.forEach(send -> assertThat(send.outcome).isNotDone());
  }

  private void route(int number) {
    queues.values().forEach(queue -> queue.offer(number));
    history.add(number);
    if (history.size() > historySize) history.remove();
  }

  private void judgeQueue(String name, Subscription queue) {
    TreeSet<Integer> delivered = new TreeSet<>();
    queue.takers.sort(Comparator.comparingInt(taker -> -taker.priority));
    int unservedPriority = -1;
    for (Taker taker : queue.takers) {
      List<TestConsumer.Received> arrived = taker.consumer.arrived();
      List<Integer> numbers = arrived.stream().map(PolicySimulationTest::numberOf).toList();
      assertThat(numbers).isSorted().hasSizeLessThanOrEqualTo(taker.credit);
      if (taker.priority < unservedPriority) assertThat(numbers).as("out of turn").isEmpty();
      numbers.forEach(number -> assertThat(delivered.add(number)).as("once").isTrue());
      taker.held.addAll(arrived);
      taker.credit -= arrived.size();
      if (taker.credit > 0) unservedPriority = Math.max(unservedPriority, taker.priority);
    }
    for (int number : delivered) assertThat(number).isEqualTo(queue.waiting.pollFirst());
    if (unservedPriority >= 0) assertThat(queue.waiting).as("left despite credit").isEmpty();
    assertThat(client.depth(name)).as("the depth of %s", name).isEqualTo(queue.depth());
  }

  private static int numberOf(TestConsumer.Received received) {
    return Integer.parseInt(received.text().strip());
  }
}
