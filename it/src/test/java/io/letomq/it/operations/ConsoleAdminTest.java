package io.letomq.it.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import io.letomq.it.mqtt.RawMqtt;
import jakarta.jms.XAConnection;
import jakarta.jms.XAConnectionFactory;
import jakarta.jms.XASession;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.apache.activemq.artemis.core.transaction.impl.XidImpl;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;
import tools.jackson.databind.JsonNode;

/** The console's pages for addresses, diverts, settings, users, MQTT and transactions. */
class ConsoleAdminTest extends ConsoleFixture {

  private static final String TOPOLOGY =
      """
      address-settings:
        - {match: 'tuned.#', max-delivery-attempts: 4, default-ring-size: 100}
        - {match: tuned.one, max-delivery-attempts: 2}
      addresses:
        - {name: shop.orders, multicast: [{name: billing}, {name: europe, filter: "region = 'EU'"}]}
        - {name: 'shop.#', multicast: [{name: everything}]}
        - {name: special, anycast: [{name: special}]}
      diverts:
        - {name: one-order, address: shop.orders, forwarding-address: special, exclusive: true, filter: "id = 1234567890123461021"}
      """;

  @Override
  BrokerProcess start() throws Exception {
    BrokerProcess created =
        BrokerProcess.on(Store.chosen()).yaml(ApiClient.VIEWERS + TOPOLOGY).create();
    // It leads to this broker and has no login, so it stays down.
    Files.writeString(
        created.configFile(),
        "\nbridges: [{name: onward, queue-name: special, forwarding-address: far, url: 'amqp://127.0.0.1:%d'}]\n"
            .formatted(created.port()),
        StandardOpenOption.APPEND);
    return created.start();
  }

  @Test
  void theDrawingFollowsASampleThroughDivertsFiltersWildcardsAndBridges() throws Exception {
    logIn();
    browser.press("//nav/a[.='Addresses']");
    browser.awaitText("billing, europe");
    browser.press("//a[.='shop.orders']");
    awaitTaken("shop.orders", "billing", "shop.#", "everything");
    browser.awaitText("where region = 'EU'");
    browser.awaitText("to far at amqp://127.0.0.1");

    for (int n = 0; n < 3; n++) api.call("POST", "/addresses/shop.orders/messages", "");
    browser.find("//div[strong='billing']/div[contains(., '/s, 3 in all')]");
    browser.screenshot("address");

    browser.press("//summary[.='Change the sample message']");
    browser.press("//button[.='Add a property']");
    browser.type("//input[@aria-label='Name']", "id", Keys.TAB, "long");
    browser.type("//input[@aria-label='Value']", "1234567890123461021", Keys.ENTER);
    awaitTaken("shop.orders", "one-order", "special", "special", "onward");
    browser.type("//input[@aria-label='Value']", Keys.BACK_SPACE, "2", Keys.ENTER);
    awaitTaken("shop.orders", "billing", "shop.#", "everything");
    assertThat(api.depth("special")).isZero();

    browser.go("addresses/shop.unheard");
    browser.awaitText("This address does not exist.");
    awaitTaken("shop.unheard", "shop.#", "everything", "shop.unheard");
    assertThat(api.attempt("GET", "/addresses/shop.unheard", "").statusCode()).isEqualTo(404);
  }

  @Test
  void anAddressIsDeletedOnlyWithWhatWasCounted() throws Exception {
    logIn();
    browser.go("addresses");
    browser.press("//button[.='New address']");
    browser.type("//dialog//input", "..", Keys.TAB, "multicast");
    confirm("Create");
    browser.press("//a[.='..']");
    browser.press("//button[.='New queue']");
    browser.type("//dialog//input", "reader");
    browser.type("//dialog//textarea", "max-consumers = 1");
    confirm("Create");
    browser.find("//tr[td='reader' and td='subscription']");
    assertThat(api.get("/queues/reader").at("/settings/max-consumers").asString()).isEqualTo("1");

    browser.press("//button[.='Delete address']");
    browser.awaitText("reader. They have 0 messages.");
    api.call("POST", "/addresses/=../messages", "");
    browser.press("//dialog//button[.='Delete']");
    browser.awaitText("They have 1 message.");
    api.call("POST", "/queues", "{`name`: `later`, `address`: `..`}");
    browser.press("//dialog//button[.='Delete']");
    browser.awaitText("reader, later.");
    confirm("Delete");
    assertThat(api.attempt("GET", "/addresses/=..", "").statusCode()).isEqualTo(404);
  }

