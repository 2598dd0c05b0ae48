package io.letomq.it.policies;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.JmsFixture;
import io.letomq.it.harness.Setup;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Address settings, queue attributes and diverts, through a JMS client. */
class PoliciesTest extends JmsFixture {
  private static final String CONFIGURATION =
      """
      message-expiry-scan-period: 250
      address-queue-scan-period: 250
      address-settings:
        - match: "perishable.#"
          expiry-address: perished
        - match: "three-tries.#"
          max-delivery-attempts: 3
        - match: "slow-retry.#"
          redelivery-delay: 1500
        - match: "full.#"
          max-size-bytes: 102400
        - match: "full.fail"
          address-full-policy: FAIL
        - match: "full.block"
          address-full-policy: BLOCK
        - match: "full.drop"
          address-full-policy: DROP
        - match: "fixed.#"
          auto-create-queues: false
          auto-create-addresses: false
        - match: "jms.queue.fixed.#"       # where the Core client looks next when it cannot have a queue
          auto-create-queues: false
          auto-create-addresses: false
        - match: "fleeting.#"
          auto-delete-queues: true
          auto-delete-queues-message-count: 1
      addresses:
        - {name: perished, anycast: [{name: perished}]}
        - {name: serial, anycast: [{name: serial, exclusive: true}]}
        - {name: quotes, anycast: [{name: quotes, last-value-key: ticker}]}
        - {name: recent, anycast: [{name: recent, ring-size: 3}]}
        - {name: reds, anycast: [{name: reds, filter: "color = 'red'"}]}
        - {name: fixed.declared, anycast: [{name: fixed.declared}]}
        - {name: parcels, anycast: [{name: parcels}]}
        - {name: freight, anycast: [{name: freight}]}
        - {name: payments, anycast: [{name: payments}]}
        - {name: audit, anycast: [{name: audit}]}
        - {name: work, anycast: [{name: work.left}, {name: work.right}]}
        - name: prices
          multicast:
            - {name: prices.all}
            - {name: prices.eu, filter: "region = 'EU'"}
      diverts:
        - {name: heavy-parcels, address: parcels, forwarding-address: freight, filter: "kilograms > 30", exclusive: true}
        - {name: large-payments, address: payments, forwarding-address: audit, filter: "amount > 1000", exclusive: false}
      """;

  @Override
  protected Setup setup() {
    return BrokerProcess.on(Store.chosen()).yaml(CONFIGURATION);
  }

  @Test
  void higherPrioritiesComeFirstAndEqualOnesInOrder() throws Exception {
    MessageProducer producer = session.createProducer(queue);
    for (String text : List.of("4a", "0a", "9a", "4b", "5a", "9b", "0b")) {
      producer.send(
          session.createTextMessage(text), DeliveryMode.PERSISTENT, text.charAt(0) - '0', 0);
    }
    assertHolds(queue, "9a", "9b", "5a", "4a", "4b", "0a", "0b");
  }

  @Test
  void anExpiredMessageIsNeverDelivered() throws Exception {
    MessageProducer producer = session.createProducer(queue);
    producer.send(session.createTextMessage("stale"), DeliveryMode.PERSISTENT, 4, 100);
    producer.send(session.createTextMessage("fresh"), DeliveryMode.PERSISTENT, 4, 600_000);
    Thread.sleep(300);
    expectOnly(
        connect(factory("jms.localMessageExpiry=false", "")).createSession().createConsumer(queue),
        "fresh");
  }

  @Test
  void anExpiredMessageMovesToTheExpiryAddressThoughNobodyConsumes() throws Exception {
    Queue milk = session.createQueue("perishable.milk");
    session
        .createProducer(milk)
        .send(session.createTextMessage("sour"), DeliveryMode.PERSISTENT, 4, 200);
    Message expired = expect(session.createConsumer(session.createQueue("perished")), "sour");
    assertEquals("perishable.milk", note(expired, "ORIG_ADDRESS"));
    assertNotNull(note(expired, "ACTUAL_EXPIRY"));
    assertEmpty(milk);
  }

