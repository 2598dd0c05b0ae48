package io.letomq.it.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import io.letomq.testkit.Commands;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import jakarta.jms.XAConnectionFactory;
import jakarta.jms.XASession;
import java.net.Socket;
import java.nio.file.Files;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.apache.activemq.artemis.core.transaction.impl.XidImpl;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;

/** The HTTP API, its guards, and the commands that use it. */
class ApiTest {
  private static BrokerProcess broker;
  private static ApiClient api;

  @BeforeAll
  static void start() throws Exception {
    broker =
        BrokerProcess.on(Store.JOURNAL)
            .yaml(
                ApiClient.VIEWERS
                    + "address-settings: [{match: news, max-delivery-attempts: 1}, {match: guarded, history: 1h}]")
            .start();
    api = new ApiClient(broker);
    api.fill("guarded", 3);
  }

  @AfterAll
  static void stop() {
    broker.close();
  }

  @Test
  void everyRouteNeedsALoginAndAViewerChangesNothing() throws Exception {
    api.call("PUT", "/users/viewer", "{`password`: `looking`, `roles`: [`viewer`]}");
    ApiClient viewer = new ApiClient(broker, "viewer", "looking");
    Map<String, String> bodies =
        Map.of(
            "/queues",
            "{`name`: `x`}",
            "/addresses",
            "{`name`: `x`}",
            "/queues/guarded/move",
            "{`to`: `DLQ`}",
            "/diverts",
            "{`name`: `x`, `address`: `x`, `forwardingAddress`: `y`}",
            "/addresses/guarded/route",
            "{`message`: {}}",
            "/retained-messages/clear",
            "{`topic`: `x`, `version`: `1`}",
            "/users/guarded",
            "{`password`: `x`, `roles`: []}");
    long message = api.get("/queues/guarded/messages").at("/messages/0/id").asLong();
    for (var route : api.get("/openapi.json").path("paths").properties()) {
      String path =
          route
              .getKey()
              .substring("/api".length())
              .replace("{name}", "guarded")
              .replace("/messages/{id}", "/messages/" + message)
              .replaceAll("\\{\\w+}", "1");
      for (String lowerCase :
          path.equals("/session") ? List.of("get") : route.getValue().propertyNames()) {
        String method = lowerCase.toUpperCase(Locale.ROOT);
        var bare =
            broker
                .request("/api" + path)
                .method(method, java.net.http.HttpRequest.BodyPublishers.noBody());
        assertThat(broker.send(bare).statusCode()).as(method + path).isEqualTo(401);
        boolean looks = method.equals("GET") || path.matches(".*/(count|route)");
        int expected = !looks ? 403 : path.matches(".*/1(/.*)?") ? 404 : 200;
        assertThat(viewer.attempt(method, path, bodies.getOrDefault(path, "")).statusCode())
            .as(method + path)
            .isEqualTo(expected);
      }
    }
    assertThat(api.depth("guarded")).isEqualTo(3);
    api.call("DELETE", "/users/viewer", "");
    assertThat(viewer.attempt("GET", "/queues", "").statusCode()).isEqualTo(401);
    assertThat(Files.readString(broker.instance().resolve("log/audit.log")))
        .contains(
            "User 'viewer' (http 127.0.0.1) was not permitted to delete queue 'guarded'",
            "User 'admin' (http 127.0.0.1): remove user 'viewer'")
        .doesNotContain("looking");
  }

  @Test
  void aUserWithNeitherPermissionSeesNothing() throws Exception {
    api.call("PUT", "/users/shop", "{`password`: `selling`, `roles`: [`shop`]}");
    for (String path : List.of("/node", "/openapi.json", "/session", "/queues"))
      assertThat(new ApiClient(broker, "shop", "selling").attempt("GET", path, "").statusCode())
          .as(path)
          .isEqualTo(403);
  }