  @Test
  void aDivertIsCreatedCountedAndDeleted() throws Exception {
    logIn();
    browser.press("//nav/a[.='Diverts']");
    browser.press("//button[.='New divert']");
    browser.type("//dialog//input", "50%", Keys.TAB, "old", Keys.TAB, "new");
    browser.type("//dialog//input[@type='checkbox']", Keys.SPACE);
    confirm("Create");
    api.fill("old", 2);
    browser.find("//tr[td='50%' and td='moves' and td='2']");
    assertThat(api.depth("new")).isEqualTo(2);
    assertThat(browser.all("//tr[td='one-order' and td='broker.yaml' and not(.//button)]"))
        .hasSize(1);
    browser.press("//button[.='Delete…']");
    confirm("Delete");
    browser.awaitGone("//td[.='50%']");
  }

  @Test
  void aQueuesSettingsNameTheirRulesAndAreChanged() throws Exception {
    api.fill("tuned.one", 1);
    logIn();
    browser.go("queues/tuned.one");
    browser.find("//tr[td='max-delivery-attempts' and td='2' and td='the rule tuned.one']");
    browser.press("//tr[td='100' and td='the rule tuned.#, as default-ring-size']//button");
    browser.type("//dialog//input", Keys.END, "x", Keys.ENTER);
    browser.awaitText("ring-size cannot be '100x'");
    browser.type("//dialog//input", Keys.END, Keys.BACK_SPACE, "0", Keys.ENTER);
    browser.find("//tr[td='ring-size' and td='1000' and td='the queue']");
    browser.press("//button[.='Show all settings']");
    browser.find("//tr[td='dead-letter-address' and td='DLQ' and td='the default']");
  }

  @Test
  void aUserIsAddedGivenARoleAndRemoved() throws Exception {
    ApiClient zoe = new ApiClient(broker, "zoë", "her secret");
    logIn();
    browser.press("//nav/a[.='Users']");
    browser.find("//tr[td='viewer' and td='activemq.management' and td='view']");
    browser.press("//button[.='New user']");
    browser.type("//dialog//input", zoe.user(), Keys.TAB, zoe.password(), Keys.TAB, "guest");
    confirm("Create");
    assertThat(zoe.attempt("GET", "/grants", "").statusCode()).isEqualTo(403);

    browser.press("//button[.='New user']");
    browser.type("//dialog//input", zoe.user(), Keys.TAB, "another", Keys.ENTER);
    browser.awaitText("exists already");
    confirm("Cancel");
    browser.press("//tr[td='zoë']//button[.='Change…']");
    browser.type("//dialog//input", Keys.END, ", viewer");
    confirm("Change");
    browser.find("//td[.='guest, viewer']");
    zoe.get("/grants");

    browser.press("//tr[td='zoë']//button[.='Remove…']");
    confirm("Remove");
    assertThat(zoe.attempt("GET", "/grants", "").statusCode()).isEqualTo(401);
  }