  @Test
  void aScheduledMessageWaitsForItsTimeAndHoldsNoOtherBack() throws Exception {
    MessageProducer delayed = session.createProducer(queue);
    delayed.setDeliveryDelay(3000);
    MessageConsumer consumer = newConsumer(queue);
    long start = System.currentTimeMillis();
    delayed.send(session.createTextMessage("later"));
    send(queue, "now");
    expect(consumer, "now", "later");
    assertWaited(3000, start);
  }

  @Test
  void aScheduleOutlivesTheBroker() throws Exception {
    MessageProducer producer = session.createProducer(queue);
    producer.setDeliveryDelay(3_600_000);
    producer.send(session.createTextMessage("in an hour"));
    producer.setDeliveryDelay(5000);
    long start = System.currentTimeMillis();
    producer.send(session.createTextMessage("soon"));
    killAndRestart();
    MessageConsumer consumer = session.createConsumer(queue);
    expect(consumer, "soon");
    assertWaited(5000, start);
    expectNothing(consumer);
  }

  @Test
  void afterTheLastAttemptAMessageIsADeadLetterThatNamesItsOrigin() throws Exception {
    Queue jobs = session.createQueue("three-tries.jobs");
    send(jobs, "poison", Map.of("customer", 42));
    Session worker = newSession(Session.SESSION_TRANSACTED);
    MessageConsumer consumer = worker.createConsumer(jobs);
    for (int attempt = 1; attempt <= 3; attempt++) {
      assertEquals(attempt, deliveryCount(expect(consumer, "poison")));
      worker.rollback();
    }
    Queue deadLetters = session.createQueue("DLQ");
    Message dead =
        expect(
            session.createConsumer(deadLetters, "_AMQ_ORIG_ADDRESS = 'three-tries.jobs'"),
            "poison");
    assertEquals("three-tries.jobs", note(dead, "ORIG_ADDRESS"));
    assertEquals("three-tries.jobs", note(dead, "ORIG_QUEUE"));
    assertEquals(42, dead.getObjectProperty("customer"));
    expectNothing(consumer);
  }

  @Test
  void aRolledBackMessageWaitsOutTheRedeliveryDelay() throws Exception {
    Queue jobs = session.createQueue("slow-retry.jobs");
    send(jobs, "job");
    Session worker = newSession(Session.SESSION_TRANSACTED);
    MessageConsumer consumer = worker.createConsumer(jobs);
    expect(consumer, "job");
    long start = System.currentTimeMillis();
    worker.rollback();
    assertEquals(2, deliveryCount(expect(consumer, "job")));
    assertWaited(1500, start);
  }

  @Test
  void eachGroupGoesInOrderToOneConsumer() throws Exception {
    MessageConsumer[] consumers = {newConsumer(queue), newConsumer(queue)};
    List<String> groups = List.of("a", "b", "c");
    for (int i = 0; i < 4; i++) {
      for (String group : groups) send(queue, group + i, Map.of("JMSXGroupID", group));
    }
    List<List<String>> shares = shares(12, consumers);
    for (String group : groups) {
      List<List<String>> parts =
          shares.stream()
              .map(share -> share.stream().filter(text -> text.startsWith(group)).toList())
              .toList();
      assertTrue(
          parts.contains(List.of(group + 0, group + 1, group + 2, group + 3)), shares.toString());
    }
  }

  @Test
  void anExclusiveQueueFeedsOneConsumerUntilItLeaves() throws Exception {
    Queue serial = session.createQueue("serial");
    MessageConsumer active = newConsumer(serial);
    send(serial, "a");
    expect(active, "a");
    MessageConsumer standby = newConsumer(serial);
    send(serial, "b", "c", "d");
    expect(active, "b", "c", "d");
    expectNothing(standby);
    active.close();
    send(serial, "e");
    expectOnly(standby, "e");
  }

