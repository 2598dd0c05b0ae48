package io.letomq.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.message.Body;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.Header;
import io.letomq.core.message.LargeBody;
import io.letomq.core.message.Message;
import io.letomq.core.message.NeutralFormat;
import io.letomq.core.message.Notes;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.session.Consumer;
import io.letomq.core.session.ConsumerSpec;
import io.letomq.core.session.Delivery;
import io.letomq.core.session.Receiver;
import io.letomq.core.session.Upload;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.BrokerSettings;
import io.letomq.core.settings.QueueSettings;
import io.letomq.testkit.engine.TestClient;
import io.letomq.testkit.engine.TestConsumer;
import io.letomq.testkit.engine.WholeMessages;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class DeliveryTest extends EngineFixture {
  @Test
  void theRedeliveryDelayGrowsOutlivesACrashAndEndsInADeadLetter() {
    addressSettings(
        "#",
        set(AddressSettings.REDELIVERY_DELAY, 100)
            .with(AddressSettings.REDELIVERY_DELAY_MULTIPLIER, 2)
            .with(AddressSettings.MAX_DELIVERY_ATTEMPTS, 3));
    client.send(JOBS, "poison");
    for (long delayMs : new long[] {100, 200}) {
      client.consume(JOBS).take(1).get(0).delivery().fail();
      broker.advance(delayMs - 1);
      crash();
      assertThat(client.drain(JOBS)).isEmpty();
      broker.advance(1);
    }
    client.consume(JOBS).take(1).get(0).delivery().fail();
    assertThat(client.consume(DLQ).take(1).get(0).message().header().notes())
        .containsEntry(Notes.ORIG_QUEUE, "jobs")
        .containsEntry(Notes.DEAD_LETTER_REASON, "delivery failed 3 times");
    assertThat(client.depth("jobs")).isZero();
  }

  @Test
  void aDeadLetterThatFailsKeepsItsOrigin() {
    client.send(JOBS, "poison");
    client.consume(JOBS).take(1).get(0).delivery().reject("no");
    TestConsumer reader = client.consume(DLQ);
    for (int i = 0; i < 20; i++) reader.take(1).get(0).delivery().fail();
    assertThat(reader.take(1).get(0).message().header().notes())
        .containsEntry(Notes.ORIG_QUEUE, "jobs");
  }

  @Test
  void aDeadLetterFindsAQueueEvenWhenNoneMayBeMadeOnDemand() {
    addressSettings("jobs", set(AddressSettings.DEAD_LETTER_ADDRESS, "lost"));
    addressSettings("lost", set(AddressSettings.AUTO_CREATE_QUEUES, false));
    client.send(JOBS, "poison");
    client.consume(JOBS).take(1).get(0).delivery().reject("no");
    assertThat(client.depth("lost")).isOne();
  }

  @Test
  void eachAddressCanHaveItsOwnDeadLetterQueue() {
    addressSettings("jobs", set(AddressSettings.AUTO_CREATE_DEAD_LETTER_RESOURCES, true));
    client.send(JOBS, "poison");
    client.consume(JOBS).take(1).get(0).delivery().reject("no");
    assertThat(client.drain(Destination.of("DLQ::DLQ.jobs", null))).containsExactly("poison");
    assertThat(client.depth("DLQ")).as("a second copy, which a retry would also send").isZero();
  }

  @Test
  void aCountStoredBeforeDeliveryOutlivesACrash() {
    configure(
        config.withSettings(set(BrokerSettings.PERSIST_DELIVERY_COUNT_BEFORE_DELIVERY, true)));
    client.send(JOBS, "a");
    client.consume(JOBS).take(1);
    crash();
    assertThat(client.consume(JOBS).take(1).get(0).delivery().priorAttempts()).isOne();
  }

  @Test
  void aRefusedMessageGoesOnlyToOthers() {
    client.send(JOBS, "a", "b");
    TestConsumer picky = client.consume(JOBS);
    picky.take(1).get(0).delivery().refuse(false);
    assertThat(picky.drain()).containsExactly("b");
    assertThat(client.drain(JOBS)).containsExactly("a");
  }

  @Test
  void aRefusalOutlastsARedeliveryDelay() {
    addressSettings("jobs", set(AddressSettings.REDELIVERY_DELAY, "1s"));
    client.send(JOBS, "a");
    TestConsumer picky = client.consume(JOBS);
    picky.take(1).get(0).delivery().refuse(true);
    broker.advance(2000);
    assertThat(picky.drain()).isEmpty();
    assertThat(client.drain(JOBS)).containsExactly("a");
  }

  @Test
  void aBrowserShortOfCreditSeesTheQueueAsItIsNow() {
    client.send(JOBS, "a", "b", "c");
    TestConsumer browser =
        client.consume(
            new ConsumerSpec(new ConsumerSpec.FromDestination(JOBS), null, false, true, 0));
    assertThat(browser.allow(1).arrivedTexts()).containsExactly("a");
    client.consume(JOBS).take(2).forEach(taken -> client.session().acknowledge(taken.delivery()));
    client.send(TestClient.text(Header.of(JOBS, true).withPriority(9), "urgent", Map.of()));
    assertThat(browser.allow(5).arrivedTexts()).containsExactly("urgent", "c");
  }

  @Test
  void aConsumerOfLowerPriorityGetsOnlyWhatTheHigherHasNoCreditFor() {
    TestConsumer low = client.consume(JOBS).allow(10);
    TestConsumer high =
        client
            .consume(
                new ConsumerSpec(new ConsumerSpec.FromDestination(JOBS), null, false, false, 5))
            .allow(2);
    client.send(JOBS, "a", "b", "c");
    assertThat(high.arrivedTexts()).containsExactly("a", "b");
    assertThat(low.arrivedTexts()).containsExactly("c");
  }

  @Test
  void aQueueWaitsForItsConsumersAndTakesNoMoreThanItsMost() {
    jobsWith(set(QueueSettings.CONSUMERS_BEFORE_DISPATCH, 2).with(QueueSettings.MAX_CONSUMERS, 2));
    client.send(JOBS, "a");
    TestConsumer first = client.consume(JOBS).allow(1);
    assertThat(first.arrived()).isEmpty();
    client.consume(JOBS);
    assertThat(first.arrivedTexts()).containsExactly("a");
    assertRefused(Reason.TOO_MANY_CONSUMERS, () -> client.consume(JOBS));
  }

  @Test
  void aConsumerThatDoesNotReadIsNotSentTo() {
    fill(DEEP, i -> job("x".repeat(1000)));
    List<Delivery> unread = new ArrayList<>();
    Receiver deaf =
        new Receiver() {
          @Override
          public void deliver(Delivery delivery, Message message) {
            unread.add(delivery);
          }

          @Override
          public void ended(BrokerException reason) {}
        };
    broker
        .await(
            client.session().consume(ConsumerSpec.of(new ConsumerSpec.FromDestination(JOBS)), deaf))
        .allow(Consumer.UNLIMITED, Consumer.UNLIMITED);
    broker.advance(0);
    int stalledAt = unread.size();
    assertThat(stalledAt).isBetween(100, 600);
    List.copyOf(unread).forEach(Delivery::sent);
    broker.advance(0);
    assertThat(unread).hasSizeGreaterThan(stalledAt);
  }

  @Test
  void aSlowConsumerIsDisconnectedAndAnIdleOneIsNot() {
    addressSettings(
        "#",
        set(AddressSettings.SLOW_CONSUMER_THRESHOLD, 1)
            .with(AddressSettings.SLOW_CONSUMER_POLICY, "KILL"));
    TestClient idle = broker.connect();
    idle.consume(TestClient.queue("empty")).allow(10);
    TestClient slow = broker.connect();
    slow.consume(JOBS).allow(1);
    fill(20, EngineFixture::job);
    broker.advance(11_000);
    assertThat(slow.goodbye().reason()).isEqualTo(Reason.SLOW_CONSUMER);
    assertThat(idle.goodbye()).isNull();
    assertThat(client.drain(JOBS)).hasSize(20);
  }

  @Test
  void nothingIsDeliveredWhileTheStoreIsOutOfReach() {
    client.send(JOBS, "a");
    TestConsumer consumer = client.consume(JOBS);
    broker.engine().storeListener().reachable(false);
    assertThat(consumer.allow(1).arrived()).isEmpty();
    broker.engine().storeListener().reachable(true);
    broker.advance(100);
    assertThat(consumer.arrivedTexts()).containsExactly("a");
  }

  @Test
  void aLargeBodyFollowsItsMessageToTheDeadLettersAndGoesWithIt() {
    byte[] body = new byte[3 * LargeBody.CHUNK_BYTES + 5];
    new Random(1).nextBytes(body);
    Upload upload = client.session().upload(JOBS);
    upload.append(ByteBuffer.wrap(body));
    broker.await(
        client
            .session()
            .send(
                NeutralFormat.message(
                    Header.of(JOBS, true), Envelope.of(Map.of()), new Body.Bytes(new byte[0])),
                upload));
    client.consume(JOBS).take(1).get(0).delivery().reject("no");
    broker.await(client.session().sync());
    crash();
    TestConsumer.Received dead = client.consume(DLQ).take(1).get(0);
    assertThat(
            ((Body.Bytes)
                    broker.await(WholeMessages.assemble(dead.delivery(), dead.message())).body())
                .bytes())
        .isEqualTo(body);
    client.session().acknowledge(dead.delivery());
    broker.await(client.session().sync());
    assertThat(broker.store().readChunk(dead.message().largeBody().id(), 0).join()).isEmpty();
  }
}
