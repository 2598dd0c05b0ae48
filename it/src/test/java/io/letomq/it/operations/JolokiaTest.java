package io.letomq.it.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import java.io.IOException;
import java.net.Socket;
import java.util.Base64;
import java.util.Collections;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The requests of KEDA's scalers, header for header, and those of other Jolokia clients. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class JolokiaTest {
  private static final String READ = "/console/jolokia/read/";
  private static final String BROKER = "org.apache.activemq.artemis:broker=\"any\"";
  private static final String ADDRESS = BROKER + ",component=addresses,address=\"orders\"";
  private static final String QUEUE =
      ADDRESS + ",subcomponent=queues,routing-type=\"anycast\",queue=\"orders\"";
  private static final String CLASSIC =
      "org.apache.activemq:type=Broker,brokerName=localhost,destinationType=Queue,destinationName=orders";
  private static final String SERVICE = "leto.shop.svc:8161";
  private static final String VIEWER = "keda:pw";

  private record Answer(int status, JsonNode body) {}

  private BrokerProcess broker;
  private ApiClient admin;

  @BeforeAll
  void start() throws Exception {
    broker = BrokerProcess.on(Store.NONE).yaml(ApiClient.VIEWERS).start();
    admin = new ApiClient(broker);
    admin.call("PUT", "/users/keda", "{`password`: `pw`, `roles`: [`viewer`]}");
    admin.call("PUT", "/users/app", "{`password`: `pw`, `roles`: [`other`]}");
    admin.fill("orders", 3);
    admin.fill("eu/a+b, c!", 2);
  }

  @AfterAll
  void stop() {
    broker.close();
  }

  @Test
  void bothOfKedasScalersReadTheDepthUnderAServicesName() throws IOException {
    assertThat(value(READ + QUEUE + "/MessageCount")).hasToString("3");
    assertThat(value("/api/jolokia/read/" + CLASSIC + "/QueueSize")).hasToString("3");
  }

  @Test
  void aNameMayHoldSlashesAndOtherSigns() throws IOException {
    assertThat(value(READ + QUEUE.replace("orders", "eu!/a+b,%20c!!") + "/MessageCount/"))
        .hasToString("2");
  }

  @Test
  void oneReadGivesSeveralAttributesOrAll() throws IOException {
    assertThat(value(READ + ADDRESS + "/MessageCount,QueueNames"))
        .hasToString("{\"MessageCount\":3,\"QueueNames\":[\"orders\"]}");
    assertThat(value(READ + QUEUE).toString())
        .contains("\"MessageCount\":3", "\"Filter\":null", "\"MaxConsumers\":-1")
        .contains("\"RoutingType\":\"ANYCAST\"", "\"DeadLetterAddress\":\"DLQ\"");
    assertThat(value(READ + ADDRESS).path("QueueCount")).hasToString("1");
    assertThat(value(READ + BROKER).path("TotalMessageCount")).hasToString("5");
    assertThat(value(READ + CLASSIC).path("EnqueueCount")).hasToString("3");
  }

  @Test
  void aPostHoldsOneReadOrManyThatFailEachAlone() throws IOException {
    String read =
        "{\"type\": \"read\", \"mbean\": \"%s\", \"attribute\": \"QueueSize\"}".formatted(CLASSIC);
    JsonNode one = post(read).body();
    assertThat(one.path("request")).isEqualTo(JsonMapper.shared().readTree(read));
    assertThat(one.path("value")).hasToString("3");

    String purge = read.replace("read", "exec").replace("attribute", "operation");
    assertThat(post("[%s, 7, %s]".formatted(purge, read)).body().findValuesAsString("status"))
        .containsExactly("403", "403", "200");
    assertThat(post(Collections.nCopies(101, read).toString()).status()).isEqualTo(413);
    assertThat(post("{").status()).isEqualTo(400);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "read/java.lang:type=Runtime/SystemProperties | 404 | only for the broker",
        "read/" + QUEUE + "/Depth | 404 | no attribute 'Depth'",
        "read/" + QUEUE + "/MessageCount/more | 400 | Nothing may follow",
        "read/" + BROKER + ",component=addresses,address=none/MessageCount | 404 | none",
        "read/" + BROKER + ",component=addresses,address=*/MessageCount | 400 | wildcards",
        "read/" + CLASSIC + "2/QueueSize | 404 | orders2",
        "read/"
            + ADDRESS
            + ",subcomponent=queues,routing-type=multicast,queue=orders | 404 | ANYCAST",
        "read/nonsense | 400 | malformed",
        "exec/" + QUEUE + "/removeAllMessages() | 403 | only Jolokia's read",
        "write/" + QUEUE + "/Paused/true | 403 | only Jolokia's read",
        "list | 403 | only Jolokia's read"
      })
  void anythingElseIsRefusedInJolokiasTerms(String path, int status, String cause)
      throws Exception {
    Answer answer = ask("GET", "/console/jolokia/" + path, SERVICE, "admin:admin-secret", "");
    assertThat(answer.status()).isEqualTo(200);
    assertThat(answer.body().path("status").asInt()).isEqualTo(status);
    assertThat(answer.body().path("error").asString()).contains(cause);
    assertThat(admin.depth("orders")).isEqualTo(3);
  }

  @ParameterizedTest
  @CsvSource({
    "localhost, '', 401",
    SERVICE + ", '', 403",
    SERVICE + ", keda:wrong, 401",
    SERVICE + ", app:pw, 403"
  })
  void itNeedsALoginThatMayLook(String host, String login, int status) throws IOException {
    Answer answer = ask("GET", READ + QUEUE + "/MessageCount", host, login, "");
    assertThat(answer.status()).isEqualTo(status);
    assertThat(answer.body().propertyNames()).containsExactly("error");
  }

  @Test
  void theApiStillAnswersOnlyToItsNames() throws IOException {
    assertThat(ask("GET", "/api/queues", SERVICE, VIEWER, "").status()).isEqualTo(403);
  }

  private JsonNode value(String path) throws IOException {
    Answer answer = ask("GET", path, SERVICE, VIEWER, "");
    assertThat(answer.status()).as("%s", answer).isEqualTo(200);
    assertThat(answer.body().path("status").asInt()).as("%s", answer).isEqualTo(200);
    assertThat(answer.body().path("timestamp").isIntegralNumber()).isTrue();
    return answer.body().path("value");
  }

  private Answer post(String body) throws IOException {
    return ask("POST", "/console/jolokia", SERVICE, VIEWER, body);
  }

  /** On a bare socket, since the JDK's client sets the Host header itself. */
  private Answer ask(String method, String path, String host, String login, String body)
      throws IOException {
    String authorization =
        login.isEmpty()
            ? ""
            : "Authorization: Basic %s\r\n"
                .formatted(Base64.getEncoder().encodeToString(login.getBytes(UTF_8)));
    String request =
        "%1$s %2$s HTTP/1.1\r\nHost: %3$s\r\nOrigin: http://%3$s\r\nConnection: close\r\n%4$sContent-Length: %5$d\r\n\r\n%6$s"
            .formatted(method, path.replace("\"", "%22"), host, authorization, body.length(), body);
    try (Socket socket = new Socket("127.0.0.1", broker.httpPort())) {
      socket.setSoTimeout((int) Wait.PATIENCE.toMillis());
      socket.getOutputStream().write(request.getBytes(UTF_8));
      String[] parts =
          new String(socket.getInputStream().readAllBytes(), UTF_8).split("\r\n\r\n", 2);
      return new Answer(
          Integer.parseInt(parts[0].split(" ", 3)[1]), JsonMapper.shared().readTree(parts[1]));
    }
  }
}
