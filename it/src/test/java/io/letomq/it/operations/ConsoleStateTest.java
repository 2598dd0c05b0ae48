package io.letomq.it.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Browser;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import io.letomq.testkit.Relay;
import jakarta.jms.Connection;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.net.URI;
import java.net.http.HttpRequest;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.interactions.Actions;

/** The console shows no stale or false state, and destroys only what it showed. */
class ConsoleStateTest {
  private static BrokerProcess broker;
  private static ApiClient api;
  @RegisterExtension final Browser browser = new Browser();

  @BeforeAll
  static void start() throws Exception {
    broker =
        BrokerProcess.on(Store.JOURNAL)
            .yaml("address-settings: [{match: '#', max-delivery-attempts: 1}]")
            .start();
    api = new ApiClient(broker);
  }

  @AfterAll
  static void stop() {
    broker.close();
  }

  @BeforeEach
  void logInAsAdministrator() {
    browser.logIn(broker);
    browser.awaitText("Healthy");
  }

  @Test
  void deletingDeadLettersTakesOnlyThoseThatWereCounted() throws Exception {
    browser.go("dead-letters");
    browser.awaitText("There are no dead letters.");
    api.fill("refunds", 3);
    api.poison("refunds");
    browser.find("//td[.='3']");
    browser.press("//button[.='Delete…']");
    browser.awaitText("Delete 3 messages in DLQ?");
    api.fill("refunds", 20);
    api.poison("refunds");
    browser.press("//dialog//button[.='Delete']");
    browser.awaitText("Deleted 3 messages");
    browser.find("//td[.='20']");

    browser.press("//button[.='Retry…']");
    browser.find("//dialog//input").sendKeys("5", Keys.ENTER);
    browser.awaitText("Retried 20 messages of DLQ.");
  }

  @Test
  void aMarkSparesLaterMessagesThoughTheCountedOnesHaveGone() throws Exception {
    api.fill("marked", 3);
    String counted =
        "{`limit`: 3, `mark`: %s}"
            .formatted(api.call("POST", "/queues/marked/count", "").path("mark"));
    api.call("POST", "/queues/marked/purge", "");
    api.fill("marked", 2);
    assertThat(api.call("POST", "/queues/marked/purge", counted).path("done").asInt()).isZero();
    api.call("DELETE", "/queues/marked", "");
    api.fill("marked", 2);
    assertThat(api.attempt("POST", "/queues/marked/purge", counted).statusCode()).isEqualTo(400);
  }

  @Test
  void aQueueThatHasGrownIsNotDeletedAndItsPageFollowsIt() throws Exception {
    api.call("POST", "/queues", "{`name`: `growing`, `filter`: `n >= 0`}");
    browser.go("queues/growing");
    browser.awaitText("No waiting message.");
    browser.press("//button[.='Send']");
    browser.press("//dialog//button[.='Send']");
    browser.awaitText("takes only messages where n >= 0");
    browser.press("//dialog//button[.='Cancel']");
    new Actions(browser.driver()).doubleClick(browser.find("//button[.='Pause']")).perform();
    browser.find("//button[.='Resume']");

    browser.press("//button[.='Delete queue']");
    browser.awaitText("It has 0 messages");
    api.fill("growing", 25);
    browser.press("//dialog//button[.='Delete']");
    browser.awaitText("has grown from 0 to 25");
    browser.press("//dialog//button[.='Cancel']");
    browser.awaitText("m24");
    assertThat(api.get("/queues/growing").path("paused").asBoolean()).isTrue();
    api.call("DELETE", "/queues/growing?maxMessages=25", "");
    Wait.until(
        "the page to go", () -> !browser.driver().findElement(By.tagName("main")).isDisplayed());
  }

