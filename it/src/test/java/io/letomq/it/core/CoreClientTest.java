package io.letomq.it.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.JmsFixture;
import io.letomq.it.harness.Setup;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import io.letomq.testkit.Relay;
import jakarta.jms.CompletionListener;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.InvalidSelectorException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.Topic;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.ActiveMQSecurityException;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.api.core.client.ActiveMQClient;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.apache.activemq.artemis.api.core.client.ClientRequestor;
import org.apache.activemq.artemis.api.core.client.ClientSession;
import org.apache.activemq.artemis.api.core.client.ClientSessionFactory;
import org.apache.activemq.artemis.api.core.client.FailoverEventType;
import org.apache.activemq.artemis.api.core.management.ManagementHelper;
import org.apache.activemq.artemis.api.jms.ActiveMQJMSConstants;
import org.apache.activemq.artemis.api.jms.management.JMSManagementHelper;
import org.apache.activemq.artemis.jms.client.ActiveMQConnection;
import org.apache.activemq.artemis.jms.client.ActiveMQDestination;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the Artemis client can do beyond plain JMS. */
class CoreClientTest extends JmsFixture {
  @Override
  protected Setup setup() {
    return BrokerProcess.on(Store.JOURNAL)
        .acceptorKeys("anycast-prefix: jms.queue.\nmulticast-prefix: jms.topic.")
        .yaml(
            """
            address-settings:
              - {match: "full.#", max-size-messages: 2, address-full-policy: FAIL}
              - {match: "blocking.#", max-size-messages: 1, address-full-policy: BLOCK}
            security-settings:
              - {match: "guests.#", permissions: {send: [admin], createAddress: [admin], createDurableQueue: [admin]}}
            limits: {max-unfinished-size: 1MiB, max-uploads: 2}
            security: {allow-anonymous: true, anonymous-role: guest}
            """);
  }

  @Override
  protected Client client() {
    return Client.CORE;
  }

  @Test
  void anIndividualAcknowledgementCoversOneMessage() throws Exception {
    send(queue, "a", "b", "c");
    try (Session reader = newSession(ActiveMQJMSConstants.INDIVIDUAL_ACKNOWLEDGE)) {
      expect(reader.createConsumer(queue), "a", "b").acknowledge();
    }
    assertHolds(queue, "a", "c");
  }

  @Test
  void aPreAcknowledgedMessageIsGoneOnceDelivered() throws Exception {
    send(queue, "a");
    try (Session reader = newSession(ActiveMQJMSConstants.PRE_ACKNOWLEDGE)) {
      expect(reader.createConsumer(queue), "a");
    }
    assertEmpty(queue);
  }

  @Test
  void aListenerThatThrowsGetsTheMessageAgain() throws Exception {
    CompletableFuture<Integer> secondCount = new CompletableFuture<>();
    newConsumer(queue)
        .setMessageListener(
            message -> {
              try {
                if (!message.getJMSRedelivered())
                  throw new IllegalStateException("thrown on purpose");
                secondCount.complete(deliveryCount(message));
              } catch (JMSException failure) {
                secondCount.completeExceptionally(failure);
              }
            });
    send(queue, "a");
    assertThat(secondCount.get(PATIENCE_MS, TimeUnit.MILLISECONDS)).isEqualTo(2);
  }

  @Test
  void aStoppedConnectionGetsNothingUntilItStartsAgain() throws Exception {
    Connection connection = connect();
    MessageConsumer consumer = connection.createSession().createConsumer(queue);
    connection.stop();
    send(queue, "for another");
    assertHolds(queue, "for another");
    send(queue, "later");
    connection.start();
    expectOnly(consumer, "later");
  }

  @Test
  void settingsOnAQueuesNameApply() throws Exception {
    Queue ring = session.createQueue(name + ".lvq?last-value-key=ticker");
    send(ring, "old", Map.of("ticker", "A"));
    send(ring, "new", Map.of("ticker", "A"));
    assertHolds(ring, "new");
  }

