package io.letomq.it.transport;

import static io.letomq.it.harness.BrokerProcess.PASSWORD;
import static io.letomq.it.harness.BrokerProcess.USER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Setup;
import io.letomq.it.harness.Wait;
import io.letomq.it.operations.ApiClient;
import io.letomq.testkit.Ports;
import io.letomq.testkit.Scratch;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestPostgres;
import jakarta.jms.Connection;
import jakarta.jms.Session;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/**
 * A pair behind HAProxy, with the configuration that is shipped. The proxy is at 127.0.0.1, and
 * clients are at other addresses of loopback, which Linux has without any set-up.
 */
@EnabledOnOs(OS.LINUX)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ProxyProtocolTest {
  private static final Path SHIPPED = BrokerProcess.CHECKOUT.resolve("deploy/haproxy/haproxy.cfg");
  private static final String PROXY = "127.0.0.1";
  private static final String HEADER = "PROXY TCP4 192.0.2.7 192.0.2.1 4711 61616\r\n";

  private final int port = Ports.free();
  private final int httpPort = Ports.free();
  private final int tlsPort = Ports.free();
  private final Scratch files = new Scratch("proxy");
  private final Deque<AutoCloseable> started = new ArrayDeque<>(List.of(files));
  private Identity authority;
  private BrokerProcess live;
  private BrokerProcess standby;

  @BeforeAll
  void start() throws Exception {
    authority = Identity.of("authority", null);
    TestDatabase database = TestPostgres.newDatabase();
    live =
        kept(
            node(database)
                .acceptor(
                    "{name: tls, url: 'tcp://127.0.0.1:%d', proxy-protocol: {trusted: [127.0.0.0/31]}, tls: {key-store: '%s', key-store-password: %s}}"
                        .formatted(
                            tlsPort,
                            Identity.of("broker", authority).keyStore(files.resolve("tls.p12")),
                            Identity.STORE_PASSWORD))
                .start());
    standby = kept(node(database).create().launch());
    // The standby comes first, so that the order of the servers cannot be what finds the live one.
    kept(
        new HaProxy(
            SHIPPED,
            Map.of(
                "LETO_BIND", PROXY + ":" + port,
                "LETO_HTTP_BIND", PROXY + ":" + httpPort,
                "LETO_1_HOST", "127.0.0.1",
                "LETO_1_PORT", "" + standby.port(),
                "LETO_1_HTTP_PORT", "" + standby.httpPort(),
                "LETO_2_HOST", "127.0.0.1",
                "LETO_2_PORT", "" + live.port(),
                "LETO_2_HTTP_PORT", "" + live.httpPort()),
            port));
    awaitProxy();
  }

  @AfterAll
  void stop() throws Exception {
    for (AutoCloseable part : started) part.close();
  }

  @Test
  void listingsAndTheLogShowTheRealClient() throws Exception {
    try (Socket client = from("127.0.0.5", port);
        Socket lost = from("127.0.0.6", port)) {
      assertThat(logIn(client, "")).isEqualTo("CONNECTED");
      assertThat(remoteAddresses()).contains("127.0.0.5:" + client.getLocalPort());
      assertThat(answer(lost, "This is no protocol that a broker speaks.\n")).isNull();
      live.awaitOutput("from 127.0.0.6:" + lost.getLocalPort());
    }
  }

  @Test
  void wrongPasswordsHoldUpOnlyTheClientThatSentThem() throws Exception {
    Deque<Socket> latestFirst = new ArrayDeque<>();
    for (int i = 0; i < 20; i++) {
      latestFirst.push(kept(from("127.0.0.3", port)));
      latestFirst.getFirst().getOutputStream().write(connect("wrong" + i).getBytes(UTF_8));
    }
    Wait.until(
        "a login that is refused unchecked",
        () ->
            new String(latestFirst.pop().getInputStream().readAllBytes(), UTF_8)
                .contains("too many"));
    try (Socket other = from("127.0.0.4", port)) {
      assertThat(logIn(other, "")).isEqualTo("CONNECTED");
    }
  }

  @Test
  void version1ComesBeforeTls() throws Exception {
    int front = Ports.free();
    Path file =
        Files.writeString(
            files.resolve("version1.cfg"),
            "listen tls\n bind 127.0.0.1:%d\n server node 127.0.0.1:%d send-proxy\n"
                .formatted(front, tlsPort));
    kept(new HaProxy(file, Map.of(), front));
    try (Socket client =
        authority
            .trustedBy(null)
            .getSocketFactory()
            .createSocket(from("127.0.0.7", front), PROXY, front, true)) {
      assertThat(logIn(client, "")).isEqualTo("CONNECTED");
      assertThat(remoteAddresses()).contains("127.0.0.7:" + client.getLocalPort());
    }
  }

  @Test
  void othersConnectDirectlyButMayNotSendAHeader() throws Exception {
    try (Socket direct = from("127.0.0.8", live.port());
        Socket unlisted = from("127.0.0.8", live.port())) {
      assertThat(logIn(direct, "")).isEqualTo("CONNECTED");
      assertThat(logIn(unlisted, HEADER)).isNull();
      assertThat(remoteAddresses())
          .contains("127.0.0.8:" + direct.getLocalPort())
          .doesNotContain("192.0.2.7:4711");
    }
  }

  @Test
  void aListedProxyMustSendAHeader() throws Exception {
    try (Socket bare = from(PROXY, live.port())) {
      assertThat(logIn(bare, "")).isNull();
      live.awaitOutput(bare.getLocalPort() + ", which sent no valid PROXY header");
      assertThat(live.output()).doesNotContain(PASSWORD);
    }
  }

  @Test
  void anAutoscalerGetsNoNumberFromTheStandbyButOneThroughTheProxy() throws Exception {
    String path = "/console/jolokia/read/org.apache.activemq.artemis:broker=any/TotalMessageCount";
    standby.awaitOutput("Standing by");
    assertThat(standby.send(standby.adminRequest(path)).statusCode()).isEqualTo(503);
    URI proxied = URI.create("http://%s:%d%s".formatted(PROXY, httpPort, path));
    assertThat(live.send(live.adminRequest(path).uri(proxied)).body()).contains("\"value\":0");
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void clientsFollowTheLiveNodeAndLeaveAFrozenOne() throws Exception {
    standby.awaitOutput("Standing by");
    try (Socket idle = from("127.0.0.9", port);
        Connection core =
            Client.CORE
                .factory(port, "ha=true&reconnectAttempts=-1&retryInterval=200")
                .createConnection(USER, PASSWORD)) {
      assertThat(logIn(idle, "")).isEqualTo("CONNECTED");
      Session session = core.createSession();
      session.createProducer(session.createQueue("orders")).send(session.createTextMessage("one"));

      live.signal("STOP");

      assertThat(answer(idle, "")).isNull();
      standby.awaitLive();
      awaitProxy();
      Wait.until(
          "the Core client's return",
          () -> new ApiClient(standby).get("/connections").toString().contains("\"core\""));
    }
    try (Connection amqp = Client.AMQP.factory(port, "").createConnection(USER, PASSWORD)) {
      amqp.start();
      Session session = amqp.createSession();
      assertThat(
              session
                  .createConsumer(session.createQueue("orders"))
                  .receive(Wait.PATIENCE.toMillis())
                  .getBody(String.class))
          .isEqualTo("one");
    }
  }

  private Setup node(TestDatabase database) {
    return BrokerProcess.on(database)
        .sharedStore()
        .haKeys("lease: 5s")
        .acceptorKeys(
            "advertise: %1$s:%2$d\nproxy-protocol: {trusted: [%1$s]}".formatted(PROXY, port));
  }

  private <T extends AutoCloseable> T kept(T part) {
    started.push(part);
    return part;
  }

  private void awaitProxy() {
    URI ready = URI.create("http://%s:%d/health/ready".formatted(PROXY, httpPort));
    Wait.until(
        "the live node behind the proxy",
        () -> {
          try (Socket client = from("127.0.0.2", port)) {
            return live.send(live.request("").uri(ready)).statusCode() == 200
                && "CONNECTED".equals(logIn(client, ""));
          } catch (IOException notYet) {
            return false;
          }
        });
  }

  private List<String> remoteAddresses() throws Exception {
    return new ApiClient(live).get("/connections").findValuesAsString("remoteAddress");
  }

  private static Socket from(String host, int port) throws IOException {
    Socket socket = new Socket(PROXY, port, InetAddress.getByName(host), 0);
    socket.setSoTimeout((int) Wait.PATIENCE.toMillis());
    return socket;
  }

  private static String logIn(Socket socket, String before) throws IOException {
    return answer(socket, before + connect(PASSWORD));
  }

  private static String connect(String password) {
    return "CONNECT\naccept-version:1.2\nlogin:%s\npasscode:%s\n\n\0".formatted(USER, password);
  }

  /** The first line that comes back, or null if the socket is closed. */
  private static String answer(Socket socket, String text) throws IOException {
    try {
      socket.getOutputStream().write(text.getBytes(UTF_8));
      return new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine();
    } catch (SocketException reset) {
      return null;
    }
  }
}
