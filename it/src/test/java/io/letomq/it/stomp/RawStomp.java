package io.letomq.it.stomp;

import static io.letomq.it.mqtt.RawMqtt.bytes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Wait;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A STOMP client that hides nothing: headers are "name:value" as on the wire, escapes included. */
public final class RawStomp implements AutoCloseable {
  /** A frame that arrived; a heart-beat has an empty command. */
  public record Frame(String command, Map<String, String> headers, byte[] body) {
    public String header(String name) {
      return headers.get(name);
    }

    public String text() {
      return new String(body, UTF_8);
    }
  }

  private final Socket socket;
  private final DataInputStream in;
  private final OutputStream out;
  private final ArrayDeque<Frame> early = new ArrayDeque<>();
  private int receipts;

  public RawStomp(int port) throws IOException {
    socket = new Socket("127.0.0.1", port);
    socket.setTcpNoDelay(true);
    socket.setSoTimeout((int) Wait.PATIENCE.toMillis());
    in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    out = new BufferedOutputStream(socket.getOutputStream());
  }

  /** Logged in with STOMP 1.2, unless the headers say otherwise. */
  public static RawStomp connect(int port, String... headers) throws IOException {
    RawStomp client = new RawStomp(port);
    client.offerLogin(headers).expect("CONNECTED");
    return client;
  }

  public RawStomp offerLogin(String... headers) throws IOException {
    return write(
        "CONNECT",
        "",
        plus(
            headers,
            "accept-version:1.2",
            "host:localhost",
            "login:" + BrokerProcess.USER,
            "passcode:" + BrokerProcess.PASSWORD));
  }

  /**
   * Written once something is awaited, or at {@link #flush}. A body of bytes gets a content-length.
   */
  public RawStomp write(String command, Object body, String... headers) throws IOException {
    StringBuilder head = new StringBuilder(command).append('\n');
    for (String header : headers) head.append(header).append('\n');
    if (body instanceof byte[] counted)
      head.append("content-length:").append(counted.length).append('\n');
    out.write(bytes(head + "\n", body, 0));
    return this;
  }

  public RawStomp flush() throws IOException {
    out.flush();
    return this;
  }

  /** Sends a frame without a body, and awaits its receipt. */
  public RawStomp request(String command, String... headers) throws IOException {
    return confirmed(command, "", headers);
  }

  public RawStomp send(String destination, Object body, String... headers) throws IOException {
    return confirmed("SEND", body, plus(headers, "destination:" + destination));
  }

  public RawStomp subscribe(String destination, String... headers) throws IOException {
    return request("SUBSCRIBE", plus(headers, "destination:" + destination, "id:1"));
  }

  public Frame message() throws IOException {
    return early.isEmpty() ? expect("MESSAGE") : early.remove();
  }

  public List<String> texts(int count) throws IOException {
    List<String> texts = new ArrayList<>();
    while (texts.size() < count) texts.add(message().text());
    return texts;
  }

  /** The next frame, past heart-beats and messages, unless it is one of those that is expected. */
  public Frame expect(String command) throws IOException {
    while (true) {
      Frame frame = read();
      if (frame.command().equals(command)) return frame;
      if (frame.command().equals("MESSAGE")) early.add(frame);
      else if (!frame.command().isEmpty())
        throw new AssertionError(
            "expected '" + command + "', got " + frame.command() + frame.headers());
    }
  }

  /** Returns the ERROR, after which the socket must close. */
  public Frame expectError() throws IOException {
    Frame error = expect("ERROR");
    assertThat(in.read()).as("the next byte").isNegative();
    close();
    return error;
  }

  /** Waits for bytes other than line ends, and tells whether any came. */
  public boolean awaitInput(Duration limit) throws IOException {
    if (!early.isEmpty()) return true;
    if (in.available() < 2) flush();
    socket.setSoTimeout((int) limit.toMillis());
    try {
      do in.mark(1);
      while (in.readByte() == '\n');
      in.reset();
      return true;
    } catch (SocketTimeoutException quiet) {
      return false;
    } finally {
      socket.setSoTimeout((int) Wait.PATIENCE.toMillis());
    }
  }

  public void disconnect() throws IOException {
    request("DISCONNECT").close();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }

  private RawStomp confirmed(String command, Object body, String... headers) throws IOException {
    write(command, body, plus(headers, "receipt:" + ++receipts));
    assertThat(expect("RECEIPT").header("receipt-id")).isEqualTo("" + receipts);
    return this;
  }

  private Frame read() throws IOException {
    if (in.available() < 2) flush();
    String command = new String(until('\n'), UTF_8);
    Map<String, String> headers = new LinkedHashMap<>();
    if (command.isEmpty()) return new Frame(command, headers, bytes());
    for (byte[] line = until('\n'); line.length > 0; line = until('\n')) {
      String[] header = new String(line, UTF_8).split(":", 2);
      headers.putIfAbsent(header[0], header[1]);
    }
    byte[] counted = new byte[Integer.parseInt(headers.getOrDefault("content-length", "0"))];
    in.readFully(counted);
    return new Frame(command, headers, bytes(counted, until(0)));
  }

  private byte[] until(int end) throws IOException {
    ByteArrayOutputStream read = new ByteArrayOutputStream();
    for (int next = in.readUnsignedByte(); next != end; next = in.readUnsignedByte())
      read.write(next);
    return read.toByteArray();
  }

  private static String[] plus(String[] headers, String... more) {
    return Stream.concat(Stream.of(headers), Stream.of(more)).toArray(String[]::new);
  }
}