  @Test
  void anAsynchronousSendThatIsRefusedIsNotConfirmed() throws Exception {
    Session sender = connect(factory("", "confirmationWindowSize=100")).createSession();
    MessageProducer producer = sender.createProducer(sender.createQueue("full.async"));
    // The client may report successes and failures on different threads.
    Map<Integer, String> outcomes = new ConcurrentSkipListMap<>();
    for (int i = 0; i < 4; i++) {
      int index = i;
      producer.send(
          sender.createTextMessage("m"),
          new CompletionListener() {
            @Override
            public void onCompletion(Message message) {
              outcomes.put(index, "stored");
            }

            @Override
            public void onException(Message message, Exception refusal) {
              outcomes.put(index, "refused");
            }
          });
    }
    Wait.until("four outcomes", () -> outcomes.size() >= 4);
    assertThat(outcomes.values()).containsExactly("stored", "stored", "refused", "refused");
  }

  @Test
  void aProducerThatWaitsForNoAnswerStillLearnsOfAFullAddress() throws Exception {
    MessageProducer producer = session.createProducer(session.createQueue("full.silent"));
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    assertThatThrownBy(
            () -> {
              for (int i = 0; i < 100_000; i++)
                producer.send(session.createTextMessage("x".repeat(1000)));
            })
        .isInstanceOf(JMSException.class)
        .hasMessageContaining("full");
  }

  @ParameterizedTest
  @ValueSource(ints = {Session.AUTO_ACKNOWLEDGE, Session.SESSION_TRANSACTED})
  void aBlockedProducerWaitsForCreditWhichHasNoTimeLimit(int mode) throws Exception {
    Queue blocking = session.createQueue("blocking." + name);
    Session sender = connect(factory("", "producerWindowSize=4096")).createSession(mode);
    MessageProducer producer = sender.createProducer(blocking);
    String[] texts = numbers(0, 100);
    FutureTask<Void> sending =
        new FutureTask<>(
            () -> {
              for (String text : texts) {
                producer.send(sender.createTextMessage(text));
                if (sender.getTransacted()) sender.commit();
              }
              return null;
            });
    Thread thread = new Thread(sending);
    thread.start();
    Wait.until(
        "the producer to wait for credit",
        () ->
            browse(session, blocking, null).size() > 1
                && Stream.of(thread.getStackTrace())
                    .anyMatch(frame -> frame.getMethodName().equals("acquireCredits")));
    assertThatThrownBy(() -> sending.get(SILENCE_MS, TimeUnit.MILLISECONDS))
        .isInstanceOf(TimeoutException.class);
    assertHolds(blocking, texts);
    sending.get();
  }

  @Test
  void aMessageWithTooManyPropertiesIsRefusedAndTheSessionGoesOn() throws Exception {
    Message crowded = session.createMessage();
    for (int i = 0; i <= 10_000; i++) crowded.setBooleanProperty("p" + i, true);
    assertThatThrownBy(() -> send(queue, crowded)).hasMessageContaining("max-properties");
    send(queue, "plain");
    assertHolds(queue, "plain");
  }

