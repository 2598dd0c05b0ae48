package io.letomq.it.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import jakarta.jms.Connection;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * The console shows no stale or false state, and destroys only what it showed. These run on
 * PostgreSQL, and the console's other tests on the journal.
 */
class ConsoleStateTest extends ConsoleFixture {

  @Override
  BrokerProcess start() throws Exception {
    return BrokerProcess.on(Store.POSTGRES)
        .yaml(
            "address-settings: [{match: '#', max-delivery-attempts: 1}, {match: patient, max-delivery-attempts: 9}]")
        .start();
  }

  @BeforeEach
  void logInAsAdministrator() {
    browser.logIn(broker);
    browser.refreshOften();
    browser.awaitText("Healthy");
  }

  @Test
  void deletingDeadLettersTakesOnlyThoseThatWereCounted() throws Exception {
    api.call("POST", "/queues/DLQ/purge", "");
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
    browser.type("//dialog//input", "7", Keys.ENTER);
    browser.awaitText("Retried 20 messages of DLQ.");
    browser.awaitText("There are no dead letters.");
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
  void aHeldMessageComesFirstAndIsShownExactlyWithItsHolder() throws Exception {
    for (JsonNode older : api.get("/queues"))
      api.call("POST", "/queues/" + older.path("name").asString() + "/purge", "");
    try (Connection connection = broker.connect(Client.AMQP)) {
      Session session = connection.createSession(Session.CLIENT_ACKNOWLEDGE);
      Queue queue = session.createQueue("held");
      Message message = session.createTextMessage("{\"b\":1,\"2\":[],\"b\":\"a, {b}\"}");
      message.setLongProperty("order", 1234567890123461021L);
      message.setJMSType("invoice");
      session.createProducer(queue).send(message);
      Message received = session.createConsumer(queue).receive(Wait.PATIENCE.toMillis());
      for (int n = 0; n < 10; n++)
        api.call("POST", "/addresses/younger" + n + "/messages", "{`text`: `x`}");
      browser.press("//section[h2='Waiting longest']//tbody/tr[1]//a[.='held']");
      browser.press("//summary[contains(., 'with admin at')]");
      browser.find("//dd[.='1234567890123461021']");
      browser.find("//dd[.='invoice']");
      browser.awaitText("{\n  \"b\": 1,\n  \"2\": [],\n  \"b\": \"a, {b}\"\n}");
      browser.find("//dd[.='Held']");
      String body =
          "/queues/held/messages/%s/body"
              .formatted(api.get("/queues/held/held").at("/0/message/id"));
      assertThat(api.attempt("GET", body, "").body()).isEqualTo(message.getBody(String.class));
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
  void aDatabaseThatCannotBeReadIsNotCalledHealthy() {
    browser.go("store");
    browser.awaitText("Oldest snapshot");
    browser.awaitText("In the outbox");
    browser.script(
        """
        const parse = JSON.parse;
        JSON.parse = (text, each) => parse(text.replace('"reads_stalled":0', '"reads_stalled":1'), each);
        """);
    browser.find("//dd[.='Reads stalled']");
  }

  @Test
  void aSendThatTheFilterRefusesIsNotCalledSent() throws Exception {
    api.call("POST", "/queues", "{`name`: `choosy`, `filter`: `n >= 0`}");
    browser.go("queues/choosy");
    browser.press("//button[.='Send']");
    browser.press("//dialog//button[.='Send']");
    browser.awaitText("takes only messages where n >= 0");
    browser.press("//dialog//button[.='Cancel']");

    browser.go("addresses/choosy");
    browser.find("//button[.='Delete address']");
    browser.press("//button[.='Send']");
    browser.press("//dialog//button[.='Send']");
    browser.awaitText("no queue would take this message");
    assertThat(browser.text()).doesNotContain("Sent.");
    api.call("POST", "/queues", "{`name`: `choosy.rest`, `address`: `choosy`}");
    browser.press("//dialog//button[.='Send']");
    browser.awaitText("Sent.");
    assertThat(api.depth("choosy.rest")).isOne();
  }

  @Test
  void aQueueThatHasGrownIsCountedAgainBeforeItIsDeleted() throws Exception {
    api.call("POST", "/queues", "{`name`: `growing`}");
    browser.go("queues/growing");
    browser.press("//button[.='Delete queue']");
    browser.awaitText("It has 0 messages");
    api.fill("growing", 25);
    browser.press("//dialog//button[.='Delete']");
    browser.awaitText("It has 25 messages");
    api.fill("growing", 1);
    assertThat(api.depth("growing")).isEqualTo(26);
    browser.find("//dialog//input[@type='checkbox']").click();
    browser.press("//dialog//button[.='Delete']");
    browser.find("//button[.='New queue']");
    assertThat(api.attempt("GET", "/queues/growing", "").statusCode()).isEqualTo(404);
  }

  @Test
  void aQueuesPageFollowsItsMessagesAndItsEnd() throws Exception {
    api.call("POST", "/queues", "{`name`: `followed`}");
    browser.go("queues/followed");
    browser.awaitText("No waiting message.");
    api.fill("followed", 25);
    browser.awaitText("m24");
    api.call("DELETE", "/queues/followed", "");
    browser.awaitText("no queue 'followed'");
    assertThat(browser.text()).doesNotContain("m24", "Pause", "Loading…");
  }

  @Test
  void aListThatCouldNotBeReadIsReadAgain() throws Exception {
    api.fill("retried", 1);
    browser.script(
        """
        const real = fetch;
        window.broken = true;
        fetch = (url, init) => broken && url.includes('/messages') ? Promise.reject() : real(url, init);
        """);
    browser.go("queues/retried");
    browser.awaitText("The broker does not answer");
    browser.script("broken = false");
    browser.awaitText("m0");
  }

  @Test
  void aDoubleClickActsOnceAndConfirmsNothing() throws Exception {
    api.fill("clicked", 1);
    browser.go("queues/clicked");
    // A double click's second half may come before the answer to the first, or after it.
    browser.script(
        "arguments[0].click(); arguments[0].click()", browser.find("//button[.='Pause']"));
    clickForTheSecondTime("//button[.='Resume']");
    browser.press("//button[.='Delete queue']");
    clickForTheSecondTime("//dialog//button[.='Delete']");
    browser.press("//dialog//button[.='Cancel']");
    browser.awaitGone("//dialog");
    assertThat(api.get("/queues/clicked").path("paused").asBoolean()).isTrue();
  }

  @Test
  void cancelStopsAJobThatHasBegun() throws Exception {
    api.call("POST", "/queues/DLQ/purge", "");
    api.fill("cancelled", 200);
    api.poison("cancelled");
    browser.go("dead-letters");
    browser.press("//button[.='Retry…']");
    browser.type("//dialog//input", "1");
    // In one script, so that the dialog cannot close between the two.
    browser.script(
        "arguments[0].click(); arguments[1].click()",
        browser.find("//dialog//button[.='Retry']"),
        browser.find("//dialog//button[.='Cancel']"));
    browser.awaitText("and stopped early");
    assertThat(api.get("/jobs?state=RUNNING")).isEmpty();
    assertThat(api.depth("DLQ")).isPositive();
  }

  @Test
  void aJobThatWasStartedElsewhereReportsHowItEnded() throws Exception {
    api.fill("elsewhere", 200);
    String started =
        api.attempt(
                "POST", "/queues/elsewhere/purge", "{`perSecond`: 1}", "Prefer", "respond-async")
            .body();
    browser.awaitText("Running jobs");
    api.call("DELETE", "/jobs/" + JsonMapper.shared().readTree(started).path("id"), "");
    browser.awaitText("of elsewhere, and stopped early. An operator cancelled it.");
  }

  @Test
  void closeSaysWhatBecomesOfTheMessagesAndTakesNoMore() throws Exception {
    api.fill("patient", 2);
    api.fill("fragile", 1);
    long deadBefore = api.depth("DLQ");
    try (Connection connection = broker.connect(Client.AMQP)) {
      Session session = connection.createSession(Session.CLIENT_ACKNOWLEDGE);
      MessageConsumer patient = session.createConsumer(session.createQueue("patient"));
      MessageConsumer fragile = session.createConsumer(session.createQueue("fragile"));
      for (MessageConsumer next : List.of(patient, patient, fragile))
        assertThat(next.receive(Wait.PATIENCE.toMillis())).isNotNull();
      browser.go("connections");
      browser.press("//tr[td='amqp']//button[.='Close…']");
      browser.awaitText("1 message will be dead-lettered");
      browser.awaitText("2 messages will return");
      browser.press("//dialog//button[.='Cancel']");

      browser.go("queues/fragile");
      browser.find("//h1[.='fragile']");
      browser.press("//td/button[.='Close…']");
      browser.awaitText("1 message will be dead-lettered");
      api.fill("fragile", 1);
      assertThat(fragile.receive(Wait.PATIENCE.toMillis())).isNotNull();
      browser.press("//dialog//button[.='Close']");
      browser.awaitText("2 messages will be dead-lettered");
      assertThat(api.depth("DLQ")).isEqualTo(deadBefore);
      browser.press("//dialog//button[.='Close']");
      browser.awaitText("Nobody consumes from this queue.");
      Wait.until("the dead letters", () -> api.depth("DLQ") == deadBefore + 2);
    }
  }

  @Test
  void loggingOutEndsTheSessionOfAnEarlierLoginInAnotherTab() throws Exception {
    String earlier = sessionCookie();
    assertThat(statusWith(earlier)).isEqualTo(200);
    // What the login form of another tab sends.
    browser.script(
        "return fetch('api/session', {method: 'POST', body: JSON.stringify(arguments[0])}).then(() => true)",
        Map.of("user", BrokerProcess.USER, "password", BrokerProcess.PASSWORD));
    String later = sessionCookie();
    assertThat(later).isNotEqualTo(earlier);
    browser.driver().navigate().refresh();
    browser.press("//button[.='Log out']");
    browser.find("//input[@name='password']");
    assertThat(List.of(statusWith(earlier), statusWith(later))).containsOnly(401);
  }

  private String sessionCookie() {
    JsonNode cookie =
        JsonMapper.shared()
            .valueToTree(browser.driver().executeCdpCommand("Storage.getCookies", Map.of()))
            .at("/cookies/0");
    return cookie.path("name").asString() + "=" + cookie.path("value").asString();
  }

  private int statusWith(String cookie) throws Exception {
    return broker.send(broker.request("/api/node").header("Cookie", cookie)).statusCode();
  }

  private void clickForTheSecondTime(String xpath) {
    browser.script(
        "arguments[0].dispatchEvent(new MouseEvent('click', {detail: 2, bubbles: true, cancelable: true}))",
        browser.find(xpath));
  }
}
