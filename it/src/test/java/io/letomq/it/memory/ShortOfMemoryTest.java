package io.letomq.it.memory;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import io.letomq.it.stomp.RawStomp;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Scanner;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Clients that share little memory, with sockets on threads of their own. */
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
            .withoutLeakDetection()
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

  /** The client drops the unread body of a large message at the next receive, or at a close. */
  @Test
  void aCoreConsumerCanReadBytesAfterItHasClosed() throws Exception {
    byte[] bytes = new byte[700_000];
    new Random(2).nextBytes(bytes);
    List<Message> received = new ArrayList<>();
    for (Client from : Client.values()) {
      try (Connection sending = broker.connect(from);
          Connection receiving = broker.connect(Client.CORE)) {
        Session out = sending.createSession();
        for (int i = 0; i < 5; i++) {
          BytesMessage binary = out.createBytesMessage();
          binary.writeBytes(bytes);
          out.createProducer(out.createQueue("kept")).send(binary);
        }
        Session in = receiving.createSession();
        MessageConsumer consumer = in.createConsumer(in.createQueue("kept"));
        for (int i = 0; i < 5; i++) received.add(consumer.receive(Wait.PATIENCE.toMillis()));
      }
    }
    for (Message message : received) assertThat(message.getBody(byte[].class)).isEqualTo(bytes);
  }

  @Test
  void webSocketsTakeTurnsAtSendingLongFrames() throws Exception {
    byte[] send =
        ("SEND\ndestination:/topic/nobody\nreceipt:1\n\n" + "x".repeat(4_000_000) + "\0")
            .getBytes(UTF_8);
    Callable<Boolean> client =
        () -> {
          try (Socket socket = new Socket("127.0.0.1", broker.port())) {
            socket.setSoTimeout((int) Wait.PATIENCE.toMillis());
            DataOutputStream out = new DataOutputStream(socket.getOutputStream());
            Scanner in = new Scanner(socket.getInputStream(), ISO_8859_1);
            out.write(
                ("GET / HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                        + "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n")
                    .getBytes(UTF_8));
            in.findWithinHorizon("\r\n\r\n", 0);
            writeFrame(
                out,
                "CONNECT\nlogin:%s\npasscode:%s\n\n\0"
                    .formatted(BrokerProcess.USER, BrokerProcess.PASSWORD)
                    .getBytes(UTF_8));
            in.findWithinHorizon("CONNECTED", 0);
            writeFrame(out, send);
            return in.findWithinHorizon("RECEIPT", 0) != null;
          }
        };
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      for (Future<Boolean> confirmed : threads.invokeAll(Collections.nCopies(50, client)))
        assertThat(confirmed.get()).as(broker.output()).isTrue();
    } finally {
      threads.shutdown();
    }
  }

  /** One binary frame, which is either short or very long, under a mask of zeros. */
  private static void writeFrame(DataOutputStream out, byte[] payload) throws IOException {
    out.write(0x82);
    out.write(0x80 | Math.min(payload.length, 127));
    if (payload.length >= 127) out.writeLong(payload.length);
    out.writeInt(0);
    out.write(payload);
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
