package io.letomq.it.openwire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.it.core.OlderClient;
import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.JmsFixture;
import io.letomq.it.harness.Setup;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import io.letomq.testkit.Relay;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.Topic;
import jakarta.jms.TransactionRolledBackException;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.apache.activemq.ActiveMQMessageConsumer;
import org.apache.activemq.ActiveMQSession;
import org.apache.activemq.ActiveMQXAConnectionFactory;
import org.apache.activemq.BlobMessage;
import org.apache.activemq.artemis.core.transaction.impl.XidImpl;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the ActiveMQ client has beyond the JMS that all clients share. */
class OpenWireClientTest extends JmsFixture {
  private static final String AT_ONCE =
      "jms.redeliveryPolicy.initialRedeliveryDelay=0&jms.redeliveryPolicy.redeliveryDelay=0";
  private static final String WORDS = "Grüße, \0世界 🚀";

  @Override
  protected Client client() {
    return Client.OPENWIRE;
  }

  @Override
  protected Setup setup() {
    return BrokerProcess.on(Store.chosen())
        .acceptorKeys("openwire-max-inflated-size: 8MiB")
        .yaml(
            """
            address-settings:
              - {match: "#", dead-letter-address: DLQ, expiry-address: expired}
              - {match: "lasting.#", default-non-destructive: true}
              - {match: "blocking.#", max-size-bytes: 20KiB, address-full-policy: block}
              - {match: "failing.#", max-size-bytes: 20KiB, address-full-policy: fail}
            addresses:
              - {name: DLQ, anycast: [{name: DLQ}]}
              - {name: expired, anycast: [{name: expired}]}
            """);
  }