  @Test
  void oneSocketsUnfinishedMessagesAreBoundAndTheOthersArriveWhole() throws Exception {
    int senders = 6;
    ClientSessionFactory socket = coreFactory();
    byte[] body = noise(700_000);
    CyclicBarrier nearlyDone = new CyclicBarrier(senders);
    List<FutureTask<Void>> sends = new ArrayList<>();
    for (int i = 0; i < senders; i++) {
      ClientSession core = coreSession(socket);
      ClientMessage message = core.createMessage(ClientMessage.BYTES_TYPE, true);
      message.setBodyInputStream(
          new ByteArrayInputStream(body) {
            private boolean waited;

            @Override
            public synchronized int read(byte[] into, int offset, int length) {
              if (available() == 0 && !waited) {
                waited = true;
                assertDoesNotThrow(() -> nearlyDone.await(PATIENCE_MS, TimeUnit.MILLISECONDS));
              }
              return super.read(into, offset, length);
            }
          });
      sends.add(
          new FutureTask<>(
              () -> {
                core.createProducer("jms.queue." + name).send(message);
                return null;
              }));
    }
    sends.forEach(send -> new Thread(send).start());
    int stored = 0;
    for (FutureTask<Void> send : sends) {
      try {
        send.get();
        stored++;
      } catch (ExecutionException refused) {
        assertThat(refused).hasMessageContaining("limits.max-u");
      }
    }
    assertThat(stored).isBetween(2, 3);
    MessageConsumer consumer = session.createConsumer(queue);
    for (int i = 0; i < stored; i++)
      assertThat(receive(consumer).getBody(byte[].class)).isEqualTo(body);
    expectNothing(consumer);
  }

  @Test
  void theAcceptorsPrefixesAreTakenOff() throws Exception {
    Session prefixing = connect(factory("", "enable1xPrefixes=true")).createSession();
    Queue prefixed = prefixing.createQueue(name + ".new");
    send(prefixing, prefixed, "there");
    assertHolds(session.createQueue(name + ".new"), "there");
    send(session.createQueue(name + ".new"), "back");
    expect(prefixing.createConsumer(prefixed), "back");
  }

  @Test
  void aDurableSubscriptionKeepsItsMessagesWithOrWithoutAPrefix() throws Exception {
    Session subscriber = connectWithId(name).createSession();
    Topic bare = session.createTopic(name + ".news");
    Topic prefixed = ActiveMQDestination.createTopic("jms.topic." + name + ".news");
    subscriber.createDurableConsumer(prefixed, "kept").close();
    for (Topic topic : List.of(prefixed, bare, prefixed)) {
      send(bare, "waiting");
      try (MessageConsumer consumer = subscriber.createDurableConsumer(topic, "kept")) {
        expect(consumer, "waiting");
      }
    }
  }

  @Test
  void aRefusedSendFailsItsTransaction() throws Exception {
    Session worker = newSession(Session.SESSION_TRANSACTED);
    send(worker, queue, "with the other");
    Message huge = worker.createMessage();
    huge.setStringProperty("padding", "x".repeat(600_000));
    worker.createProducer(queue).send(huge);
    assertThatThrownBy(worker::commit).hasMessageContaining("max-header-size");
    send(worker, queue, "alone");
    worker.commit();
    assertHolds(queue, "alone");
  }

  @Test
  void aLateReplyDoesNotBringATemporaryQueueBack() throws Exception {
    Connection requester = connect();
    Session asking = requester.createSession();
    Message request = session.createMessage();
    request.setJMSReplyTo(asking.createTemporaryQueue());
    send(queue, request);
    MessageProducer replier =
        session.createProducer(receive(session.createConsumer(queue)).getJMSReplyTo());
    replier.send(session.createTextMessage("in time"));
    // All that a close does before the broker can see the socket end.
    asking.close();
    ((ActiveMQConnection) requester).getInitialSession().close();
    assertThatThrownBy(() -> replier.send(session.createTextMessage("late")))
        .isInstanceOf(InvalidDestinationException.class);
  }