  @Test
  void anMqttSessionEndsOnlyWithWhatWasCounted() throws Exception {
    RawMqtt.Login meter = RawMqtt.login(broker.port(), "meter/1").lasting(3600);
    logIn();
    try (RawMqtt client = meter.connect().subscribe("meters/+", 1)) {
      browser.press("//nav/a[.='MQTT']");
      browser.press("//tr[td='Connected']//a[.='meter/1']");
      browser.find("//td[.='meters/+']");
      browser.find("//td/button[.='Close…']");
      assertThat(api.attempt("DELETE", "/mqtt-sessions/meter%2F1", "").statusCode()).isEqualTo(409);
      client.disconnect();
    }
    browser.find("//dd[.='Away']");
    try (RawMqtt sender = RawMqtt.login(broker.port(), "sender").connect()) {
      sender.publish("meters/a", "1");
      browser.press("//button[.='End session']");
      browser.awaitText("the 1 message waiting");
      sender.publish("meters/a", "2");
    }
    browser.press("//dialog//button[.='End']");
    browser.awaitText("the 2 messages waiting");
    confirm("End");
    assertThat(api.get("/queues?search=mqtt:meter")).isEmpty();
    try (RawMqtt again = meter.connect()) {
      assertThat(again.sessionPresent()).isFalse();
    }
  }

  @Test
  void aSharedSubscriptionEndsWithItsLastSession() throws Exception {
    for (String id : List.of("first", "second")) {
      try (RawMqtt client = RawMqtt.login(broker.port(), id).lasting(3600).connect()) {
        client.subscribe("$share/crew/tasks", 1).disconnect();
      }
      Wait.until(
          id + " to be away",
          () -> api.get("/mqtt-sessions/" + id).at("/session/leftAtMs").asLong() > 0);
    }
    api.call("POST", "/addresses/tasks/messages", "");
    api.call("DELETE", "/mqtt-sessions/first?maxMessages=0", "");
    assertThat(api.attempt("DELETE", "/mqtt-sessions/second?maxMessages=0", "").statusCode())
        .isEqualTo(409);
    api.call("DELETE", "/mqtt-sessions/second?maxMessages=1", "");
    assertThat(api.get("/queues?address=tasks")).isEmpty();
    assertThat(api.attempt("GET", "/mqtt-sessions/second", "").statusCode()).isEqualTo(404);
  }

  @Test
  void aRetainedMessageIsClearedUnlessAnotherHasReplacedIt() throws Exception {
    try (RawMqtt client = RawMqtt.login(broker.port(), "lamp").connect()) {
      client.publish("lamps/a", "on", 1, RawMqtt.RETAIN);
      client.publish("lamps/a/!", "below", 1, RawMqtt.RETAIN);
      logIn();
      browser.go("mqtt");
      browser.type("//input[@aria-label='Topic filter']", "#/x", Keys.ENTER);
      browser.awaitText("That is no topic filter");
      browser.type(
          "//input[@aria-label='Topic filter']",
          Keys.BACK_SPACE.toString().repeat(3),
          "lamps/+",
          Keys.ENTER);
      browser.press("//summary[contains(., 'lamps/a, from lamp')]");
      browser.press("//button[.='Clear…']");
      browser.find("//dialog");
      client.publish("lamps/a", "dimmed", 1, RawMqtt.RETAIN);
      browser.press("//dialog//button[.='Clear']");
      browser.awaitText("has been replaced");
      confirm("Cancel");
      browser.press("//summary[contains(., 'dimmed')]");
      browser.press("//button[.='Clear…']");
      confirm("Clear");
      browser.awaitText("No retained message matches lamps/+");
      assertThat(client.subscribe("lamps/#", 1).takeTexts(1)).containsExactly("below");
      assertThat(retainedTopics("lamps/%23")).containsExactly("lamps/a/!");
    }
  }

  @Test
  void retainedMessagesComeInPagesThatMissNone() throws Exception {
    List<String> topics = IntStream.range(100, 220).mapToObj(n -> "rooms/" + n + "/t").toList();
    try (RawMqtt client = RawMqtt.login(broker.port(), "rooms").connect()) {
      for (String topic : topics) {
        client.offer(topic + "x", "other", 0, RawMqtt.RETAIN, 0);
        client.offer(topic, "20", 0, RawMqtt.RETAIN, 0);
      }
      client.publish("rooms", "last", 1, RawMqtt.RETAIN);
    }
    assertThat(retainedTopics("rooms/%2B/t")).isEqualTo(topics);
  }

