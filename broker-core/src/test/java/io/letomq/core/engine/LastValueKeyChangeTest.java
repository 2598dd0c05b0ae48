package io.letomq.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.QueueSettings;
import io.letomq.core.settings.Settings;
import io.letomq.testkit.engine.TestConsumer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A queue gets, or changes, its last-value key while messages are on their way back to it. */
class LastValueKeyChangeTest extends EngineFixture {
  private static final String PADDING = " ".repeat(20_000);

  @ParameterizedTest(name = "key set after the delay: {0}, with a restart: {1}")
  @CsvSource({"false,false", "true,false", "false,true", "true,true"})
  void aDelayedOldValueNeverReplacesANewerOne(boolean afterDelay, boolean restart) {
    jobsWith(Settings.NONE);
    addressSettings("jobs", set(AddressSettings.REDELIVERY_DELAY, "1s"));
    client.send(job("old", Map.of("key", "a")));
    failAll(1);
    client.send(job("new", Map.of("key", "a")));

    if (afterDelay) broker.advance(2000);
    if (restart) crash();
    keyIs("key");
    broker.advance(2000);

    assertThat(client.drain(JOBS)).containsExactly("new");
    assertThat(client.depth("jobs")).isZero();
  }

  @Test
  void theNewerOfTwoDelayedValuesStaysWhicheverReturnsFirst() {
    jobsWith(Settings.NONE);
    addressSettings("jobs", set(AddressSettings.REDELIVERY_DELAY, "1s"));
    client.send(job("old", Map.of("key", "a")));
    client.send(job("new", Map.of("key", "a")));
    TestConsumer consumer = client.consume(JOBS);
    List<TestConsumer.Received> both = consumer.take(2);
    both.get(1).delivery().fail();
    broker.advance(100);
    both.get(0).delivery().fail();
    broker.advance(100);

    keyIs("key");
    broker.advance(2000);

    List<TestConsumer.Received> left = consumer.take(2);
    assertThat(texts(left)).containsExactly("new");
    assertThat(left.get(0).message().header().notes()).isEmpty();
  }

  @Test
  void aReturnedMessageWhoseBodyWasDroppedIsCountedOnce() {
    keyIs("other");
    TestConsumer consumer = client.consume(JOBS);
    fill(30, i -> job(i + PADDING, Map.of("key", i)));
    assertThat(consumer.take(30)).hasSize(30);
    consumer.close();

    keyIs("key");
    assertThat(client.drain(JOBS)).hasSize(30);
    fill(30, i -> job(i, Map.of("key", i)));

    assertThat(client.depth("jobs")).isEqualTo(30);
    assertThat(client.drain(JOBS)).isEqualTo(numbers(0, 30));
  }

  @Test
  void aKeyThatChangesBackDuringTheScanRemovesEachOldValueOnce() {
    jobsWith(Settings.NONE);
    fill(DEEP, i -> job(i, Map.of("key", i % 10)));
    for (String key : List.of("key", "other", "key")) {
      var queue =
          new BrokerConfig.Queue(
              "jobs", JOBS.routingType(), null, true, set(QueueSettings.LAST_VALUE_KEY, key));
      broker
          .engine()
          .reconfigure(
              config.withAddresses(
                  List.of(new BrokerConfig.Address("jobs", Set.of(), List.of(queue)))));
    }
    broker.advance(100);

    assertThat(client.depth("jobs")).isEqualTo(10);
    assertThat(client.drain(JOBS)).isEqualTo(numbers(DEEP - 10, DEEP));
  }

  private void keyIs(String key) {
    jobsWith(set(QueueSettings.LAST_VALUE_KEY, key));
  }

  private void failAll(int count) {
    TestConsumer consumer = client.consume(JOBS);
    consumer.take(count).forEach(received -> received.delivery().fail());
    consumer.close();
  }
}
