package io.letomq.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.management.Management;
import io.letomq.core.management.QueueView;
import io.letomq.core.management.RouteStep;
import io.letomq.core.management.RouteStep.StepKind;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.message.RoutingType;
import io.letomq.core.session.BrokerException;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.BrokerConfig.Divert;
import io.letomq.core.settings.BrokerConfig.DivertRouting;
import io.letomq.core.settings.Settings;
import io.letomq.testkit.engine.TestBroker;
import io.letomq.testkit.engine.TestClient;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A preview says where a message would go, and changes nothing. */
class RoutePreviewTest extends EngineFixture {
  private static final List<String> FILTERS = Arrays.asList(null, null, "n = 0", "n > 0");
  private static final List<RoutingType> TYPES =
      Arrays.asList(null, RoutingType.ANYCAST, RoutingType.MULTICAST);
  private static final Set<StepKind> QUEUES =
      Set.of(
          StepKind.ANYCAST_QUEUE,
          StepKind.MULTICAST_QUEUE,
          StepKind.NEW_QUEUE,
          StepKind.DEAD_LETTER);
  private static final int ADDRESSES = 5;
  private static final int MAX_QUEUES = 3;

  static IntStream seeds() {
    return IntStream.range(0, 60);
  }

  @Test
  void whatARetroactiveAddressKeepsIsNotCalledDropped() {
    addressSettings("news", set(AddressSettings.RETROACTIVE_MESSAGE_COUNT, 3));
    Message message =
        TestClient.text(
            Header.of(Destination.of("news", RoutingType.MULTICAST), true), "", Map.of());
    broker.await(management().send(message));
    assertThat(route(message).next())
        .map(RouteStep::kind)
        .containsExactly(StepKind.RETROACTIVE_QUEUE);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void itNamesTheQueuesThatSendsThenReach(int seed) {
    Random random = new Random(seed);
    broker = new TestBroker(anyTopology(random));
    for (int round = 0; round < 8; round++) {
      String to = "a." + random.nextInt(ADDRESSES);
      if (random.nextInt(5) == 0) to += "::" + to + "-0";
      Message message =
          TestClient.text(
              Header.of(Destination.of(to, any(random, TYPES)), true),
              "",
              Map.of("n", random.nextInt(2)));
      Map<String, Long> before = depths();
      RouteStep preview = route(message);
      assertThat(depths()).isEqualTo(before);

      boolean refused = false;
      // Enough for each anycast queue to have its turn.
      for (int turn = 0; turn < MAX_QUEUES; turn++) {
        try {
          broker.await(management().send(message));
        } catch (BrokerException refusal) {
          refused = true;
        }
      }
      Set<String> reached =
          depths().entrySet().stream()
              .filter(queue -> queue.getValue() > before.getOrDefault(queue.getKey(), 0L))
              .map(Map.Entry::getKey)
              .collect(Collectors.toSet());
      if (taken(preview).anyMatch(step -> step.kind() == StepKind.REFUSED))
        assertThat(refused).isTrue();
      else if (!refused)
        assertThat(taken(preview).filter(step -> QUEUES.contains(step.kind())).map(RouteStep::name))
            .as("%s", preview)
            .hasSameElementsAs(reached);
      else
        assertThat(to).as("only an operator's send to a named queue is refused so").contains("::");
    }
  }

  @Test
  void itCountsWhatHasPassedAndLeavesTheTurnsAlone() {
    configure(
        config
            .withAddresses(
                List.of(
                    new BrokerConfig.Address(
                        "jobs", Set.of(), List.of(anycast("a"), anycast("b")))))
            .withDiverts(
                List.of(new Divert("odd", "jobs", "odd", "n = 1", true, DivertRouting.STRIP))));
    for (int n = 0; n < 3; n++) {
      route(job(n));
      client.send(job(n, Map.of("n", n)));
    }
    assertThat(depths()).containsAllEntriesOf(Map.of("a", 1L, "b", 1L, "odd", 1L));
    assertThat(all(route(job(1, Map.of("n", 1)))))
        .map(
            step ->
                "%s %s %s %d".formatted(step.kind(), step.name(), step.taken(), step.messages()))
        .containsExactly(
            "ADDRESS jobs true 3",
            "EXCLUSIVE_DIVERT odd true 1",
            "ADDRESS odd true 1",
            "ANYCAST_QUEUE odd true 1",
            "ANYCAST_QUEUE a false 1",
            "ANYCAST_QUEUE b false 1");
  }

  @Test
  void itCallsNoTransformer() {
    AtomicInteger calls = new AtomicInteger();
    configure(
        config.withDiverts(
            List.of(
                new Divert(
                    "copy",
                    "jobs",
                    "copies",
                    null,
                    false,
                    DivertRouting.STRIP,
                    message -> {
                      calls.incrementAndGet();
                      return message;
                    }))));
    assertThat(route(job(1)).next().get(0).detail()).contains("transformer");
    assertThat(calls).hasValue(0);
  }

  @Test
  void divertsThatPartAndMeetAgainAreCutShort() {
    List<Divert> diverts = new ArrayList<>();
    for (int i = 0; i < 80; i++)
      diverts.add(
          new Divert("d" + i, "s" + i / 2, "s" + (i / 2 + 1), null, false, DivertRouting.STRIP));
    configure(config.withDiverts(diverts));
    assertThat(all(route(TestClient.text(TestClient.queue("s0"), ""))))
        .hasSizeLessThan(2000)
        .anyMatch(step -> step.kind() == StepKind.OMITTED && step.taken());
  }

  @Test
  void itShowsTheQueuesOfOtherMembers() {
    TestCluster cluster = new TestCluster(2, Settings.NONE, BrokerConfig.DEFAULT).linkAll();
    cluster.client(1).consume(NEWS, "n = 1");
    cluster.settle();
    for (int n = 0; n < 2; n++) {
      Message message = TestClient.text(Header.of(NEWS, true), "", Map.of("n", n));
      TestBroker first = cluster.member(0);
      assertThat(taken(first.await(first.engine().management().route(message))))
          .map(RouteStep::kind)
          .containsExactly(StepKind.ADDRESS, n == 1 ? StepKind.REMOTE_QUEUE : StepKind.DROPPED);
    }
  }

  /** Diverts lead only to higher numbers, so they form no loop. */
  private static BrokerConfig anyTopology(Random random) {
    List<BrokerConfig.Address> addresses = new ArrayList<>();
    List<Divert> diverts = new ArrayList<>();
    for (int i = 0; i <= ADDRESSES; i++) {
      String name = i == ADDRESSES ? "a.*" : "a." + i;
      List<BrokerConfig.Queue> queues = new ArrayList<>();
      for (int q = random.nextInt(MAX_QUEUES + 1) - 1; q >= 0; q--)
        queues.add(
            new BrokerConfig.Queue(
                name.replace("*", "all") + "-" + q,
                any(random, List.of(RoutingType.values())),
                any(random, FILTERS),
                true,
                Settings.NONE));
      if (!queues.isEmpty()) addresses.add(new BrokerConfig.Address(name, Set.of(), queues));
      for (int to = i + 1; to < ADDRESSES; to++) {
        if (random.nextInt(4) == 0)
          diverts.add(
              new Divert(
                  i + ">" + to,
                  name,
                  "a." + to,
                  any(random, FILTERS),
                  random.nextInt(3) == 0,
                  any(random, List.of(DivertRouting.values()))));
      }
    }
    Settings settings =
        set(AddressSettings.AUTO_CREATE_QUEUES, random.nextBoolean())
            .with(AddressSettings.SEND_TO_DLA_ON_NO_ROUTE, random.nextBoolean());
    return BrokerConfig.DEFAULT
        .withAddresses(addresses)
        .withDiverts(diverts)
        .withAddressSettings(List.of(new BrokerConfig.Rule("a.#", settings)));
  }

  private static BrokerConfig.Queue anycast(String name) {
    return new BrokerConfig.Queue(name, RoutingType.ANYCAST, null, true, Settings.NONE);
  }

  private static <T> T any(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static Stream<RouteStep> all(RouteStep step) {
    return Stream.concat(Stream.of(step), step.next().stream().flatMap(RoutePreviewTest::all));
  }

  private static Stream<RouteStep> taken(RouteStep step) {
    return all(step).filter(RouteStep::taken);
  }

  private RouteStep route(Message message) {
    return broker.await(management().route(message));
  }

  private Map<String, Long> depths() {
    return broker.await(management().queues()).stream()
        .collect(Collectors.toMap(QueueView::name, QueueView::depth));
  }

  private Management management() {
    return broker.engine().management();
  }
}