  @TestFactory
  Stream<DynamicTest> theClientOfJms11Works() throws Exception {
    return new OlderClient("activemq-5.16").tests(broker);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 100_000})
  void compressedBodiesAreReadByAnotherProtocol(int times) throws Exception {
    Session sender = with("jms.useCompression=true").createSession();
    MessageProducer producer = sender.createProducer(queue);
    MapMessage map = sender.createMapMessage();
    map.setBytes("noise", noise(20 * times));
    map.setString("words", WORDS.repeat(times));
    BytesMessage bytes = sender.createBytesMessage();
    bytes.writeBytes(noise(20 * times));
    for (Message message :
        List.of(
            sender.createTextMessage(WORDS.repeat(times)), map, bytes, sender.createBytesMessage()))
      producer.send(message);

    MessageConsumer consumer = sessionOf(Client.AMQP).createConsumer(queue);
    assertThat(text(receive(consumer)).equals(WORDS.repeat(times))).isTrue();
    MapMessage received = (MapMessage) receive(consumer);
    assertThat(received.getString("words").equals(WORDS.repeat(times))).isTrue();
    assertThat(Arrays.equals(received.getBytes("noise"), noise(20 * times))).isTrue();
    assertThat(Arrays.equals(receive(consumer).getBody(byte[].class), noise(20 * times))).isTrue();
    assertThat(((BytesMessage) receive(consumer)).getBodyLength()).isZero();
  }

  @Test
  void largeBytesThatOnlyLookCompressedStayAsTheyAre() throws Exception {
    var lookalike = new ByteArrayOutputStream();
    new DataOutputStream(lookalike).writeInt(2 << 20);
    try (var deflating = new java.util.zip.DeflaterOutputStream(lookalike)) {
      deflating.write(noise(2 << 20));
    }
    BytesMessage message = session.createBytesMessage();
    message.writeBytes(lookalike.toByteArray());
    send(queue, message);

    byte[] received = receive(newConsumer(queue)).getBody(byte[].class);
    assertThat(Arrays.equals(received, lookalike.toByteArray())).isTrue();
  }

  @Test
  void aMessagePastALimitIsRefusedAndTheConnectionGoesOn() throws Exception {
    Session sender = with("jms.useCompression=true").createSession();
    assertThatThrownBy(() -> send(sender, queue, "x".repeat(9 << 20)))
        .hasMessageContaining("openwire-max-inflated-size");
    for (int size : List.of(300_000, 2_000_000)) {
      for (String body : Arrays.asList(null, "small", "x".repeat(1 << 20))) {
        assertThatThrownBy(() -> send(queue, body, Map.of("essay", "x".repeat(size))))
            .hasMessageContaining("max-header-size");
      }
    }
    send(sender, queue, "a");
    send(queue, "b");
    assertHolds(queue, "a", "b");
  }

  @Test
  void aSendThatWasRefusedFailsItsTransaction() throws Exception {
    Session sender = newSession(Session.SESSION_TRANSACTED);
    send(sender, queue, "half");
    sender.createProducer(queue).send(message("", Map.of("AMQ_SCHEDULED_CRON", "0 0 30 2 *")));

    assertThatThrownBy(sender::commit)
        .isInstanceOf(TransactionRolledBackException.class)
        .hasMessageContaining("AMQ_SCHEDULED_CRON");
    send(sender, queue, "whole");
    sender.commit();
    assertHolds(queue, "whole");
  }

  @ParameterizedTest
  @EnumSource(names = {"AMQP", "CORE"})
  void requestsAndRepliesCrossInBothDirections(Client other) throws Exception {
    Session theirs = sessionOf(other);
    for (List<Session> roles : List.of(List.of(session, theirs), List.of(theirs, session))) {
      Session asker = roles.get(0);
      Session server = roles.get(1);
      TemporaryQueue replies = asker.createTemporaryQueue();
      Message request = asker.createTextMessage(WORDS);
      request.setJMSReplyTo(replies);
      request.setJMSCorrelationID("order-17");
      request.setJMSType("order");
      request.setLongProperty("weight", 1L << 40);
      request.setStringProperty("JMSXGroupID", "eu");
      asker
          .createProducer(asker.createQueue(name))
          .send(request, DeliveryMode.PERSISTENT, 7, 600_000);
      try (MessageConsumer requests =
          server.createConsumer(server.createQueue(name), "weight > 1")) {
        Message received = expect(requests, WORDS);
        assertThat(headersOf(received)).isEqualTo(headersOf(request));
        server
            .createProducer(null)
            .send(received.getJMSReplyTo(), server.createTextMessage("pong"));
      }
      expect(asker.createConsumer(replies), "pong");
    }
  }

  @Test
  void anyConnectionMaySendToATemporaryTopicUntilItIsDeleted() throws Exception {
    TemporaryTopic topic = session.createTemporaryTopic();
    MessageConsumer consumer = session.createConsumer(topic);
    MessageProducer anonymous = newSession(Session.AUTO_ACKNOWLEDGE).createProducer(null);
    anonymous.send(topic, session.createTextMessage("heard"));
    expect(consumer, "heard");
    consumer.close();
    topic.delete();

    assertThatThrownBy(() -> anonymous.send(topic, session.createTextMessage("unheard")))
        .isInstanceOf(InvalidDestinationException.class);
  }

  @Test
  void individualAcknowledgementsRemoveOnlyTheirOwnMessages() throws Exception {
    send(queue, "a", "b", "c", "d");
    try (Connection connection = connect()) {
      MessageConsumer consumer =
          connection.createSession(ActiveMQSession.INDIVIDUAL_ACKNOWLEDGE).createConsumer(queue);
      expect(consumer, "a", "b").acknowledge();
      expect(consumer, "c");
    }
    MessageConsumer heir = session.createConsumer(queue);
    assertThat(expect(heir, "a", "c").getJMSRedelivered()).isTrue();
    assertThat(expect(heir, "d").getJMSRedelivered()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      ints = {
        Session.AUTO_ACKNOWLEDGE,
        Session.CLIENT_ACKNOWLEDGE,
        Session.DUPS_OK_ACKNOWLEDGE,
        Session.SESSION_TRANSACTED
      })
  void aSmallPrefetchNeverStallsASubscriber(int mode) throws Exception {
    Topic topic = session.createTopic(name + ".topic");
    String options = "jms.optimizeAcknowledge=true&jms.prefetchPolicy.all=20&jms.clientID=" + name;
    try (Connection connection = with(options)) {
      Session reader = connection.createSession(mode);
      MessageConsumer consumer = reader.createDurableSubscriber(topic, "all");
      fill(topic, numbers(0, 300));
      expect(consumer, numbers(0, 300)).acknowledge();
      if (reader.getTransacted()) reader.commit();
    }
    expectNothing(with(options).createSession().createDurableSubscriber(topic, "all"));
  }

  @Test
  void anAcknowledgementSparesWhatTheClientHasSortedBehindIt() throws Exception {
    try (Connection connection = with("jms.messagePrioritySupported=true")) {
      var consumer =
          (org.apache.activemq.ActiveMQMessageConsumer)
              connection.createSession(Session.CLIENT_ACKNOWLEDGE).createConsumer(queue);
      send(queue, "first", "low");
      expect(consumer, "first");
      session
          .createProducer(queue)
          .send(session.createTextMessage("high"), DeliveryMode.PERSISTENT, 9, 0);
      Wait.until("both in the client's buffer", () -> consumer.getMessageSize() == 2);
      expect(consumer, "high").acknowledge();
    }
    assertHolds(queue, "low");
  }

  @Test
  void aPullWaitsAsLongAsItWasToldTo() throws Exception {
    MessageConsumer consumer = connectWithoutPrefetch().createSession().createConsumer(queue);
    assertThat(consumer.receiveNoWait()).isNull();
    assertThat(consumer.receive(20)).isNull();
    send(queue, "a", "b");
    assertThat(text(consumer.receiveNoWait())).isEqualTo("a");
    assertThat(browse(connectWithoutPrefetch().createSession(), queue, null)).containsExactly("b");
    assertThat(text(consumer.receive())).isEqualTo("b");
  }

  @Test
  void whatTheClientGivesUpOnIsADeadLetter() throws Exception {
    send(queue, "poison");
    Session worker =
        with(AT_ONCE + "&jms.redeliveryPolicy.maximumRedeliveries=2")
            .createSession(Session.SESSION_TRANSACTED);
    MessageConsumer consumer = worker.createConsumer(queue);
    for (int attempt = 1; attempt <= 3; attempt++) {
      assertThat(deliveryCount(expect(consumer, "poison"))).isEqualTo(attempt);
      worker.rollback();
    }

    Message letter = expect(session.createConsumer(session.createQueue("DLQ")), "poison");
    assertThat(note(letter, "ORIG_QUEUE")).isEqualTo(name);
    assertThat(letter.getStringProperty("dlqDeliveryFailureCause")).contains("redelivery policy");
    expectNothing(consumer);
  }

  @Test
  void theNextConsumerHearsOfTheClientsOwnRedeliveries() throws Exception {
    send(queue, "job");
    try (Connection connection = with(AT_ONCE)) {
      Session worker = connection.createSession(Session.SESSION_TRANSACTED);
      MessageConsumer consumer = worker.createConsumer(queue);
      for (int attempt = 1; attempt <= 3; attempt++) {
        expect(consumer, "job");
        worker.rollback();
      }
    }
    assertThat(deliveryCount(expect(session.createConsumer(queue), "job"))).isEqualTo(4);
  }

  @Test
  void whatExpiresInTheClientsBufferGoesToTheExpiryAddress() throws Exception {
    MessageConsumer consumer = newConsumer(queue);
    Message brief = session.createTextMessage("brief");
    session.createProducer(queue).send(brief, DeliveryMode.PERSISTENT, 4, 300);
    send(queue, "lasting");
    Wait.until("its expiry", () -> System.currentTimeMillis() > brief.getJMSExpiration());

    expect(consumer, "lasting");
    expect(session.createConsumer(session.createQueue("expired")), "brief");
  }

  @Test
  void aBlobMessageCarriesItsUrl(@TempDir Path folder) throws Exception {
    var sharing =
        (ActiveMQSession)
            with("jms.prefetchPolicy.all=0&jms.blobTransferPolicy.uploadUrl=" + folder.toUri())
                .createSession();
    BlobMessage blob =
        sharing.createBlobMessage(new ByteArrayInputStream("invoice".getBytes(UTF_8)));
    blob.setMimeType("text/plain");
    sharing.createProducer(queue).send(blob);

    BlobMessage received = (BlobMessage) receive(sharing.createConsumer(queue));
    assertThat(received.getMimeType()).isEqualTo("text/plain");
    try (var content = received.getInputStream()) {
      assertThat(content).hasContent("invoice");
    }
    send(queue, received);
    assertThat(
            receive(sessionOf(Client.AMQP).createConsumer(queue))
                .getStringProperty("_LETO_BLOB_URL"))
        .isEqualTo(blob.getURL().toString());
  }

  /** The first, the last and the count of its acknowledgement would also fit a, b and c. */
  @ParameterizedTest
  @ValueSource(ints = {Session.CLIENT_ACKNOWLEDGE, Session.SESSION_TRANSACTED})
  void aClientThatSortsByPriorityAcknowledgesOnlyWhatItHad(int mode) throws Exception {
    for (boolean readsOn : List.of(false, true)) {
      Session sorting = with("jms.messagePrioritySupported=true").createSession(mode);
      var consumer = (ActiveMQMessageConsumer) sorting.createConsumer(queue);
      prefetch(consumer, "a", 4);
      prefetch(consumer, "b", 1);
      prefetch(consumer, "c", 4);
      expect(consumer, "a");
      prefetch(consumer, "d", 9);
      settle(sorting, expect(consumer, "d", "c"));
      if (readsOn) settle(sorting, expect(consumer, "b"));
      sorting.close();
      if (readsOn) assertEmpty(queue);
      else if (mode == Session.SESSION_TRANSACTED) assertHolds(queue, "b");
      else {
        // Either could be the one that it acknowledged.
        assertHolds(queue, "d");
        expectUndecided("b");
      }
    }
  }

  @Test
  void aClientThatHasShownThatItSortsGetsAgainWhatIsUndecided() throws Exception {
    Session sorting =
        with("jms.messagePrioritySupported=true").createSession(Session.CLIENT_ACKNOWLEDGE);
    var consumer = (ActiveMQMessageConsumer) sorting.createConsumer(queue);
    prefetch(consumer, "a", 4);
    prefetch(consumer, "urgent", 9);
    settle(sorting, expect(consumer, "urgent"));
    prefetch(consumer, "b", 1);
    prefetch(consumer, "c", 4);
    expect(consumer, "a");
    prefetch(consumer, "d", 9);
    settle(sorting, expect(consumer, "d", "c"));
    sorting.close();

    assertHolds(queue, "d", "b");
  }

  /** The broker hears just what it hears from the client that sorts. */
  @Test
  void aClientThatKeepsTheOrderNeverGetsAgainWhatItAcknowledged() throws Exception {
    Session plain = newSession(Session.CLIENT_ACKNOWLEDGE);
    var consumer = (ActiveMQMessageConsumer) plain.createConsumer(queue);
    prefetch(consumer, "a", 4);
    prefetch(consumer, "b", 1);
    prefetch(consumer, "c", 4);
    prefetch(consumer, "d", 9);
    settle(plain, expect(consumer, "a", "b", "c"));
    plain.close();

    assertHolds(queue, "d");
    expectUndecided("b");
  }

  private void expectUndecided(String text) throws JMSException {
    try (MessageConsumer dead =
        session.createConsumer(
            session.createQueue("DLQ"),
            "_AMQ_DEAD_LETTER_REASON LIKE '%messagePrioritySupported%'")) {
      expect(dead, text);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {Session.CLIENT_ACKNOWLEDGE, Session.SESSION_TRANSACTED})
  void aClientThatKeepsTheOrderAcknowledgesMixedPriorities(int mode) throws Exception {
    Session plain = newSession(mode);
    var consumer = (ActiveMQMessageConsumer) plain.createConsumer(queue);
    int[] priorities = {4, 1, 4, 9, 2, 5, 0, 7, 3};
    for (int i = 0; i < priorities.length; i++)
      prefetch(consumer, String.valueOf(i), priorities[i]);
    for (int i = 0; i < priorities.length; i += 3)
      settle(plain, expect(consumer, numbers(i, i + 3)));
    plain.close();
    assertEmpty(queue);
  }

  private void prefetch(ActiveMQMessageConsumer consumer, String text, int priority)
      throws Exception {
    int before = consumer.getMessageSize();
    session
        .createProducer(queue)
        .send(session.createTextMessage(text), DeliveryMode.PERSISTENT, priority, 0);
    Wait.until("the client has " + text, () -> consumer.getMessageSize() > before);
  }

  private static void settle(Session receiver, Message last) throws JMSException {
    if (receiver.getTransacted()) receiver.commit();
    else last.acknowledge();
  }

  @Test
  void aScheduledMessageComesLateAndIsRepeated() throws Exception {
    MessageConsumer consumer = newConsumer(queue);
    long startMs = System.currentTimeMillis();
    send(
        queue,
        "tick",
        Map.of(
            "AMQ_SCHEDULED_DELAY", 300L, "AMQ_SCHEDULED_PERIOD", 150L, "AMQ_SCHEDULED_REPEAT", 2));

    for (int repetition = 0; repetition <= 2; repetition++) {
      assertThat(expect(consumer, "tick").propertyExists("AMQ_SCHEDULED_DELAY")).isFalse();
      assertWaited(300 + 150 * repetition, startMs);
    }
    expectNothing(consumer);
  }

  @Test
  void eachConsumerQueueOfAVirtualTopicGetsEveryMessageOnce() throws Exception {
    Queue billing = session.createQueue("Consumer.billing.VirtualTopic." + name);
    Queue shipping = session.createQueue("Consumer.shipping.VirtualTopic." + name);
    session.createConsumer(shipping).close();
    MessageConsumer[] competitors = {newConsumer(billing), newConsumer(billing)};
    Session other = sessionOf(Client.AMQP);
    send(other, other.createTopic("VirtualTopic." + name), numbers(0, 10));

    assertEachOnce(numbers(0, 10), shares(10, competitors));
    assertHolds(shipping, numbers(0, 10));
  }

  @Test
  void wildcardsAndCompositeDestinationsReachEachOfTheirParts() throws Exception {
    MessageConsumer all = session.createConsumer(session.createTopic(name + ".news.>"));
    send(session.createQueue("%1$s.a,%1$s.b,topic://%1$s.news.eu.north".formatted(name)), "copied");

    assertThat(expect(all, "copied").getJMSDestination())
        .isEqualTo(session.createTopic(name + ".news.eu.north"));
    Queue both = session.createQueue("%1$s.a,%1$s.b".formatted(name));
    expectOnly(connectWithoutPrefetch().createSession().createConsumer(both), "copied", "copied");
  }

  @Test
  void aProducersWindowHoldsItBackWhileItsAddressIsFull() throws Exception {
    Queue full = session.createQueue("blocking." + name);
    Session sender = with("jms.useAsyncSend=true&jms.producerWindowSize=8192").createSession();
    String[] texts =
        Stream.of(numbers(0, 100)).map(number -> number + "x".repeat(1000)).toArray(String[]::new);
    var sending =
        new java.util.concurrent.FutureTask<Void>(
            () -> {
              send(sender, full, texts);
              return null;
            });
    new Thread(sending).start();

    assertThatThrownBy(() -> sending.get(SILENCE_MS, TimeUnit.MILLISECONDS))
        .isInstanceOf(java.util.concurrent.TimeoutException.class);
    assertHolds(full, texts);
    sending.get();
  }

  @Test
  void aRefusalReachesTheSenderOrElseItsExceptionListener() throws Exception {
    Queue full = session.createQueue("failing." + name);
    assertThatThrownBy(() -> send(full, "x".repeat(30_000), "more"))
        .isInstanceOf(ResourceAllocationException.class);
    Connection hasty = with("jms.useAsyncSend=true");
    CompletableFuture<JMSException> heard = new CompletableFuture<>();
    hasty.setExceptionListener(heard::complete);
    send(hasty.createSession(), full, "x".repeat(30_000));

    assertThat(heard.get(PATIENCE_MS, TimeUnit.MILLISECONDS))
        .isInstanceOf(ResourceAllocationException.class);
  }

  @Test
  void aBranchThatRollsBackIsRedeliveredOnceWhetherPreparedOrNot() throws Exception {
    send(queue, "job");
    Queue results = session.createQueue(name + ".results");
    XASession worker = xaSession();
    XAResource own = worker.getXAResource();
    XAResource elsewhere = xaSession().getXAResource();
    MessageConsumer consumer = worker.createConsumer(queue);
    for (int attempt = 1; attempt <= 3; attempt++) {
      Xid xid = xid(attempt);
      own.start(xid, XAResource.TMNOFLAGS);
      assertThat(deliveryCount(expect(consumer, "job"))).isEqualTo(attempt);
      send(worker, results, "attempt " + attempt);
      own.end(xid, XAResource.TMSUCCESS);
      if (attempt > 1) elsewhere.prepare(xid);
      if (attempt < 3) elsewhere.rollback(xid);
      else elsewhere.commit(xid, false);
    }

    consumer.close();
    assertEmpty(queue);
    assertHolds(results, "attempt 3");
  }

  @Test
  void aBranchIsSuspendedJoinedAndRecoveredAfterAKill() throws Exception {
    XASession first = xaSession();
    XASession second = xaSession();
    Xid xid = xid(1);
    assertThat(first.getXAResource().isSameRM(second.getXAResource())).isTrue();
    for (int flags : List.of(XAResource.TMNOFLAGS, XAResource.TMRESUME)) {
      first.getXAResource().start(xid, flags);
      send(first, queue, "first");
      first
          .getXAResource()
          .end(xid, flags == XAResource.TMRESUME ? XAResource.TMSUCCESS : XAResource.TMSUSPEND);
    }
    second.getXAResource().start(xid, XAResource.TMJOIN);
    send(second, queue, "second");
    second.getXAResource().end(xid, XAResource.TMSUCCESS);
    first.getXAResource().prepare(xid);
    killAndRestart();

    XAResource recovery = xaSession().getXAResource();
    Xid[] prepared = recovery.recover(XAResource.TMSTARTRSCAN);
    assertThat(prepared).hasSize(1);
    recovery.commit(prepared[0], false);
    assertHolds(queue, "first", "first", "second");
    assertThatThrownBy(() -> recovery.commit(xid, false))
        .isInstanceOfSatisfying(
            XAException.class,
            unknown -> assertThat(unknown.errorCode).isEqualTo(XAException.XAER_NOTA));
  }

  @Test
  void aBranchReceivesBeforeAndAfterItIsSuspended() throws Exception {
    send(queue, "a", "b", "c", "later");
    XASession worker = xaSession();
    XAResource resource = worker.getXAResource();
    MessageConsumer consumer = worker.createConsumer(queue);
    Xid xid = xid(1);
    resource.start(xid, XAResource.TMNOFLAGS);
    expect(consumer, "a");
    resource.end(xid, XAResource.TMSUSPEND);
    resource.start(xid, XAResource.TMRESUME);
    expect(consumer, "b", "c");
    resource.end(xid, XAResource.TMSUCCESS);
    resource.commit(xid, true);

    consumer.close();
    assertHolds(queue, "later");
  }

  @Test
  void aBranchThatIsReplayedAfterItsEndSendsNothingTwice() throws Exception {
    try (Relay relay = new Relay(broker.port())) {
      var factory = new ActiveMQXAConnectionFactory(failover(relay.port()));
      XASession worker = ((XAConnection) connect(factory)).createXASession();
      XAResource resource = worker.getXAResource();
      assertThat(
              resource.isSameRM(
                  ((XAConnection) connect(factory)).createXASession().getXAResource()))
          .isFalse();
      Xid xid = xid(1);
      resource.start(xid, XAResource.TMNOFLAGS);
      send(worker, queue, "once");
      resource.end(xid, XAResource.TMSUCCESS);
      relay.cut();

      resource.prepare(xid);
      resource.commit(xid, false);
      assertHolds(queue, "once");
      closeClients();
    }
  }

  @Test
  void aClientThatFailsOverTakesOneMessageFromEachQueueThatHasIt() throws Exception {
    Session reader =
        connect(new org.apache.activemq.ActiveMQConnectionFactory(failover(broker.port())))
            .createSession();
    MessageConsumer exact = reader.createConsumer(reader.createQueue(name + ".eu"));
    MessageConsumer wild = reader.createConsumer(reader.createQueue(name + ".>"));
    send(session.createQueue(name + ".eu"), "shared");
    expect(exact, "shared");
    expect(wild, "shared");

    Queue lasting = session.createQueue("lasting." + name);
    send(lasting, "price");
    for (int i = 0; i < 2; i++) {
      try (MessageConsumer consumer = reader.createConsumer(lasting)) {
        expect(consumer, "price");
      }
    }
  }

  @Test
  void anIdleConnectionIsKeptAlive() throws Exception {
    // The initial delay is also the client's time limit for the handshake. The broker's is shorter.
    Session idle =
        with("wireFormat.maxInactivityDuration=2000&wireFormat.maxInactivityDurationInitalDelay=60000")
            .createSession();
    Thread.sleep(4000);
    send(idle, queue, "still here");
  }

  @ParameterizedTest
  @ValueSource(ints = {10, 11})
  void earlierVersionsOfTheProtocolAreSpoken(int version) throws Exception {
    Session older = with("wireFormat.version=" + version).createSession();
    send(older, queue, "old");
    expect(older.createConsumer(queue), "old");
  }

  private Connection with(String options) throws JMSException {
    return connect(Client.OPENWIRE.factory(broker.port(), options));
  }

  private static String failover(int port) {
    return "failover:(tcp://127.0.0.1:%d)?maxReconnectAttempts=3".formatted(port);
  }

  private Session sessionOf(Client client) throws JMSException {
    return closedAfterTest(broker.connect(client)).createSession();
  }

  private XASession xaSession() throws JMSException {
    var factory =
        new ActiveMQXAConnectionFactory("tcp://127.0.0.1:" + broker.port() + "?" + AT_ONCE);
    return ((XAConnection) connect(factory)).createXASession();
  }

  private Xid xid(int branch) {
    return new XidImpl(
        new byte[] {(byte) branch}, 7, Integer.toHexString(name.hashCode()).getBytes(UTF_8));
  }

  private static List<Object> headersOf(Message message) throws JMSException {
    return List.of(
        message.getJMSCorrelationID(),
        message.getJMSType(),
        message.getJMSPriority(),
        message.getJMSExpiration(),
        message.getJMSTimestamp(),
        message.getJMSDeliveryMode(),
        message.getObjectProperty("weight"),
        message.getStringProperty("JMSXGroupID"));
  }
}