  @Test
  void preparedTransactionsAreCommittedAndRolledBack() throws Exception {
    XAConnectionFactory factory = (XAConnectionFactory) Client.CORE.factory(broker.port(), "");
    try (XAConnection xa = factory.createXAConnection(BrokerProcess.USER, BrokerProcess.PASSWORD)) {
      XASession session = xa.createXASession();
      for (byte n = 1; n <= 2; n++) {
        Xid xid = new XidImpl(new byte[] {1}, 7, new byte[] {n});
        session.getXAResource().start(xid, XAResource.TMNOFLAGS);
        session
            .createProducer(session.createQueue("in-doubt"))
            .send(session.createTextMessage("branch " + n));
        session.getXAResource().end(xid, XAResource.TMSUCCESS);
        session.getXAResource().prepare(xid);
      }
    }
    logIn();
    browser.press("//nav/a[.='Transactions']");
    browser.find("//h1[.='Prepared transactions']");
    browser.press("//tr[td='7:01:01']//button[.='Commit']");
    browser.awaitText("This sends 1 message");
    confirm("Commit");
    browser.press("//tr[td='7:02:01']//button[.='Roll back']");
    confirm("Roll back");
    browser.awaitText("No transaction is prepared.");
    assertThat(api.texts("in-doubt", "")).containsExactly("branch 1");
  }

  @Test
  void aViewerSeesEveryPageAndChangesNothing() throws Exception {
    api.call("PUT", "/users/guard", "{`password`: `looking`, `roles`: [`viewer`]}");
    ApiClient viewer = new ApiClient(broker, "guard", "looking");
    browser.logIn(broker, viewer.user(), viewer.password());
    browser.find("//button[.='Log out']");
    browser.go("addresses/special");
    awaitTaken("special", "special", "onward");
    assertOffersNoChange();
    browser.go("users");
    browser.find("//td[.='guard']");
    assertOffersNoChange();
    assertThat(viewer.attempt("DELETE", "/mqtt-sessions/any", "").statusCode()).isEqualTo(403);
    assertThat(
            viewer
                .attempt("POST", "/retained-messages/clear", "{`topic`: `a`, `version`: `1`}")
                .statusCode())
        .isEqualTo(403);
    assertThat(viewer.attempt("PUT", "/users/guard", "{`roles`: [`admin`]}").statusCode())
        .isEqualTo(403);

    api.call("PUT", "/users/guard", "{`roles`: []}");
    for (String path : List.of("/mqtt-sessions", "/retained-messages", "/queues/special/settings"))
      assertThat(viewer.attempt("GET", path, "").statusCode()).as(path).isEqualTo(403);
    assertThat(viewer.attempt("POST", "/addresses/special/route", "{`message`: {}}").statusCode())
        .isEqualTo(403);
  }

  private void logIn() {
    browser.logIn(broker);
    browser.refreshOften();
  }

  private void assertOffersNoChange() {
    assertThat(browser.text()).doesNotContain("Send", "New ", "Delete", "Change…", "Remove");
  }

  private void confirm(String verb) {
    browser.press("//dialog//button[.='" + verb + "']");
    browser.awaitGone("//dialog");
  }

  private void awaitTaken(String... names) {
    String taken =
        "return [...document.querySelectorAll('.taken strong')].map((name) => name.textContent)";
    Wait.until("the way " + List.of(names), () -> List.of(names).equals(browser.script(taken)));
  }

  private List<String> retainedTopics(String encodedFilter) throws Exception {
    List<String> topics = new ArrayList<>();
    for (String after = ""; after != null; ) {
      JsonNode page =
          api.get(
              "/retained-messages?filter=" + encodedFilter + "&after=" + ApiClient.encoded(after));
      page.path("messages").forEach(message -> topics.add(message.path("topic").asString()));
      after = page.path("next").stringValue();
    }
    return topics;
  }
}
