package io.letomq.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.session.ConsumerSpec;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.QueueSettings;
import io.letomq.testkit.engine.TestClient;
import io.letomq.testkit.engine.TestConsumer;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

class DeepQueueTest extends EngineFixture {
  @Test
  void durableAndSpilledMessagesStayInOrderAndOnlyDurableOnesOutliveACrash() {
    IntFunction<Message> mixed =
        i -> TestClient.text(Header.of(JOBS, i % 2 == 0), "" + i, Map.of());
    fill(DEEP, mixed);
    assertThat(client.drain(JOBS)).isEqualTo(numbers(0, DEEP));
    fill(DEEP, mixed);
    crash();
    assertThat(client.depth("jobs")).isEqualTo(DEEP / 2);
    assertThat(client.drain(JOBS))
        .isEqualTo(numbers(0, DEEP).stream().filter(n -> Integer.parseInt(n) % 2 == 0).toList());
    assertThat(client.depth("jobs")).isZero();
  }

  @Test
  void aLateUrgentMessageComesFirstAndASelectorFindsTheLast() {
    fill(DEEP, i -> job(i, Map.of("n", i)));
    client.send(job("urgent", header -> header.withPriority(9)));
    crash();
    assertThat(client.consume(JOBS, "n = " + (DEEP - 1)).drain()).containsExactly("" + (DEEP - 1));
    List<String> rest = client.drain(JOBS);
    assertThat(rest.get(0)).isEqualTo("urgent");
    assertThat(rest.subList(1, rest.size())).isEqualTo(numbers(0, DEEP - 1));
  }

  @Test
  void deliveriesThatDroppedTheirMessagesComeBackInOrder() {
    fill(800, EngineFixture::job);
    TestConsumer consumer = client.consume(JOBS);
    assertThat(consumer.take(700)).hasSize(700);
    broker.await(consumer.controls().close(true));
    List<TestConsumer.Received> again = client.consume(JOBS).take(800);
    assertThat(texts(again)).isEqualTo(numbers(0, 800));
    assertThat(again.get(699).delivery().priorAttempts()).isOne();
    assertThat(again.get(700).delivery().priorAttempts()).isZero();
  }

  @Test
  void aBrowserSeesAllAndTakesNothing() {
    fill(DEEP, EngineFixture::job);
    assertThat(
            client
                .consume(
                    new ConsumerSpec(new ConsumerSpec.FromDestination(JOBS), null, false, true, 0))
                .drain())
        .isEqualTo(numbers(0, DEEP));
    assertThat(client.depth("jobs")).isEqualTo(DEEP);
  }

  @Test
  void theScanExpiresPagedMessagesAfterARestart() {
    long soon = broker.loop().nowMs() + 1000;
    fill(DEEP, i -> job(i, header -> header.withExpiresAtMs(i < 10 ? 0 : soon)));
    crash();
    broker.advance(31_000);
    assertThat(client.depth("jobs")).isEqualTo(10);
    assertThat(client.drain(TestClient.queue("ExpiryQueue"))).isEqualTo(numbers(10, DEEP));
  }

  @Test
  void scheduledMessagesComeByTheirTimeWhateverOrderTheyWereSentIn() {
    long start = broker.loop().nowMs() + 1000;
    fill(DEEP, i -> job(DEEP - 1 - i, header -> header.withDeliverAtMs(start + DEEP - 1 - i)));
    assertThat(client.drain(JOBS)).isEmpty();
    broker.advance(1099);
    crash();
    assertThat(client.drain(JOBS)).isEqualTo(numbers(0, 100));
    broker.advance(DEEP);
    assertThat(client.drain(JOBS)).isEqualTo(numbers(100, DEEP));
  }

  @Test
  void aLastValueQueueReplacesPagedValuesAlsoAfterARestart() {
    jobsWith(set(QueueSettings.LAST_VALUE_KEY, "key"));
    fill(DEEP, i -> job("old", Map.of("key", i)));
    crash();
    fill(DEEP, i -> job(i, Map.of("key", i)));
    assertThat(client.depth("jobs")).isEqualTo(DEEP);
    assertThat(client.drain(JOBS)).isEqualTo(numbers(0, DEEP));
  }

  @Test
  void deliveriesThatComeBackAreJudgedByTheLastValueKeyOfThatMoment() {
    jobsWith(set(QueueSettings.LAST_VALUE_KEY, "before"));
    fill(700, i -> job(i, Map.of("before", i, "after", 1000 + i)));
    TestConsumer consumer = client.consume(JOBS);
    assertThat(consumer.take(700)).hasSize(700);
    jobsWith(set(QueueSettings.LAST_VALUE_KEY, "after"));
    client.send(job("like the old key of 0", Map.of("after", 0)));
    client.send(job("replaces 699", Map.of("after", 1699)));
    consumer.close();
    assertThat(client.drain(JOBS))
        .hasSize(701)
        .containsAll(numbers(0, 699))
        .contains("like the old key of 0", "replaces 699");
  }

  @Test
  void aDeepRingDropsItsOldest() {
    jobsWith(set(QueueSettings.RING_SIZE, 1000));
    fill(DEEP, EngineFixture::job);
    crash();
    client.send(job(DEEP));
    assertThat(client.drain(JOBS)).isEqualTo(numbers(DEEP - 999, DEEP + 1));
  }

  @Test
  void aStalledGroupHoldsNoOtherBack() {
    fill(DEEP, i -> job(i, header -> header.withGroup("slow", 0)));
    client.send(job("other", header -> header.withGroup("quick", 0)));
    TestConsumer slow = client.consume(JOBS);
    assertThat(texts(slow.take(1))).containsExactly("0");
    TestConsumer quick = client.consume(JOBS);
    assertThat(quick.drain()).containsExactly("other");
    slow.close();
    assertThat(quick.drain()).isEqualTo(numbers(0, DEEP));
  }

  @Test
  void aNewSubscriptionStartsWithTheAddressesLatestMessages() {
    addressSettings("news", set(AddressSettings.RETROACTIVE_MESSAGE_COUNT, 1000));
    fill(DEEP, i -> TestClient.text(NEWS, "" + i));
    crash();
    TestConsumer late = client.consume(NEWS);
    client.send(NEWS, "" + DEEP);
    assertThat(late.drain()).isEqualTo(numbers(DEEP - 1000, DEEP + 1));
  }

  @Test
  void purgeOnNoConsumersEmptiesTheQueueAndTakesNothingMeanwhile() {
    jobsWith(set(QueueSettings.PURGE_ON_NO_CONSUMERS, true));
    TestConsumer consumer = client.consume(JOBS);
    fill(DEEP, EngineFixture::job);
    consumer.close();
    client.send(JOBS, "unheard");
    assertThat(client.depth("jobs")).isZero();
  }

  @Test
  void everyConsumerOfANonDestructiveQueueGetsEveryMessage() {
    jobsWith(set(QueueSettings.NON_DESTRUCTIVE, true));
    fill(DEEP, EngineFixture::job);
    assertThat(client.drain(JOBS)).isEqualTo(numbers(0, DEEP));
    assertThat(client.drain(JOBS)).isEqualTo(numbers(0, DEEP));
  }
}