  @Test
  void aForeignOriginOrHostIsRefused() throws Exception {
    assertThat(
            api.attempt("POST", "/queues/guarded/purge", "", "Origin", "http://elsewhere.example")
                .statusCode())
        .isEqualTo(403);
    assertThat(
            api.attempt(
                    "POST",
                    "/queues/guarded/resume",
                    "",
                    "Origin",
                    "http://127.0.0.1:" + broker.httpPort())
                .statusCode())
        .isEqualTo(200);
    try (Socket socket = new Socket("127.0.0.1", broker.httpPort())) {
      socket
          .getOutputStream()
          .write(
              "GET / HTTP/1.1\r\nHost: elsewhere.example\r\nConnection: close\r\n\r\n"
                  .getBytes(UTF_8));
      assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
          .startsWith("HTTP/1.1 403")
          .contains("allowed-hosts");
    }
    assertThat(api.depth("guarded")).isEqualTo(3);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "/queues/guarded/purge | {`filtr`: `n = 1`}",
        "/queues/guarded/purge | {`ids`: []}",
        "/queues/guarded/purge | {`ids`: [null]}",
        "/queues/guarded/purge | {`filter`: `n = = 1`}",
        "/queues/guarded/purge | null",
        "/queues/guarded/purge | {`limit`: 0}",
        "/diverts | {`name`: `x`, `address`: `guarded`, `forwardingAddress`: `guarded`}",
        "/queues/guarded/purge | filter=n",
        "/queues/guarded/purge?filter=n%3D1 | {}",
        "/queues/guarded/move | {`to`: `guarded`}",
        "/queues | {`name`: `bad`, `settings`: {`ring-size`: `many`}}",
        "/queues | {`name`: `a\\u0000b`}",
        "/addresses | {`name`: ``}",
        "/addresses/guarded/messages | {`properties`: {`nested`: {}}}",
        "/addresses/activemq.management/messages | {}"
      })
  void aMistakenRequestChangesNothing(String path, String body) throws Exception {
    assertThat(api.attempt("POST", path, body).statusCode()).isEqualTo(400);
    assertThat(api.depth("guarded")).isEqualTo(3);
  }

  @Test
  void anAwkwardNameSurvivesPathsAndMetrics() throws Exception {
    String name = "a/b \"c\"+%?\\é";
    api.call("POST", "/addresses/" + ApiClient.encoded(name) + "/messages", "{`text`: `hello`}");
    assertThat(api.texts(name, "")).containsExactly("hello");
    assertThat(broker.send(broker.adminRequest("/metrics")).body())
        .contains(
            "leto_queue_depth{queue=\"a/b \\\"c\\\"+%?\\\\é\"} 1\n",
            "leto_store_commit_seconds_count",
            "leto_store_groups_total",
            "jvm_memory_used_bytes",
            "leto_role{role=\"live\"} 1");
  }

  @Test
  void aRetryReachesOnlyTheSubscriberThatFailedAndKeepsWhatHasNoHome() throws Exception {
    for (String queue : List.of("news::failing", "news::sound", "news::leaving"))
      api.call("POST", "/queues", "{`name`: `" + queue + "`, `routingType`: `multicast`}");
    api.call("POST", "/addresses/news/messages", "{`text`: `extra`}");
    api.poison("news::failing");
    api.poison("news::leaving");
    api.call("DELETE", "/queues/leaving?force=true", "");
    assertThat(api.get("/queues/DLQ/dead-letters").findValuesAsString("queue"))
        .containsExactly("failing", "leaving");

    Commands.Result retry = broker.leto("queue", "retry", "DLQ");
    assertThat(retry.exit()).isEqualTo(1);
    assertThat(retry.output()).contains("Retried 1 message.", "1 message had to stay", "'leaving'");
    assertThat(List.of(api.depth("failing"), api.depth("sound"), api.depth("DLQ")))
        .containsOnly(1L);
  }

  @Test
  void theCommandsManageAQueue() throws Exception {
    api.fill("source", 5);
    assertThat(
            leto(
                "queue",
                "create",
                "target",
                "--set",
                "max-consumers=1",
                "--instance",
                broker.instance()))
        .contains("Created target");
    assertThat(leto("queue", "move", "source", "target", "--filter", "n > 0", "--limit", "2"))
        .contains("Moved 2 messages");
    assertThat(leto("queue", "browse", "target")).containsSubsequence("m1", "m2");
    assertThat(leto("queue", "stat", "source")).containsPattern("source +source +3 ");
    assertThat(leto("transaction", "list", "--json").strip()).isEqualTo("[]");
    assertThat(leto("user", "shared", "set", "typed", "--new-password", "pw", "--role", "admin"))
        .contains("Stored typed");
    assertThat(new ApiClient(broker, "typed", "pw").depth("target")).isEqualTo(2);
    assertThat(leto("perf", "--count", "50")).contains("50 messages of 1024 bytes");
    assertThat(leto("completion")).contains("dead-letters");
  }

  @Test
  void theCommandsManageAddressesAndDivertsOfABrokerAtAUrl() throws Exception {
    assertThat(remotely("address", "create", "prices", "--multicast")).contains("Created prices");
    assertThat(remotely("divert", "create", "keep", "prices", "prices.kept"))
        .contains("Created keep");
    api.call("POST", "/addresses/prices/messages", "{`text`: `9.99`}");
    assertThat(remotely("address", "list"))
        .containsPattern("prices +MULTICAST +0")
        .containsPattern("prices.kept +ANYCAST +1");
    assertThat(remotely("divert", "list"))
        .containsPattern("keep +prices +prices.kept +false +true");
    remotely("divert", "delete", "keep");
    remotely("address", "delete", "prices.kept", "--force");
    assertThat(api.get("/diverts")).isEmpty();
    assertThat(api.get("/addresses").findValuesAsString("name")).doesNotContain("prices.kept");

    // The owner's token is for the instance's own broker alone.
    Commands.Result nobody = broker.leto("address", "list", "--url", url());
    assertThat(nobody.exit()).isOne();
    assertThat(nobody.output()).contains("needs a login");
  }

  @Test
  void anInterruptedCommandCancelsItsJobAndAnEmptyFilterStartsNone() throws Exception {
    api.fill("slow", 1000);
    assertThat(broker.leto("queue", "purge", "slow", "--filter", "").exit()).isEqualTo(2);
    Process command = broker.command("queue", "purge", "slow", "--rate", "1").start();
    try {
      Wait.until("the job", () -> api.depth("slow") < 1000);
    } finally {
      command.destroy();
    }
    command.waitFor();
    JsonNode job =
        api.get("/jobs")
            .valueStream()
            .filter(listed -> listed.path("queue").asString().equals("slow"))
            .findAny()
            .orElseThrow();
    assertThat(job.path("state").asString()).isEqualTo("STOPPED");
    assertThat(api.depth("slow")).isEqualTo(1000 - job.path("done").asLong());
  }

  @Test
  void preparedTransactionsAreResolvedByHand() throws Exception {
    api.fill("xa.jobs", 2);
    List<Xid> xids =
        List.of(
            new XidImpl(new byte[] {1}, 7, new byte[] {1}),
            new XidImpl(new byte[] {1}, 7, new byte[] {2}));
    try (XAConnection connection =
        ((XAConnectionFactory) Client.CORE.factory(broker.port(), ""))
            .createXAConnection(BrokerProcess.USER, BrokerProcess.PASSWORD)) {
      connection.start();
      XASession session = connection.createXASession();
      XAResource resource = session.getXAResource();
      MessageConsumer jobs = session.createConsumer(session.createQueue("xa.jobs"));
      for (Xid xid : xids) {
        resource.start(xid, XAResource.TMNOFLAGS);
        session
            .createProducer(session.createQueue("xa.results"))
            .send(jobs.receive(Wait.PATIENCE.toMillis()));
        resource.end(xid, XAResource.TMSUCCESS);
        resource.prepare(xid);
      }
      jobs.close();

      assertThat(leto("transaction", "list"))
          .containsPattern("7:01:01 .* 1 +1")
          .contains("7:02:01");
      leto("transaction", "commit", "7:01:01");
      api.call("POST", "/transactions/7:02:01/rollback", "");
      assertThat(api.attempt("POST", "/transactions/7:02:01/commit", "").statusCode())
          .isEqualTo(404);
      assertThat(api.texts("xa.results", "")).containsExactly("m0");
      assertThat(api.texts("xa.jobs", "")).containsExactly("m1");
      assertThatThrownBy(() -> resource.commit(xids.get(1), false))
          .isInstanceOfSatisfying(
              XAException.class,
              told -> assertThat(told.errorCode).isEqualTo(XAException.XA_HEURRB));

      Xid committed = xids.get(0);
      assertThatThrownBy(() -> resource.rollback(committed))
          .hasFieldOrPropertyWithValue("errorCode", XAException.XA_HEURCOM);
      assertThatThrownBy(() -> resource.commit(committed, false))
          .hasFieldOrPropertyWithValue("errorCode", XAException.XA_HEURCOM);
      assertThat(resource.recover(XAResource.TMSTARTRSCAN)).contains(committed);
      resource.forget(committed);
      assertThat(resource.recover(XAResource.TMSTARTRSCAN)).doesNotContain(committed);
      assertThatThrownBy(() -> resource.commit(committed, false))
          .hasFieldOrPropertyWithValue("errorCode", XAException.XAER_NOTA);
      assertThat(api.texts("xa.results", "")).containsExactly("m0");
    }
  }

  @ParameterizedTest
  @EnumSource
  void closingAConsumerOrItsConnectionNeitherLosesNorRepeatsWhatItHeld(Client client)
      throws Exception {
    String name = "held." + client;
    api.fill(name, 1);
    try (Connection connection = broker.connect(client)) {
      CompletableFuture<JMSException> dropped = new CompletableFuture<>();
      Session session = connection.createSession(Session.SESSION_TRANSACTED);
      Queue queue = session.createQueue(name);
      assertThat(session.createConsumer(queue).receive(Wait.PATIENCE.toMillis())).isNotNull();
      session.createProducer(session.createQueue(name + ".results")).send(session.createMessage());
      JsonNode consumer = consumerOf(name);
      leto("connection", "close-consumer", consumer.path("id").asString());
      boolean committed = commits(session);
      assertThat(api.depth(name + ".results")).isEqualTo(committed ? 1 : 0);
      assertThat(api.depth(name)).isEqualTo(committed ? 0 : 1);

      api.fill(name, 1);
      connection.setExceptionListener(dropped::complete);
      Session second = connection.createSession(Session.CLIENT_ACKNOWLEDGE);
      assertThat(second.createConsumer(queue).receive(Wait.PATIENCE.toMillis())).isNotNull();
      leto("connection", "close", consumer.path("connectionId").asString());
      Wait.until("the client to hear of it", dropped::isDone);
      assertThat(api.texts(name, "")).hasSize(committed ? 1 : 2);
    }
  }

  private static JsonNode consumerOf(String queue) throws Exception {
    return api.get("/consumers")
        .valueStream()
        .filter(listed -> listed.path("queue").asString().equals(queue))
        .findAny()
        .orElseThrow();
  }

  /** A client that has sent its acknowledgement before the close may still commit it. */
  private static boolean commits(Session session) {
    try {
      session.commit();
      return true;
    } catch (JMSException rolledBack) {
      return false;
    }
  }

  private static String url() {
    return "http://127.0.0.1:" + broker.httpPort();
  }

  private static String remotely(String... arguments) {
    return leto(
        Stream.concat(
                Stream.of(arguments),
                Stream.of(
                    "--url",
                    url(),
                    "--user",
                    BrokerProcess.USER,
                    "--password",
                    BrokerProcess.PASSWORD))
            .toArray());
  }

  private static String leto(Object... arguments) {
    Commands.Result result = broker.leto(arguments);
    assertThat(result.exit()).as(result.output()).isZero();
    return result.stdout();
  }
}
