package io.letomq.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.management.StoreView;
import io.letomq.testkit.engine.TestConsumer;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** How much of a paged queue is read, counted and not timed. */
class StoreReadsTest extends EngineFixture {
  @Test
  void consumersWithSelectorsShareOnePassOverTheQueue() {
    fill(DEEP, i -> job(i, Map.of("for", -1)));
    fill(50, i -> job(i, Map.of("for", i)));
    List<TestConsumer> consumers =
        IntStream.range(0, 50).mapToObj(i -> client.consume(JOBS, "for = " + i)).toList();
    consumers.forEach(consumer -> consumer.controls().allow(1, Long.MAX_VALUE));
    broker.advance(10);

    for (int i = 0; i < 50; i++)
      assertThat(consumers.get(i).arrivedTexts()).containsExactly("" + i);
    assertThat(store().pagedInMessages()).isLessThan(3L * DEEP);
  }

  @Test
  void aQueueIsNotScannedBeforeItsFirstMessageExpires() {
    long expiresAtMs = broker.loop().nowMs() + 600_000;
    fill(DEEP, i -> job(i, header -> header.withExpiresAtMs(expiresAtMs)));
    broker.advance(590_000);
    assertThat(store().pageReads()).isZero();

    broker.advance(60_000);
    assertThat(client.depth("ExpiryQueue")).isEqualTo(DEEP);
  }

  private StoreView store() {
    return broker.await(broker.engine().management().overview()).store();
  }
}
