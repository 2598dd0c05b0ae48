package io.letomq.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.budget.MemoryUse;
import io.letomq.core.message.Header;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.settings.BrokerSettings;
import io.letomq.core.settings.QueueSettings;
import io.letomq.core.settings.Settings;
import io.letomq.testkit.engine.TestClient;
import io.letomq.testkit.engine.TestConsumer;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The keys of last values and groups, which cannot be left to the store. */
class IndexMemoryTest extends EngineFixture {
  @BeforeEach
  void sixteenMebibytes() {
    configure(config.withSettings(set(BrokerSettings.GLOBAL_MAX_SIZE, "16MiB")));
  }

  @Test
  void aFullLastValueQueueRefusesNewKeysAndTakesKnownOnes() {
    jobsWith(set(QueueSettings.LAST_VALUE_KEY, "key"));
    fill(90_000, i -> job(i, Map.of("key", i)));

    assertRefused(Reason.ADDRESS_FULL, () -> client.send(job("new", Map.of("key", -1))));
    client.send(job("update", Map.of("key", 0)));
    assertThat(indexBytes()).isBetween(4L << 20, 8L << 20);
    jobsWith(Settings.NONE);
    assertThat(indexBytes()).isZero();
  }

  @Test
  void theGroupsOfManySubscriptionsShareBuckets() {
    List<TestConsumer> subscribers =
        IntStream.range(0, 100).mapToObj(i -> client.consume(NEWS)).toList();
    fill(800, i -> TestClient.text(Header.of(NEWS, false).withGroup("g" + i, 0), "" + i, Map.of()));

    for (TestConsumer subscriber : subscribers) assertThat(subscriber.drain()).hasSize(800);
    assertThat(indexBytes()).isBetween(1L, 9L << 20);
    subscribers.forEach(TestConsumer::close);
    broker.advance(10);
    assertThat(indexBytes()).isZero();
  }

  private long indexBytes() {
    return broker.engine().memory().usedBytes(MemoryUse.INDEXES);
  }
}
