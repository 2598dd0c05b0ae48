package io.letomq.it.policies;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.JmsFixture;
import io.letomq.it.harness.Setup;
import io.letomq.it.harness.Wait;
import io.letomq.it.operations.ApiClient;
import io.letomq.it.stomp.RawStomp;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.io.IOException;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

/** A limit under BLOCK holds against a sender whose connection also consumes. */
class BlockedSendersTest extends JmsFixture {
  private static final int LIMIT = 5;
  private static final String BODY = "x".repeat(100_000);

  @Override
  protected Setup setup() throws Exception {
    return super.setup()
        .yaml(
            "address-settings: [{match: 'small.#', max-size-messages: %d, address-full-policy: BLOCK}]"
                .formatted(LIMIT));
  }

  @Test
  void anAmqpSenderIsHeldByItsCreditWhileItsOwnConsumerMakesRoom() throws Exception {
    int count = 150;
    Queue small = session.createQueue("small.amqp");
    Connection connection = connect();
    Session sending = connection.createSession();
    MessageConsumer consumer =
        connection.createSession(Session.CLIENT_ACKNOWLEDGE).createConsumer(small);
    FutureTask<Void> flood =
        new FutureTask<>(
            () -> {
              MessageProducer producer = sending.createProducer(small);
              producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
              for (int i = 0; i < count; i++) producer.send(sending.createTextMessage(i + BODY));
              return null;
            });
    new Thread(flood).start();
    Wait.until("a full address", () -> depth("small.amqp") >= LIMIT);
    Thread.sleep(2500); // Longer than a line of sends may stand still before it is refused.
    assertThat(depth("small.amqp")).isEqualTo(LIMIT);

    for (int i = 0; i < count; i++) {
      Message message = receive(consumer);
      assertThat(text(message)).isEqualTo(i + BODY);
      message.acknowledge();
    }
    flood.get();
  }

  @Test
  void aStompSenderThatStarvesItsOwnConsumerIsToldWhy() throws Exception {
    try (RawStomp client = RawStomp.connect(broker.port())) {
      client.subscribe("/queue/small.stomp", "ack:client-individual");
      Thread flood =
          new Thread(
              () -> {
                try {
                  for (int i = 0; i < 60; i++)
                    client.write("SEND", BODY, "destination:/queue/small.stomp").flush();
                } catch (IOException closedByTheBroker) {
                  // The ERROR frame says why.
                }
              });
      flood.start();
      assertThat(client.expect("ERROR").header("message")).contains("The address is full");
      flood.join();
    }
    assertThat(depth("small.stomp")).isBetween((long) LIMIT, 60L - 30);
  }

  private long depth(String queueName) throws Exception {
    return new ApiClient(broker).get("/queues/" + queueName).path("depth").asLong();
  }
}
