package io.letomq.it.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.JmsFixture;
import io.letomq.it.harness.Setup;
import io.letomq.it.harness.Store;
import io.letomq.it.stomp.RawStomp;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.activemq.artemis.api.jms.ActiveMQJMSConstants;
import org.apache.activemq.artemis.jms.client.ActiveMQMessage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A message that only waited in a client's buffer does not share the fate of a bad one. */
class PrefetchedMessagesTest extends JmsFixture {
  private static final int ATTEMPTS = 3;

  @Override
  protected Setup setup() {
    return BrokerProcess.on(Store.JOURNAL)
        .yaml("address-settings: [{match: '#', max-delivery-attempts: " + ATTEMPTS + "}]");
  }

  @Override
  protected Client client() {
    return Client.CORE;
  }

  @ParameterizedTest
  @ValueSource(
      ints = {
        Session.CLIENT_ACKNOWLEDGE,
        Session.SESSION_TRANSACTED,
        ActiveMQJMSConstants.INDIVIDUAL_ACKNOWLEDGE
      })
  void onlyTheMessageThatWasReceivedIsCounted(int mode) throws Exception {
    send(queue, "bad", "good");
    Session reader = newSession(mode);
    MessageConsumer consumer = reader.createConsumer(queue);
    for (int attempt = 1; attempt <= ATTEMPTS; attempt++) {
      assertThat(deliveryCount(expect(consumer, "bad"))).isEqualTo(attempt);
      if (mode == Session.SESSION_TRANSACTED) reader.rollback();
      else reader.recover();
    }
    assertThat(deliveryCount(expect(consumer, "good"))).isEqualTo(1);
  }

  @Test
  void aRollbackOverAmqpSparesThemToo() throws Exception {
    send(queue, "bad", "good");
    Session reader =
        closedAfterTest(broker.connect(Client.AMQP)).createSession(Session.SESSION_TRANSACTED);
    MessageConsumer consumer = reader.createConsumer(reader.createQueue(name));
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      expect(consumer, "bad");
      reader.rollback();
    }
    assertThat(deliveryCount(expect(consumer, "good"))).isEqualTo(1);
  }

  @Test
  void anotherConsumerOfTheSessionIsSpared() throws Exception {
    Queue other = session.createQueue(name + ".other");
    send(other, "good");
    send(queue, "bad");
    Session reader = newSession(Session.CLIENT_ACKNOWLEDGE);
    MessageConsumer waiting = reader.createConsumer(other);
    MessageConsumer failing = reader.createConsumer(queue);
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      expect(failing, "bad");
      reader.recover();
    }
    assertThat(deliveryCount(expect(waiting, "good"))).isEqualTo(1);
  }

  @Test
  void aListenerThatThrowsFailsOnlyItsOwnMessage() throws Exception {
    Queue other = session.createQueue(name + ".other");
    Connection connection = connect();
    Session reader = connection.createSession();
    BlockingQueue<Object> counts = new LinkedBlockingQueue<>();
    reader
        .createConsumer(other)
        .setMessageListener(
            message -> counts.add(((ActiveMQMessage) message).getCoreMessage().getDeliveryCount()));
    reader
        .createConsumer(queue)
        .setMessageListener(
            message -> {
              if (((ActiveMQMessage) message).getCoreMessage().getDeliveryCount() > 1) return;
              try {
                send(other, "good");
              } catch (JMSException failure) {
                counts.add(failure);
              }
              throw new IllegalStateException("expected by the test");
            });
    send(newSession(Session.AUTO_ACKNOWLEDGE), queue, "bad");
    assertThat(counts.poll(PATIENCE_MS, TimeUnit.MILLISECONDS)).isEqualTo(1);
  }

  @Test
  void aMessageThatKillsItsConsumersTakesNoOtherAlong() throws Exception {
    send(queue, "bad", "good");
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      RawStomp consumer = RawStomp.connect(broker.port()).subscribe("/queue/" + name, "ack:client");
      assertThat(consumer.texts(2)).containsExactly("bad", "good");
      consumer.write("NONSENSE", "").expectError();
    }
    assertHolds(queue, "good");
  }
}