  @Test
  void aTemporaryQueueIsMadeAgainWhileItsOldSocketStillLooksAlive() throws Exception {
    try (Relay relay = new Relay(broker.port())) {
      Connection connection =
          connect(Client.CORE.factory(relay.port(), "reconnectAttempts=600&retryInterval=100"));
      Semaphore reconnected = new Semaphore(0);
      ActiveMQConnection core = (ActiveMQConnection) connection;
      core.setFailoverListener(
          event -> {
            if (event == FailoverEventType.FAILOVER_COMPLETED) reconnected.release();
          });
      Session requester = connection.createSession();
      TemporaryQueue replies = requester.createTemporaryQueue();
      MessageConsumer consumer = requester.createConsumer(replies);
      relay.stallAfter(0);
      // Its packet is the one at which the relay stalls, so the broker never hears of the close.
      requester.createProducer(null);
      core.getSessionFactory().getConnection().fail(new ActiveMQException("given up on purpose"));
      assertThat(reconnected.tryAcquire(PATIENCE_MS, TimeUnit.MILLISECONDS)).isTrue();
      assertThat(consumer.receiveNoWait()).isNull();
      send(replies, "reply");
      expect(consumer, "reply");
      connection.close();
    }
  }

  @Test
  void sessionsOfOneSocketKeepTheirOwnUsers() throws Exception {
    ClientSessionFactory socket = coreFactory();
    ClientSession admin = coreSession(socket);
    ClientSession guest = socket.createSession();
    admin.createProducer("guests.book").send(admin.createMessage(true));
    assertThatThrownBy(() -> guest.createProducer("guests.book").send(guest.createMessage(true)))
        .isInstanceOf(ActiveMQSecurityException.class);
  }

  @Test
  void aQueueIsDescribedAsItWasMade() throws Exception {
    ClientSession core = coreSession(coreFactory());
    core.createQueue(
        QueueConfiguration.of(name + ".q")
            .setAddress(name + ".a")
            .setRoutingType(RoutingType.MULTICAST)
            .setFilterString("size  >  1")
            .setMaxConsumers(3)
            .setRingSize(9L)
            .setGroupFirstKey("first")
            .setDelayBeforeDispatch(7L));
    ClientSession.QueueQuery info = core.queueQuery(SimpleString.of(name + ".q"));
    assertThat(
            List.of(
                info.getAddress().toString(),
                info.getFilterString().toString(),
                info.getRoutingType(),
                info.getMaxConsumers(),
                info.getRingSize(),
                info.getGroupFirstKey().toString(),
                info.getDelayBeforeDispatch(),
                info.isDurable()))
        .containsExactly(
            name + ".a", "size  >  1", RoutingType.MULTICAST, 3, 9L, "first", 7L, true);
    assertThatThrownBy(
            () -> core.createQueue(QueueConfiguration.of(name + ".bad").setMaxConsumers(-7)))
        .hasMessageContaining("max-consumers");
    assertThatThrownBy(() -> session.createConsumer(queue, "size >"))
        .isInstanceOf(InvalidSelectorException.class);
  }

  @Test
  void managementAnswersJmsAndTheCoreApi() throws Exception {
    send(queue, "a", "b");
    TemporaryQueue replies = session.createTemporaryQueue();
    Message request = session.createMessage();
    request.setJMSReplyTo(replies);
    JMSManagementHelper.putAttribute(request, "queue." + name, "messageCount");
    send(session.createQueue("activemq.management"), request);
    assertThat(JMSManagementHelper.getResult(receive(session.createConsumer(replies)), Long.class))
        .isEqualTo(2L);

    ClientSession core = coreSession(coreFactory()).start();
    ClientMessage operation = core.createMessage(false);
    ManagementHelper.putOperationInvocation(
        operation, "queue." + name, "removeMessages", "AMQPriority = 4");
    ClientMessage reply =
        new ClientRequestor(core, "activemq.management").request(operation, PATIENCE_MS);
    assertThat(ManagementHelper.getResult(reply, Integer.class)).isEqualTo(2);
  }

  private ClientSessionFactory coreFactory() throws Exception {
    return closedAfterTest(ActiveMQClient.createServerLocator("tcp://127.0.0.1:" + broker.port()))
        .createSessionFactory();
  }

  private static ClientSession coreSession(ClientSessionFactory factory) throws Exception {
    return factory.createSession(
        BrokerProcess.USER, BrokerProcess.PASSWORD, false, true, true, false, 0);
  }
}