  @Test
  void aHeldMessageIsShownExactlyAndWithItsHolder() throws Exception {
    try (Connection connection = broker.connect(Client.AMQP)) {
      Session session = connection.createSession(Session.CLIENT_ACKNOWLEDGE);
      Queue queue = session.createQueue("held");
      Message message = session.createTextMessage("{\"b\":1,\"2\":[],\"b\":\"a, {b}\"}");
      message.setLongProperty("order", 1234567890123461021L);
      message.setJMSType("invoice");
      session.createProducer(queue).send(message);
      Message received = session.createConsumer(queue).receive(Wait.PATIENCE.toMillis());
      browser.go("queues/held");
      browser.press("//summary[contains(., 'with admin at')]");
      browser.find("//dd[.='1234567890123461021']");
      browser.find("//dd[.='invoice']");
      browser.awaitText("{\n  \"b\": 1,\n  \"2\": [],\n  \"b\": \"a, {b}\"\n}");
      browser.find("//dd[.='Held']");
      browser.press("//td/button[.='Close…']");
      browser.awaitText("It holds 1 message now");
      received.acknowledge();
    }
  }

  @Test
  void aFrozenNodeIsNotCalledHealthy() {
    broker.signal("STOP");
    try {
      browser.awaitText("The broker does not answer");
      assertThat(browser.find("//main").getText()).doesNotContain("Healthy");
    } finally {
      broker.signal("CONT");
    }
    browser.awaitText("Healthy");
  }

  @Test
  void aLoginEndsTheSessionThatItReplaces() throws Exception {
    HttpRequest.Builder login =
        broker
            .request("/api/session")
            .POST(
                HttpRequest.BodyPublishers.ofString(
                    "{\"user\": \"%s\", \"password\": \"%s\"}"
                        .formatted(BrokerProcess.USER, BrokerProcess.PASSWORD)));
    String first =
        broker.send(login).headers().firstValue("set-cookie").orElseThrow().split(";", 2)[0];
    HttpRequest.Builder look = broker.request("/api/node").header("Cookie", first);
    assertThat(broker.send(look).statusCode()).isEqualTo(200);
    broker.send(login.header("Cookie", first));
    assertThat(broker.send(look).statusCode()).isEqualTo(401);
  }

  @Test
  void aConsumerIsClosedFromItsQueuesPage() throws Exception {
    try (Connection connection = broker.connect(Client.AMQP)) {
      Session session = connection.createSession();
      session.createConsumer(session.createQueue("watched"));
      browser.press("//nav/a[.='Queues']");
      browser.press("//a[.='watched']");
      browser.press("//td/button[.='Close…']");
      browser.press("//dialog//button[.='Close']");
      browser.awaitText("Nobody consumes from this queue.");
    }
  }

  @Test
  void onAStandbyItSaysSoAndComesAliveWithItsNode() throws Exception {
    try (BrokerProcess live = BrokerProcess.on(Store.POSTGRES).sharedStore().start();
        Relay relay =
            new Relay(URI.create(live.database().url().substring("jdbc:".length())).getPort());
        BrokerProcess standby =
            BrokerProcess.on(live.database().via(relay.port()))
                .sharedStore()
                .yaml(
                    "bridges: [{name: out, queue-name: ExpiryQueue, forwarding-address: x, url: 'amqp://127.0.0.1:%d'}]"
                        .formatted(live.port()))
                .create()) {
      new ApiClient(live).call("PUT", "/users/shared", "{`password`: `right`, `roles`: [`admin`]}");
      standby.launch().awaitOutput("Standing by");
      browser.logIn(standby, "shared", "right");
      browser.awaitText("cannot check shared users");
      browser.logIn(standby, BrokerProcess.USER, BrokerProcess.PASSWORD);
      browser.awaitText("Standby");
      browser.awaitText(
          "serves them at " + new ApiClient(live).get("/overview").path("address").asString());
      browser.screenshot("standby");
      relay.silence();
      relay.cut();
      browser.awaitText("The database is unreachable");
      relay.heal();
      browser.awaitText(
          "The live node is " + new ApiClient(live).get("/node").path("name").asString());
      browser.press("//nav/a[.='Queues']");
      browser.awaitText("This node is not live");
      live.stop();
      browser.awaitText("ExpiryQueue");
      browser.find("//button[.='New queue']");
      browser.go("");
      browser.awaitText("1 down");
    }
  }
}
