package io.letomq.it.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import io.letomq.it.mqtt.RawMqtt;
import io.letomq.it.stomp.RawStomp;
import io.letomq.testkit.Commands;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.Session;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Who gets at what, as users come and go on a running broker. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class AccessTest {
  private static final int NOT_AUTHORIZED = 0x87;
  private static final String PASSWORD = "pw";

  private BrokerProcess broker;
  private ApiClient admin;

  @BeforeAll
  void start() throws Exception {
    broker =
        BrokerProcess.on(Store.NONE)
            .yaml(
                ApiClient.VIEWERS + "address-settings: [{match: '#', max-delivery-attempts: 1}]\n")
            .start();
    admin = new ApiClient(broker);
  }

  @AfterAll
  void stop() {
    broker.close();
  }

  @Test
  void aRemovedUserIsDisconnectedOnEveryProtocolAndLeavesNoDeadLetterOrWill() throws Exception {
    store("rita", "admin");
    for (String queue : new String[] {"held.AMQP", "held.CORE", "held.STOMP"}) admin.fill(queue, 2);
    CompletableFuture<JMSException> amqpEnd = new CompletableFuture<>();
    CompletableFuture<JMSException> coreEnd = new CompletableFuture<>();
    try (Connection amqp = holdingMessages(Client.AMQP, "rita");
        Connection core = holdingMessages(Client.CORE, "rita");
        RawStomp stomp = stompHoldingMessages("rita", "held.STOMP");
        RawMqtt witness = RawMqtt.login(broker.port(), "witness").connect().subscribe("last", 1);
        RawMqtt mqtt =
            RawMqtt.login(broker.port(), "pump")
                .as("rita", PASSWORD)
                .will("last", "will", 0)
                .connect()) {
      amqp.setExceptionListener(amqpEnd::complete);
      core.setExceptionListener(coreEnd::complete);

      admin.call("DELETE", "/users/rita", "");

      assertThat(amqpEnd.get(Wait.PATIENCE.toSeconds(), TimeUnit.SECONDS))
          .hasStackTraceContaining("no longer valid");
      coreEnd.get(Wait.PATIENCE.toSeconds(), TimeUnit.SECONDS);
      assertThat(stomp.expectError().headers().get("message")).contains("no longer valid");
      mqtt.expectDisconnect(NOT_AUTHORIZED);
      broker.awaitOutput("Dropped the will of an MQTT client of user 'rita'");
      assertThat(witness.publish("last", "marker").takeTexts(1)).containsExactly("marker");
    }
    for (String queue : new String[] {"held.AMQP", "held.CORE", "held.STOMP"})
      assertThat(admin.texts(queue, "")).containsExactly("m0", "m1");
  }

  @Test
  void aUserDemotedInTheFileStopsReadingAndSending() throws Exception {
    broker.addUser("dan", PASSWORD, "admin");
    Wait.until("the user", () -> scrapeAs("dan", PASSWORD).statusCode() == 200);
    admin.fill("payroll", 2);
    try (RawStomp stomp = stompHoldingMessages("dan", "payroll");
        Connection amqp =
            Client.AMQP.factory(broker.port(), "").createConnection("dan", PASSWORD)) {
      Session session = amqp.createSession();
      var producer = session.createProducer(session.createQueue("payroll"));

      assertThat(broker.leto("user", "reset", "dan", "--role", "nothing").exit()).isZero();

      assertThat(stomp.expectError().headers().get("message")).contains("consume");
      assertThatThrownBy(() -> producer.send(session.createTextMessage("late")))
          .isInstanceOf(JMSSecurityException.class);
    }
    assertThat(admin.texts("payroll", "")).containsExactly("m0", "m1");
  }

  @Test
  void aNewPasswordEndsTheConnectionsOfTheOldOne() throws Exception {
    store("nina", "admin");
    try (RawMqtt client = RawMqtt.login(broker.port(), "nina").as("nina", PASSWORD).connect()) {
      admin.call("PUT", "/users/nina", "{`password`: `another`, `roles`: [`admin`]}");
      client.expectDisconnect(NOT_AUTHORIZED);
    }
  }

  @Test
  void metricsShowNamesOnlyToWhoeverMayLook() throws Exception {
    admin.fill("acme-takeover", 1);
    store("prometheus", "viewer");
    store("shop", "shop");
    assertThat(broker.get("/metrics").body())
        .contains("leto_role{", "leto_connections ")
        .doesNotContain("acme", "queue=");
    assertThat(scrapeAs("prometheus", PASSWORD).body())
        .contains("leto_role{", "leto_queue_depth{queue=\"acme-takeover\"} 1");
    assertThat(scrapeAs("prometheus", "wrong").statusCode()).isEqualTo(401);
    assertThat(scrapeAs("shop", PASSWORD).statusCode()).isEqualTo(403);
  }

  @Test
  void commandsForAnotherBrokerNeedNoPasswordAmongTheirArguments(@TempDir Path folder)
      throws Exception {
    String http = "http://127.0.0.1:" + broker.httpPort();
    Path file =
        Files.writeString(folder.resolve("secret"), "\uFEFF" + BrokerProcess.PASSWORD + "\r\n");
    ProcessBuilder set =
        broker.command(
            "user",
            "shared",
            "set",
            "eve",
            "--role",
            "admin",
            "--url",
            http,
            "--user",
            BrokerProcess.USER,
            "--password-file",
            file);
    set.environment().put("LETO_NEW_PASSWORD", PASSWORD);
    assertThat(Commands.attempt(set, "").output()).contains("Stored eve");

    ProcessBuilder send =
        broker.command(
            "send", "q", "x", "--url", "amqp://127.0.0.1:" + broker.port(), "--user", "eve");
    send.environment().remove("LETO_PASSWORD");
    Commands.Result without = Commands.attempt(send, "");
    assertThat(without.exit()).isEqualTo(2);
    assertThat(without.stderr()).contains("--password-file", "LETO_PASSWORD");
    send.environment().put("LETO_PASSWORD", PASSWORD);
    assertThat(Commands.attempt(send, "").output()).contains("Sent 1 message");
  }

  private void store(String user, String role) throws Exception {
    admin.call(
        "PUT", "/users/" + user, "{`password`: `%s`, `roles`: [`%s`]}".formatted(PASSWORD, role));
  }

  private Connection holdingMessages(Client client, String user) throws JMSException {
    Connection connection = client.factory(broker.port(), "").createConnection(user, PASSWORD);
    Session session = connection.createSession(Session.SESSION_TRANSACTED);
    connection.start();
    var consumer = session.createConsumer(session.createQueue("held." + client));
    assertThat(consumer.receive(Wait.PATIENCE.toMillis())).isNotNull();
    return connection;
  }

  private RawStomp stompHoldingMessages(String user, String queue) throws Exception {
    RawStomp stomp = new RawStomp(broker.port());
    stomp.write(
        "CONNECT",
        "",
        "accept-version:1.2",
        "host:localhost",
        "login:" + user,
        "passcode:" + PASSWORD);
    stomp.expect("CONNECTED");
    stomp.subscribe("/queue/" + queue, "ack:client").texts(2);
    return stomp;
  }

  private HttpResponse<String> scrapeAs(String user, String password) throws Exception {
    String login = Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
    return broker.send(broker.request("/metrics").header("Authorization", "Basic " + login));
  }
}
