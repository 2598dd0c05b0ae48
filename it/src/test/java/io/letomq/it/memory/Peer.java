package io.letomq.it.memory;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Wait;
import io.letomq.it.mqtt.RawMqtt;
import io.letomq.it.stomp.RawStomp;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** One connection of any protocol, which sends to a topic or has a durable subscription to it. */
interface Peer extends AutoCloseable {
  enum Protocol {
    STOMP,
    MQTT,
    AMQP,
    CORE;

    Peer connect(int port, String name, String topic) throws IOException, JMSException {
      return switch (this) {
        case STOMP -> new Stomp(RawStomp.connect(port, "client-id:" + name), "/topic/" + topic);
        case MQTT -> new Mqtt(RawMqtt.login(port, name).lasting(3600).attempt(), topic);
        case AMQP -> Jms.connect(Client.AMQP, port, name, topic);
        case CORE -> Jms.connect(Client.CORE, port, name, topic);
      };
    }
  }

  /** Returns once the broker has confirmed it. */
  void send(String text) throws IOException, JMSException;

  void subscribe() throws IOException, JMSException;

  /** Hands over the next message, and then acknowledges it. */
  void receive(Consumer<String> taker) throws IOException, JMSException;

  @Override
  void close() throws IOException, JMSException;

  /** With no window, so that only its socket holds the broker back. */
  record Stomp(RawStomp client, String topic) implements Peer {
    @Override
    public void send(String text) throws IOException {
      client.send(topic, text, "persistent:true");
    }

    @Override
    public void subscribe() throws IOException {
      client.subscribe(
          topic, "durable-subscription-name:s", "ack:client-individual", "consumer-window-size:-1");
    }

    @Override
    public void receive(Consumer<String> taker) throws IOException {
      RawStomp.Frame message = client.message();
      taker.accept(message.text());
      client.write("ACK", "", "id:" + message.header("ack")).flush();
    }

    @Override
    public void close() throws IOException {
      client.close();
    }
  }

  /** At QoS 1. */
  record Mqtt(RawMqtt client, String topic) implements Peer {
    @Override
    public void send(String text) throws IOException {
      client.publish(topic, text);
    }

    @Override
    public void subscribe() throws IOException {
      if (!client.sessionPresent()) client.subscribe(topic, 1);
    }

    @Override
    public void receive(Consumer<String> taker) throws IOException {
      RawMqtt.Received message = client.receive();
      taker.accept(message.text());
      client.answer(RawMqtt.PUBACK, message.packetId()).flush();
    }

    @Override
    public void close() throws IOException {
      client.close();
    }
  }

  /** Sends texts, which Core encodes in UTF-16, so that other protocols need a conversion. */
  final class Jms implements Peer {
    private static final long POLL_MS = 500;

    private final Connection connection;
    private final Session session;
    private final String topic;
    private final AtomicBoolean lost = new AtomicBoolean();
    private MessageConsumer consumer;
    private MessageProducer producer;

    private Jms(Connection connection, String name, String topic) throws JMSException {
      this.connection = connection;
      this.topic = topic;
      connection.setClientID(name);
      connection.setExceptionListener(failure -> lost.set(true));
      session = connection.createSession(Session.CLIENT_ACKNOWLEDGE);
      connection.start();
    }

    static Jms connect(Client client, int port, String name, String topic) throws JMSException {
      Connection connection =
          client
              .factory(port, Wait.PATIENCE)
              .createConnection(BrokerProcess.USER, BrokerProcess.PASSWORD);
      try {
        return new Jms(connection, name, topic);
      } catch (JMSException refused) {
        connection.close();
        throw refused;
      }
    }

    @Override
    public void send(String text) throws JMSException {
      if (producer == null) producer = session.createProducer(session.createTopic(topic));
      producer.send(session.createTextMessage(text));
    }

    @Override
    public void subscribe() throws JMSException {
      consumer = session.createDurableConsumer(session.createTopic(topic), "s");
    }

    @Override
    public void receive(Consumer<String> taker) throws JMSException {
      if (lost.get()) throw new JMSException("the connection was lost");
      Message message = consumer.receive(POLL_MS);
      if (message == null) return;
      taker.accept(
          message instanceof TextMessage text
              ? text.getText()
              : new String(message.getBody(byte[].class), UTF_8));
      message.acknowledge();
    }

    @Override
    public void close() throws JMSException {
      connection.close();
    }
  }
}
