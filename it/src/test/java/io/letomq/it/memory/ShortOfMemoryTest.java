package io.letomq.it.memory;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import io.letomq.it.stomp.RawStomp;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.MapMessage;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Deliveries that share little memory, with sockets on threads of their own. */
class ShortOfMemoryTest {
  private static BrokerProcess broker;
  private final List<RawStomp> subscribers = new ArrayList<>();

  @BeforeAll
  static void start() throws Exception {
    broker =
        BrokerProcess.on(Store.JOURNAL)
            .heap("128m")
            .javaOptions("-XX:ActiveProcessorCount=4")
            .yaml("global-max-size: 32MiB")
            .start();
  }

  @AfterAll
  static void stop() {
    broker.close();
  }

  @Test
  void everyKindOfBodyArrivesWholeThoughItIsWrittenInPieces() throws Exception {
    String text = "é€".repeat(140_000);
    byte[] bytes = new byte[700_000];
    new Random(1).nextBytes(bytes);
    for (Client from : Client.values()) {
      for (Client to : Client.values()) {
        try (Connection sending = broker.connect(from);
            Connection receiving = broker.connect(to)) {
          Session out = sending.createSession();
          MessageProducer producer = out.createProducer(out.createQueue("pieces"));
          BytesMessage binary = out.createBytesMessage();
          binary.writeBytes(bytes);
          MapMessage map = out.createMapMessage();
          map.setString("text", text);
          producer.send(out.createTextMessage(text));
          producer.send(binary);
          producer.send(map);
          Session in = receiving.createSession();
          MessageConsumer consumer = in.createConsumer(in.createQueue("pieces"));
          long patienceMs = Wait.PATIENCE.toMillis();
          assertThat(consumer.receive(patienceMs).getBody(String.class)).isEqualTo(text);
          assertThat(consumer.receive(patienceMs).getBody(byte[].class)).isEqualTo(bytes);
          Object values = consumer.receive(patienceMs).getBody(Map.class);
          assertThat(values).isEqualTo(Map.of("text", text));
        }
      }
    }
  }

  @Test
  void subscribersTakeTurnsAtConvertingALargeText() throws Exception {
    String text = "x".repeat(600_000);
    for (int i = 0; i < 150; i++)
      subscribers.add(RawStomp.connect(broker.port()).subscribe("/topic/converted"));
    try (Connection sending = broker.connect(Client.CORE)) {
      Session session = sending.createSession();
      session
          .createProducer(session.createTopic("converted"))
          .send(session.createTextMessage(text));
    }
    for (RawStomp subscriber : subscribers) {
      assertThat(subscriber.message().text()).isEqualTo(text);
      subscriber.close();
    }
  }
}