  @Test
  void aLastValueQueueKeepsTheNewestForEachKeyAndAllWithoutOne() throws Exception {
    Queue quotes = session.createQueue("quotes");
    for (String quote : List.of("A1", "B1", "A2", "A3", "B2")) {
      send(quotes, quote, Map.of("ticker", quote.substring(0, 1)));
    }
    send(quotes, "notice", "notice");
    assertEachOnce(new String[] {"A3", "B2", "notice", "notice"}, shares(4, newConsumer(quotes)));
  }

  @Test
  void aRingQueueKeepsOnlyItsNewestMessages() throws Exception {
    Queue recent = session.createQueue("recent");
    send(recent, "a", "b", "c", "d", "e");
    assertHolds(recent, "c", "d", "e");
  }

  @Test
  void aDuplicateIdIsAcceptedOncePerAddress() throws Exception {
    Queue other = session.createQueue(name + ".other");
    sendWithId(queue, "original", "id-1");
    sendWithId(queue, "repeat", "id-1");
    sendWithId(queue, "different", "id-2");
    sendWithId(other, "elsewhere", "id-1");
    assertHolds(queue, "original", "different");
    assertHolds(other, "elsewhere");
  }

  @Test
  void aDuplicateIdOutlivesItsMessageAndTheBroker() throws Exception {
    sendWithId(queue, "original", "id-1");
    Session worker = newSession(Session.SESSION_TRANSACTED);
    expect(worker.createConsumer(queue), "original");
    worker.commit();
    killAndRestart();
    sendWithId(queue, "repeat", "id-1");
    sendWithId(queue, "different", "id-2");
    assertHolds(queue, "different");
  }

  @Test
  void anExclusiveDivertTakesMatchingMessagesAway() throws Exception {
    Queue parcels = session.createQueue("parcels");
    send(parcels, "piano", Map.of("kilograms", 200));
    send(parcels, "book", Map.of("kilograms", 1));
    assertHolds(parcels, "book");
    assertHolds(session.createQueue("freight"), "piano");
  }

  @Test
  void aNonExclusiveDivertCopiesMatchingMessagesAndNamesTheirOrigin() throws Exception {
    Queue payments = session.createQueue("payments");
    send(payments, "coffee", Map.of("amount", 3));
    send(payments, "car", Map.of("amount", 20_000));
    assertHolds(payments, "coffee", "car");
    MessageConsumer auditor = session.createConsumer(session.createQueue("audit"));
    assertEquals("payments", note(expect(auditor, "car"), "ORIG_ADDRESS"));
    expectNothing(auditor);
  }

  @Test
  void aQueueFilterAdmitsOnlyMatchingMessages() throws Exception {
    Queue reds = session.createQueue("reds");
    send(reds, "sky", Map.of("color", "blue"));
    send(reds, "rose", Map.of("color", "red"));
    send(reds, "air");
    assertHolds(reds, "rose");
  }

  @Test
  void inASubscriptionAStarMatchesOneWordAndAHashAnyNumber() throws Exception {
    MessageConsumer star = newConsumer(session.createTopic("news.*.sport"));
    MessageConsumer hash = newConsumer(session.createTopic("news.eu.#"));
    for (String address :
        List.of("news.eu", "news.eu.sport", "news.us.sport", "news.eu.fr.sport", "news.europe")) {
      send(session.createTopic(address), address);
    }
    expectOnly(star, "news.eu.sport", "news.us.sport");
    expectOnly(hash, "news.eu", "news.eu.sport", "news.eu.fr.sport");
  }

  @Test
  void aFullyQualifiedNameReadsOneQueueOfAMulticastAddress() throws Exception {
    send(session.createTopic("prices"), "euro", Map.of("region", "EU"));
    send(session.createTopic("prices"), "yen", Map.of("region", "JP"));
    assertHolds(session.createTopic("prices::prices.all"), "euro", "yen");
    assertHolds(session.createTopic("prices::prices.eu"), "euro");
  }

