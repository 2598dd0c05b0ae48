package io.letomq.it.bench;

import io.letomq.it.mqtt.RawMqtt;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.BitSet;

/** MQTT 3.1.1 at QoS 1, with a persistent session. */
final class MqttLine implements WireDriver.Line {
  private final RawMqtt client;
  private final String topic;

  /** Packet ids whose PUBACK came before its turn, as those of Artemis may. */
  private final BitSet confirmed = new BitSet();

  MqttLine(int port, Route route, String clientId) throws IOException {
    client = RawMqtt.login(port, clientId).level(4).lasting(1).connect();
    topic = route.name().replace('.', '/');
  }

  @Override
  public void send(int sequence, byte[] body) throws IOException {
    client.offer(topic, body, 1, 0, packetId(sequence));
  }

  @Override
  public void awaitConfirm(int sequence) throws IOException {
    while (!confirmed.get(packetId(sequence)))
      confirmed.set(ByteBuffer.wrap(client.expect(RawMqtt.PUBACK)).getChar());
    confirmed.clear(packetId(sequence));
  }

  @Override
  public void subscribe() throws IOException {
    client.subscribe(topic, 1);
  }

  @Override
  public byte[] receive(Duration limit) throws IOException {
    if (!client.awaitInput(limit)) return null;
    RawMqtt.Received message = client.receive();
    client.answer(RawMqtt.PUBACK, message.packetId());
    return message.payload();
  }

  @Override
  public void disconnect() throws IOException {
    client.ping().disconnect();
  }

  @Override
  public void close() throws IOException {
    client.close();
  }

  private static int packetId(int sequence) {
    return sequence % 0xFFFF + 1;
  }
}
