package io.letomq.core.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.message.Destination;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.message.RoutingType;
import io.letomq.core.session.BrokerException;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.BrokerSettings;
import io.letomq.core.settings.Setting;
import io.letomq.core.settings.Settings;
import io.letomq.testkit.engine.TestBroker;
import io.letomq.testkit.engine.TestClient;
import io.letomq.testkit.engine.TestConsumer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** A broker with so little memory that any queue of more than a few messages is paged. */
abstract class EngineFixture {
  static final Destination JOBS = TestClient.queue("jobs");
  static final Destination NEWS = TestClient.topic("news");
  static final Destination DLQ = TestClient.queue("DLQ");
  static final int DEEP = 3000;

  BrokerConfig config =
      BrokerConfig.DEFAULT.withSettings(
          Settings.NONE.with(BrokerSettings.GLOBAL_MAX_SIZE, "200KiB"));
  TestBroker broker = new TestBroker(config);
  TestClient client = broker.connect();

  void configure(BrokerConfig changed) {
    config = changed;
    broker.reconfigure(changed);
  }

  void addressSettings(String match, Settings settings) {
    var rules = new ArrayList<>(config.addressSettings());
    rules.add(new BrokerConfig.Rule(match, settings));
    configure(config.withAddressSettings(rules));
  }

  void jobsWith(Settings settings) {
    configure(
        config.withAddresses(
            List.of(
                new BrokerConfig.Address(
                    "jobs",
                    Set.of(),
                    List.of(
                        new BrokerConfig.Queue(
                            "jobs", RoutingType.ANYCAST, null, true, settings))))));
  }

  void crash() {
    broker.crash();
    client = broker.connect();
  }

  void fill(int count, IntFunction<Message> message) {
    for (int i = 0; i < count; i++) client.session().send(message.apply(i));
    broker.await(client.session().sync());
  }

  static Settings set(Setting<?> setting, Object value) {
    return Settings.NONE.with(setting, value);
  }

  static Message job(Object text, UnaryOperator<Header> change) {
    return TestClient.text(change.apply(Header.of(JOBS, true)), text.toString(), Map.of());
  }

  static Message job(Object text, Map<String, Object> properties) {
    return TestClient.text(Header.of(JOBS, true), text.toString(), properties);
  }

  static Message job(Object text) {
    return job(text, Map.of());
  }

  static List<String> numbers(int from, int until) {
    return IntStream.range(from, until).mapToObj(String::valueOf).toList();
  }

  static List<String> texts(List<TestConsumer.Received> received) {
    return received.stream().map(TestConsumer.Received::text).toList();
  }

  static void assertRefused(BrokerException.Reason reason, Runnable action) {
    assertThatThrownBy(action::run)
        .isInstanceOfSatisfying(
            BrokerException.class,
            refusal -> assertThat(refusal.reason()).as(refusal.getMessage()).isEqualTo(reason));
  }
}
