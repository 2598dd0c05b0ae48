package io.letomq.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.message.Destination;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.session.ConsumerSpec;
import io.letomq.core.session.Delivery;
import io.letomq.core.session.Inlet;
import io.letomq.core.session.Session;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.testkit.engine.TestBroker;
import io.letomq.testkit.engine.TestClient;
import io.letomq.testkit.engine.TestConsumer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Two engines with a link between them, through cuts, crashes and connections that deliver long
 * after they were given up. {@code -Dleto.linkSeeds=1000} makes it a long run.
 */
class LinkSimulationTest {
  private static final Destination OUT = TestClient.queue("out");
  private static final Destination IN = TestClient.queue("in");
  private static final int WINDOW = 700;
  private static final String NON_DURABLE = "non-durable";

  private final TestBroker sender = new TestBroker(BrokerConfig.DEFAULT);
  private final TestBroker receiver = new TestBroker(BrokerConfig.DEFAULT);
  private final Map<Integer, List<String>> sentByPriority = new HashMap<>();
  private final List<Line> abandoned = new ArrayList<>();
  private Line line = new Line();
  private int sent;

  /** One connection, and what is on its way in each direction. */
  private final class Line {
    final TestClient near = sender.connect();
    final TestConsumer consumer =
        near.consume(ConsumerSpec.of(new ConsumerSpec.ForLink("out", "up")));
    final Inlet inlet = receiver.await(receiver.connect().session().openInlet("up", IN));
    final ArrayDeque<TestConsumer.Received> outbound = new ArrayDeque<>();
    final ArrayDeque<Delivery> confirmed = new ArrayDeque<>();
    int unsettled;

    void take(int most) {
      List<TestConsumer.Received> taken = consumer.take(Math.min(most, WINDOW - unsettled));
      unsettled += taken.size();
      outbound.addAll(taken);
    }

    void carry(int most) {
      for (int i = 0; i < most && !outbound.isEmpty(); i++) {
        TestConsumer.Received next = outbound.remove();
        Message message = next.message();
        inlet
            .send(
                next.delivery().ticket(), message.withHeader(message.header().withDestination(IN)))
            .thenRun(() -> confirmed.add(next.delivery()));
      }
      receiver.advance(0);
    }

    void acknowledge(int most) {
      for (int i = 0; i < most && !confirmed.isEmpty(); i++, unsettled--)
        near.session().acknowledge(confirmed.remove());
    }
  }

  static LongStream seeds() {
    return LongStream.range(0, Integer.getInteger("leto.linkSeeds", 12));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void eachMessageCrossesOnceAndInTheOrderOfItsPriority(long seed) {
    Random random = new Random(seed);
    for (int step = 0; step < 400; step++) {
      int amount = 1 + random.nextInt(random.nextBoolean() ? 10 : WINDOW);
      switch (random.nextInt(24)) {
        case 0 -> cut();
        case 1 -> {
          sender.crash();
          cut();
        }
        case 2 -> {
          receiver.crash();
          abandoned.clear();
          line = new Line();
        }
        case 3 -> abandoned.forEach(stale -> stale.carry(amount));
        case 4 -> sender.advance(10);
        case 5, 6 -> produce(amount, 3 + random.nextInt(3), random.nextInt(3) > 0);
        case 7, 8, 9, 10, 11, 12 -> line.take(amount);
        case 13, 14, 15, 16, 17, 18 -> line.carry(amount);
        default -> line.acknowledge(amount);
      }
    }
    for (int round = 0; round <= sent / WINDOW + 2; round++) {
      line.take(WINDOW);
      line.carry(WINDOW);
      line.acknowledge(WINDOW);
    }
    assertThat(line.near.depth("out")).isZero();
    List<String> expected =
        Stream.of(5, 4, 3)
            .flatMap(priority -> sentByPriority.getOrDefault(priority, List.of()).stream())
            .toList();
    List<String> durable =
        receiver.connect().drain(IN).stream().filter(text -> !text.equals(NON_DURABLE)).toList();
    assertThat(durable).isEqualTo(expected);
  }

  private void cut() {
    abandoned.add(line);
    line = new Line();
  }

  private void produce(int count, int priority, boolean durable) {
    Session session = line.near.session();
    for (int i = 0; i < count; i++) {
      String text = durable ? String.valueOf(sent) : NON_DURABLE;
      sent++;
      if (durable) sentByPriority.computeIfAbsent(priority, key -> new ArrayList<>()).add(text);
      session.send(TestClient.text(Header.of(OUT, durable).withPriority(priority), text, Map.of()));
    }
    sender.await(session.sync());
  }
}