  @Test
  void aFullyQualifiedNameSendsToOneQueueOfAnAnycastAddress() throws Exception {
    send(session.createQueue("work::work.right"), "a", "b", "c");
    assertEmpty(session.createQueue("work::work.left"));
    assertHolds(session.createQueue("work::work.right"), "a", "b", "c");
  }

  @Test
  void aFullAddressThatFailsRefusesSendsUntilItIsDrained() throws Exception {
    Queue full = session.createQueue("full.fail");
    AtomicInteger accepted = new AtomicInteger();
    assertThrows(JMSException.class, () -> flood(full, DeliveryMode.PERSISTENT, 500, accepted));
    assertTrue(accepted.get() > 0, "nothing was accepted");
    assertHolds(full, numbers(0, accepted.get()));
    send(newSession(Session.AUTO_ACKNOWLEDGE), full, "room again");
    assertHolds(full, "room again");
  }

  @Test
  void aFullAddressThatBlocksHoldsTheProducerUntilItIsDrained() throws Exception {
    Queue full = session.createQueue("full.block");
    AtomicInteger sent = new AtomicInteger();
    FutureTask<Void> producer =
        new FutureTask<>(() -> flood(full, DeliveryMode.NON_PERSISTENT, 5000, sent));
    new Thread(producer).start();
    Wait.until(
        "the producer to stall",
        () -> {
          int before = sent.get();
          Thread.sleep(1000);
          return before > 0 && before == sent.get();
        });
    assertFalse(producer.isDone(), "the producer was not held");
    assertHolds(full, numbers(0, 5000));
    producer.get();
  }

  @Test
  void aFullAddressThatDropsDiscardsNewMessagesSilently() throws Exception {
    Queue full = session.createQueue("full.drop");
    flood(full, DeliveryMode.PERSISTENT, 200, new AtomicInteger());
    int kept = browse(session, full, null).size();
    assertTrue(kept > 0 && kept < 200, kept + " of 200 were kept");
    assertHolds(full, numbers(0, kept));
  }

  @Test
  void withoutAutoCreationOnlyDeclaredQueuesCanBeUsed() throws Exception {
    assertThrows(JMSException.class, () -> send(session.createQueue("fixed.unknown"), "lost"));
    assertThrows(
        JMSException.class, () -> session.createConsumer(session.createQueue("fixed.unknown")));
    send(session.createQueue("fixed.declared"), "welcome");
    assertHolds(session.createQueue("fixed.declared"), "welcome");
  }

  @Test
  void anAbandonedQueueIsDeletedUnlessItHoldsMoreThanTheSetCount() throws Exception {
    Queue shallow = session.createQueue("fleeting.shallow");
    Queue deep = session.createQueue("fleeting.deep");
    try (Session reader = newSession(Session.CLIENT_ACKNOWLEDGE)) {
      reader.createConsumer(deep);
      reader.createConsumer(shallow);
      send(deep, "a", "b");
      send(shallow, "a");
    }
    awaitDeletion("fleeting.shallow");
    assertHolds(deep, "a", "b");
  }

  private void sendWithId(Queue to, String text, String duplicateId) throws JMSException {
    send(to, text, Map.of("_AMQ_DUPL_ID", duplicateId));
  }

  /**
   * Sends numbered messages of over 2 KiB each, on a connection of its own, and counts those that
   * went.
   */
  private Void flood(Queue to, int deliveryMode, int total, AtomicInteger sent)
      throws JMSException {
    Session sender = newSession(Session.AUTO_ACKNOWLEDGE);
    MessageProducer producer = sender.createProducer(to);
    for (String text : numbers(0, total)) {
      Message message = sender.createTextMessage(text);
      message.setStringProperty("padding", "x".repeat(2048));
      producer.send(message, deliveryMode, 4, 0);
      sent.incrementAndGet();
    }
    return null;
  }
}
