package io.letomq.it.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Wait;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** An MQTT client that does nothing by itself, so that a test decides on every packet. */
public final class RawMqtt implements AutoCloseable {
  public static final int CONNACK = 0x20,
      PUBLISH = 0x30,
      PUBACK = 0x40,
      PUBREC = 0x50,
      PUBREL = 0x62,
      PUBCOMP = 0x70,
      SUBSCRIBE = 0x82,
      SUBACK = 0x90,
      UNSUBSCRIBE = 0xA2,
      UNSUBACK = 0xB0,
      DISCONNECT = 0xE0;
  public static final int RETAIN = 1, DUP = 8;

  /** A PUBLISH that arrived. */
  public record Received(String topic, int flags, int packetId, byte[] properties, byte[] payload) {
    public String text() {
      return new String(payload, UTF_8);
    }

    public int qos() {
      return flags >> 1 & 3;
    }
  }

  /** What CONNECT will say. */
  public static final class Login {
    private final int port;
    private final String clientId;
    private int level = 5;
    private int flags = 0xC2;
    private int keepAliveSeconds;
    private String user = BrokerProcess.USER;
    private String password = BrokerProcess.PASSWORD;
    private byte[] properties = {};
    private byte[] will = {};

    private Login(int port, String clientId) {
      this.port = port;
      this.clientId = clientId;
    }

    public Login level(int value) {
      level = value;
      return this;
    }

    /** Resumes the session, and keeps it this long afterwards. */
    public Login lasting(int seconds) {
      flags &= ~2;
      return property(0x11, int32(seconds));
    }

    public Login property(Object... parts) {
      properties = bytes(properties, bytes(parts));
      return this;
    }

    public Login keepAlive(int seconds) {
      keepAliveSeconds = seconds;
      return this;
    }

    public Login as(String name, String secret) {
      user = name;
      password = secret;
      return this;
    }

    /** A retained will at QoS 1. */
    public Login will(String topic, String text, int delaySeconds) {
      flags |= 0x2C;
      will = bytes(block(0x18, int32(delaySeconds)), string(topic), string(text));
      return this;
    }

    /** Sends CONNECT and awaits nothing. */
    public RawMqtt offer() throws IOException {
      RawMqtt client = new RawMqtt(port, level);
      client.send(
          0x10,
          string(level == 3 ? "MQIsdp" : "MQTT"),
          level,
          flags,
          int16(keepAliveSeconds),
          client.properties(properties),
          string(clientId),
          will,
          string(user),
          string(password));
      return client;
    }

    /** Sends CONNECT and reads CONNACK, whatever it says. */
    public RawMqtt attempt() throws IOException {
      RawMqtt client = offer();
      client.connack = client.expect(CONNACK);
      return client;
    }

    public RawMqtt connect() throws IOException {
      RawMqtt client = attempt();
      assertThat(client.connackCode()).as("CONNACK").isZero();
      return client;
    }
  }

  private final Socket socket;
  private final DataInputStream in;
  private final OutputStream out;
  private final int level;
  private final ArrayDeque<Received> early = new ArrayDeque<>();
  private byte[] connack;
  private int lastPacketId;

  private RawMqtt(int port, int level) throws IOException {
    this.level = level;
    socket = new Socket("127.0.0.1", port);
    socket.setTcpNoDelay(true);
    socket.setSoTimeout((int) Wait.PATIENCE.toMillis());
    in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    out = new BufferedOutputStream(socket.getOutputStream());
  }

  public static Login login(int port, String clientId) {
    return new Login(port, clientId);
  }

  public byte[] connack() {
    return connack;
  }

  public int connackCode() {
    return connack[1] & 0xFF;
  }

  public boolean sessionPresent() {
    return connack[0] == 1;
  }

  /** Written once something is awaited, or at {@link #flush}. */
  public RawMqtt send(int firstByte, Object... parts) throws IOException {
    out.write(firstByte);
    out.write(block(parts));
    return this;
  }

  public RawMqtt flush() throws IOException {
    out.flush();
    return this;
  }

  /** Returns the code of SUBACK. */
  public int trySubscribe(String filter, int options) throws IOException {
    byte[] suback =
        send(SUBSCRIBE, int16(nextPacketId()), properties(), string(filter), options)
            .expect(SUBACK);
    return suback[suback.length - 1] & 0xFF;
  }

  public RawMqtt subscribe(String filter, int options) throws IOException {
    assertThat(trySubscribe(filter, options)).as("SUBACK").isEqualTo(options & 3);
    return this;
  }

  /** Returns the last byte of UNSUBACK. */
  public int unsubscribe(String filter) throws IOException {
    byte[] unsuback =
        send(UNSUBSCRIBE, int16(nextPacketId()), properties(), string(filter)).expect(UNSUBACK);
    return unsuback[unsuback.length - 1];
  }

  /** Sends a PUBLISH and awaits nothing. */
  public RawMqtt offer(
      String topic, Object payload, int qos, int flags, int packetId, Object... properties)
      throws IOException {
    return send(
        PUBLISH | qos << 1 | flags,
        string(topic),
        qos == 0 ? bytes() : int16(packetId),
        properties(properties),
        payload);
  }

  /** Publishes, and sees the exchange through. */
  public RawMqtt publish(String topic, Object payload, int qos, int flags, Object... properties)
      throws IOException {
    int packetId = nextPacketId();
    offer(topic, payload, qos, flags, packetId, properties);
    if (qos == 1) expect(PUBACK, packetId);
    if (qos == 2) expect(PUBREC, packetId).answer(PUBREL, packetId).expect(PUBCOMP, packetId);
    return flush();
  }

