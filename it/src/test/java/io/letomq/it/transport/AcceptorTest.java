package io.letomq.it.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.*;
import io.letomq.it.harness.Wait;
import io.letomq.it.stomp.RawStomp;
import io.letomq.testkit.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Telling protocols apart, the limits before login, and WebSocket with its origins. */
class AcceptorTest extends JmsFixture {
  private static final String STOMP_CONNECT = "CONNECT\naccept-version:1.2\n%s\n\0";

  private final int strictPort = Ports.free();
  private final int smallPort = Ports.free();
  private final int crowdedPort = Ports.free();

  @Override
  protected Setup setup() {
    return BrokerProcess.on(Store.NONE)
        .yaml("security: {allow-anonymous: true}\nio-threads: 2")
        .yaml("limits: {max-connections-before-login: 8}")
        .acceptor(
            "{name: crowded, url: 'tcp://127.0.0.1:%d', handshake-timeout: 10m}"
                .formatted(crowdedPort))
        .acceptorKeys("web-socket-origins: ['https://App.example']\nhandshake-timeout: 10m")
        .acceptor(
            "{name: strict, url: 'tcp://127.0.0.1:%d', protocols: [amqp], handshake-timeout: 300ms}"
                .formatted(strictPort))
        .acceptor(
            "{name: small, url: 'tcp://127.0.0.1:%d', connections-allowed: 0}"
                .formatted(smallPort));
  }

  /** All that the broker answers before it closes the socket. */
  private static String answer(int port, String request) throws IOException {
    try (var socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.setSoTimeout((int) PATIENCE_MS);
      socket.getOutputStream().write(request.getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  private String stompOverWebSocket(String origin, String headers) throws Exception {
    var answer = new CompletableFuture<String>();
    var listener =
        new WebSocket.Listener() {
          @Override
          public CompletionStage<?> onText(WebSocket socket, CharSequence text, boolean last) {
            answer.complete(text.toString());
            return null;
          }
        };
    WebSocket socket =
        HttpClient.newHttpClient()
            .newWebSocketBuilder()
            .header("Origin", origin)
            .subprotocols("chat", "v12.stomp")
            .buildAsync(URI.create("ws://127.0.0.1:" + broker.port()), listener)
            .join();
    closedAfterTest(socket::abort);
    assertThat(socket.getSubprotocol()).isEqualTo("v12.stomp");
    socket.sendText(STOMP_CONNECT.formatted(headers), true);
    return answer.get(PATIENCE_MS, TimeUnit.MILLISECONDS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"amqp://%s", "amqp://%s?amqp.saslLayer=false", "amqpws://%s"})
  void anAnonymousClientIsServedWithSaslWithoutItAndOverWebSocket(String url) throws Exception {
    var connection =
        closedAfterTest(
            new JmsConnectionFactory(url.formatted("127.0.0.1:" + broker.port()))
                .createConnection());
    send(connection.createSession(), queue, "hello");
    expect(session.createConsumer(queue), "hello");
  }

  @Test
  void bytesOfNoProtocolCloseTheSocket() throws Exception {
    assertThat(answer(broker.port(), "HELO mail.example\r\n")).isEmpty();
  }

  @Test
  void aPortWithOneProtocolRefusesOthersInItsOwnWay() throws Exception {
    assertThat(answer(strictPort, STOMP_CONNECT.formatted(""))).startsWith("AMQP");
  }

  @Test
  void aClientThatDoesNotLogInIsClosed() throws Exception {
    assertThat(answer(strictPort, "")).isEmpty();
  }

  @Test
  void theTtlOverrideClosesASilentClientThatAskedForLonger() throws Exception {
    try (BrokerProcess impatient =
        BrokerProcess.on(Store.NONE)
            .yaml("security: {allow-anonymous: true}")
            .yaml("connection-ttl-override: 300ms\nconnection-ttl-check-interval: 50ms")
            .start()) {
      assertThat(answer(impatient.port(), STOMP_CONNECT.formatted("heart-beat:3600000,0\n")))
          .startsWith("CONNECTED");
    }
  }

  @Test
  void aFullAcceptorClosesNewSocketsAndSaysSo() throws Exception {
    assertThat(answer(smallPort, "")).isEmpty();
    broker.awaitOutput("Raise its connections-allowed");
  }

  @Test
  void onlyConnectionsThatHaveNotLoggedInCountAgainstTheirLimit() throws Exception {
    for (int i = 0; i < 9; i++) closedAfterTest(RawStomp.connect(crowdedPort));
    List<Socket> idle = new ArrayList<>();
    for (int i = 0; i < 9; i++) idle.add(new Socket(InetAddress.getLoopbackAddress(), crowdedPort));
    broker.awaitOutput("limits.max-connections-before-login");
    for (Socket socket : idle) socket.close();
    Wait.until(
        "a free place",
        () -> {
          try {
            RawStomp.connect(crowdedPort).close();
            return true;
          } catch (IOException refused) {
            return false;
          }
        });
  }

  @Test
  void aStoppingBrokerClosesThePortBeforeItSendsItsClientsAway() throws Exception {
    try (BrokerProcess stopping = BrokerProcess.on(Store.NONE).yaml("io-threads: 2").start();
        RawStomp client = RawStomp.connect(stopping.port())) {
      ProcessHandle.of(stopping.pid()).orElseThrow().destroy();
      assertThat(client.expect("ERROR").text()).contains("stopped serving");
      assertThat(stopping.listening()).isFalse();
    }
  }

  @Test
  void aBrowserThatAsksForAPageIsToldWhatThePortIs() throws Exception {
    assertThat(answer(broker.port(), "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"))
        .startsWith("HTTP/1.1 426")
        .contains("messaging port");
  }

  @Test
  void aPageOfAForeignOriginNeedsAPassword() throws Exception {
    assertThat(stompOverWebSocket("https://other.example", ""))
        .startsWith("ERROR")
        .contains("web-socket-origins");
    assertThat(stompOverWebSocket("null", "")).startsWith("ERROR");
    assertThat(
            stompOverWebSocket(
                "https://other.example", "login:admin\npasscode:" + BrokerProcess.PASSWORD + "\n"))
        .startsWith("CONNECTED");
  }

  @Test
  void aListedOriginAndTheBrokersOwnNeedNone() throws Exception {
    assertThat(stompOverWebSocket("https://app.example", "")).startsWith("CONNECTED");
    assertThat(stompOverWebSocket("http://127.0.0.1:" + broker.port(), "")).startsWith("CONNECTED");
  }
}
