package io.letomq.it.policies;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.Client;
import io.letomq.it.harness.JmsFixture;
import io.letomq.it.harness.Setup;
import io.letomq.it.harness.Wait;
import io.letomq.it.operations.ApiClient;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Anonymous JMS producers wait under BLOCK, and a consumer on their connection frees them. */
class BlockedJmsSendersTest extends JmsFixture {
  private static final int LIMIT = 2;

  enum Mode {
    CONFIRMED,
    UNCONFIRMED,
    TRANSACTED
  }

  @Override
  protected Setup setup() throws Exception {
    return super.setup()
        .yaml(
            "address-settings: [{match: '#', max-size-messages: %d, address-full-policy: BLOCK}]"
                .formatted(LIMIT));
  }

  @ParameterizedTest(name = "{0} {1}, {2} producers of {3} messages of {4} bytes")
  @CsvSource({
    "AMQP, UNCONFIRMED, 1, 8, 1500000",
    "CORE, UNCONFIRMED, 1, 8, 1500000",
    "AMQP, TRANSACTED, 2, 10, 50000",
    "CORE, TRANSACTED, 2, 10, 50000",
    "AMQP, UNCONFIRMED, 16, 16, 40000",
    "CORE, UNCONFIRMED, 16, 16, 40000",
    "AMQP, CONFIRMED, 6, 3, 900000"
  })
  void everyMessageArrivesOnce(Client client, Mode mode, int producers, int each, int bytes)
      throws Exception {
    Connection connection = connect(client.factory(broker.port(), ""));
    Session receiving = connection.createSession(Session.CLIENT_ACKNOWLEDGE);
    queue = receiving.createQueue(name);
    MessageConsumer consumer = receiving.createConsumer(queue);
    List<FutureTask<Boolean>> floods = new ArrayList<>();
    for (int i = 0; i < producers; i++) {
      Session sending = connection.createSession(mode == Mode.TRANSACTED, Session.AUTO_ACKNOWLEDGE);
      MessageProducer producer = sending.createProducer(null);
      if (mode == Mode.UNCONFIRMED) producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
      String[] texts = numbers(i * each, (i + 1) * each);
      floods.add(new FutureTask<>(() -> flood(sending, producer, texts, bytes)));
    }
    floods.forEach(flood -> new Thread(flood).start());
    Wait.until("a full address", () -> depth() >= LIMIT);
    // Enough producers to pass one read-ahead must outlast the time after which that is refused.
    Thread.sleep(producers > 2 ? 2500 : SILENCE_MS);
    assertThat(depth()).isLessThan(producers * each / 2);

    List<String> received = new ArrayList<>();
    while (received.size() < producers * each) {
      Message message = receive(consumer);
      received.add(text(message).strip());
      message.acknowledge();
    }
    for (FutureTask<Boolean> flood : floods) flood.get(PATIENCE_MS, MILLISECONDS);
    assertEachOnce(numbers(0, producers * each), List.of(received));
  }

  private boolean flood(Session sending, MessageProducer producer, String[] texts, int bytes)
      throws JMSException {
    for (String text : texts) {
      producer.send(queue, sending.createTextMessage(text + " ".repeat(bytes)));
      if (sending.getTransacted()) sending.commit();
    }
    return true;
  }

  private long depth() throws Exception {
    return new ApiClient(broker).get("/queues/" + name).path("depth").asLong();
  }
}