  public RawMqtt publish(String topic, Object payload) throws IOException {
    return publish(topic, payload, 1, 0);
  }

  public RawMqtt answer(int type, int packetId) throws IOException {
    return send(type, int16(packetId));
  }

  /** The next PUBLISH, unacknowledged. */
  public Received receive() throws IOException {
    if (!early.isEmpty()) return early.remove();
    int firstByte = firstByte();
    assertThat(firstByte & 0xF0).as("the packet's type").isEqualTo(PUBLISH);
    return readPublish(firstByte);
  }

  /** The next PUBLISH, or a PUBREL, which has no topic. */
  public Received receiveOrRelease() throws IOException {
    int firstByte = firstByte();
    if (firstByte != PUBREL) return readPublish(firstByte);
    return new Received(
        null, 0, ByteBuffer.wrap(in.readNBytes(variable(in))).getChar(), null, null);
  }

  /** The next PUBLISH, with its exchange seen through. */
  public Received take() throws IOException {
    Received message = receive();
    int packetId = message.packetId();
    if (message.qos() == 1) answer(PUBACK, packetId);
    if (message.qos() == 2)
      answer(PUBREC, packetId).expect(PUBREL, packetId).answer(PUBCOMP, packetId);
    flush();
    return message;
  }

  public List<String> takeTexts(int count) throws IOException {
    List<String> texts = new ArrayList<>();
    while (texts.size() < count) texts.add(take().text());
    return texts;
  }

  /** A successful acknowledgement. */
  public RawMqtt expect(int type, int packetId) throws IOException {
    assertThat(expect(type)).isEqualTo(int16(packetId));
    return this;
  }

  /** The next packet but PUBLISH, after its length. */
  public byte[] expect(int type) throws IOException {
    int firstByte = firstByte();
    for (; (firstByte & 0xF0) == PUBLISH; firstByte = firstByte())
      early.add(readPublish(firstByte));
    byte[] rest = in.readNBytes(variable(in));
    if (firstByte != type)
      throw new AssertionError(
          "expected packet %x, got %x: %s".formatted(type, firstByte, new String(rest, UTF_8)));
    return rest;
  }

  /** Whether a PUBLISH has arrived and waits to be received. */
  public boolean hasInput() throws IOException {
    return !early.isEmpty() || in.available() > 0;
  }

  /** Waits for bytes, and tells whether any came. */
  public boolean awaitInput(Duration limit) throws IOException {
    if (hasInput()) return true;
    flush();
    socket.setSoTimeout((int) limit.toMillis());
    try {
      in.mark(1);
      in.readByte();
      in.reset();
      return true;
    } catch (SocketTimeoutException quiet) {
      return false;
    } finally {
      socket.setSoTimeout((int) Wait.PATIENCE.toMillis());
    }
  }

  /** Returns once the broker has read all that was sent. */
  public RawMqtt ping() throws IOException {
    send(0xC0).expect(0xD0);
    return this;
  }

  public void expectDisconnect(int reason) throws IOException {
    assertThat(expect(DISCONNECT)[0] & 0xFF).as("the reason of DISCONNECT").isEqualTo(reason);
    expectClosed();
  }

  public void expectClosed() throws IOException {
    flush();
    assertThat(in.read()).as("the next byte").isNegative();
    close();
  }

  public void disconnect() throws IOException {
    send(DISCONNECT).flush();
    in.readAllBytes();
    close();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }

  private int firstByte() throws IOException {
    if (in.available() == 0) flush();
    return in.readUnsignedByte();
  }

  private Received readPublish(int firstByte) throws IOException {
    // A connection that ends within a packet has delivered no message.
    byte[] whole = new byte[variable(in)];
    in.readFully(whole);
    DataInputStream packet = new DataInputStream(new ByteArrayInputStream(whole));
    String topic = new String(packet.readNBytes(packet.readUnsignedShort()), UTF_8);
    int packetId = (firstByte & 6) == 0 ? 0 : packet.readUnsignedShort();
    return new Received(
        topic,
        firstByte & 15,
        packetId,
        packet.readNBytes(level == 5 ? variable(packet) : 0),
        packet.readAllBytes());
  }

  private int nextPacketId() {
    lastPacketId = lastPacketId % 0xFFFF + 1;
    return lastPacketId;
  }

  private byte[] properties(Object... parts) {
    return level == 5 ? block(parts) : bytes();
  }

  /** Joins strings (as UTF-8), byte arrays and numbers (one byte each). */
  public static byte[] bytes(Object... parts) {
    ByteArrayOutputStream joined = new ByteArrayOutputStream();
    for (Object part : parts) {
      if (part instanceof Number number) joined.write(number.intValue());
      else joined.writeBytes(part instanceof String text ? text.getBytes(UTF_8) : (byte[]) part);
    }
    return joined.toByteArray();
  }

  /** Text or bytes, behind their length. */
  public static byte[] string(Object value) {
    return bytes(int16(bytes(value).length), value);
  }

  public static byte[] int16(int value) {
    return bytes(value >> 8, value);
  }

  public static byte[] int32(int value) {
    return ByteBuffer.allocate(4).putInt(value).array();
  }

  private static byte[] block(Object... parts) {
    byte[] content = bytes(parts);
    return bytes(variable(content.length), content);
  }

  private static byte[] variable(int value) {
    return value < 128 ? bytes(value) : bytes(value & 127 | 128, variable(value >> 7));
  }

  private static int variable(DataInputStream from) throws IOException {
    int digit = from.readUnsignedByte();
    return digit < 128 ? digit : digit & 127 | variable(from) << 7;
  }
}
