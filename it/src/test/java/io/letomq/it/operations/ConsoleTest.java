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
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.StaleElementReferenceException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;

/** The console in Debian's Chromium. It leaves screenshots in it/target/screenshots. */
@TestMethodOrder(
    MethodOrderer.MethodName.class) // The overview is pictured before odd names appear.
class ConsoleTest {
  private static final String MARKUP = "<img src=x id=injected>";
  private static BrokerProcess broker;
  private static ApiClient api;
  private static ChromeDriver browser;

  @BeforeAll
  static void start() throws Exception {
    broker =
        BrokerProcess.on(Store.JOURNAL)
            .yaml(ApiClient.VIEWERS + "address-settings: [{match: '#', max-delivery-attempts: 1}]")
            .start();
    api = new ApiClient(broker);
    browser = Browser.open();
  }

  @AfterAll
  static void stop() {
    try (BrokerProcess closing = broker) {
      if (browser != null) browser.quit();
    }
  }

  @BeforeEach
  void logInAsAdministrator() {
    resize(1280, 860);
    logIn(BrokerProcess.USER, BrokerProcess.PASSWORD);
    awaitText("Healthy");
  }

  @AfterEach
  void noScriptFailedAndThePolicyBlockedNothing() {
    assertThat(browser.manage().logs().get("browser").getAll())
        .map(LogEntry::getMessage)
        .allMatch(line -> line.contains("/api/") && line.matches(".*status of (4..|503).*"));
  }

  @Test
  void aDeadLetterIsFoundAndRetried() throws Exception {
    api.fill("orders", 240);
    awaitText("orders");
    api.fill("invoices", 85);
    awaitText("invoices");
    api.fill("payments", 7);
    api.poison("payments");
    awaitText("DLQ");
    screenshot("overview");
    press("//nav/a[.='Dead letters']");
    awaitText("delivery failed 1 time");
    screenshot("dead-letters");
    press("//button[.='Retry…']");
    press("//dialog//button[.='Retry']");
    awaitText("There are no dead letters.");
    assertThat(api.depth("payments")).isEqualTo(7);
  }

  @Test
  void queuesAreSearchedSortedAndPurgedOnlyAfterAsking() throws Exception {
    api.fill("shop.few", 2);
    api.fill("shop.many", 60);
    press("//nav/a[.='Queues']");
    awaitText("shop.many");
    screenshot("queues");
    find("//input").sendKeys("SHOP.");
    find("//th/button[.='Depth']").sendKeys(Keys.ENTER);
    assertThat(browser.findElements(By.cssSelector("tbody a")))
        .map(WebElement::getText)
        .containsExactly("shop.many", "shop.few");
    find("//tbody//a").sendKeys(Keys.ENTER);
    press("//button[.='Next page']");
    awaitText("m59");
    find("//input").sendKeys("n >= 10");
    press("//form/button[.='Delete…']");
    find("//dialog");
    screenshot("confirmation");
    browser.switchTo().activeElement().sendKeys(Keys.ENTER);
    Wait.until("the dialog to close", () -> browser.findElements(By.tagName("dialog")).isEmpty());
    assertThat(api.depth("shop.many")).isEqualTo(60);
    press("//form/button[.='Delete…']");
    press("//dialog//button[.='Delete']");
    awaitText("Deleted 50 messages");
    find("//input").sendKeys(" AND (", Keys.ENTER);
    find("//main//p[@role='alert']");
  }

  @Test
  void markupStaysTextAndABodyShowsAsJsonAndHex() throws Exception {
    api.call(
        "POST",
        "/addresses/" + ApiClient.encoded(MARKUP) + "/messages",
        "{`text`: `{\\`id\\`:9007199254740993,\\`note\\`:\\`%1$s\\`}`, `properties`: {`%1$s`: `%1$s`}}"
            .formatted(MARKUP));
    try (Connection connection =
        Client.AMQP
            .factory(broker.port(), "")
            .createConnection(BrokerProcess.USER, BrokerProcess.PASSWORD)) {
      connection.setClientID(MARKUP);
      connection.start();
      press("//nav/a[.='Connections']");
      find("//td[.='" + MARKUP + "']");
      screenshot("connections");
    }
    press("//nav/a[.='Cluster']");
    awaitText("This broker knows no other member.");
    press("//nav/a[.='Queues']");
    press("//a[.='" + MARKUP + "']");
    press("//summary");
    awaitText("\"id\": 9007199254740993");
    find("//dd[.='" + MARKUP + "']");
    screenshot("message");
    press("//button[.='Hex']");
    awaitText("7b 22 69 64");
    assertThat(browser.findElements(By.id("injected"))).isEmpty();
    resize(375, 1400);
    Wait.until(
        "the page to fit a phone",
        () ->
            (Boolean) browser.executeScript("return document.documentElement.scrollWidth <= 375"));
    screenshot("narrow");
  }

  @Test
  void aViewerIsOfferedNoChangeAndLosesTheSessionWithTheAccount() throws Exception {
    api.call("PUT", "/users/viewer", "{`password`: `looking`, `roles`: [`viewer`]}");
    logIn("viewer", "wrong");
    awaitText("password is wrong");
    logIn("viewer", "looking");
    press("//nav/a[.='Queues']");
    awaitText("ExpiryQueue");
    assertThat(browser.findElement(By.xpath("//button[.='New queue']")).isDisplayed()).isFalse();
    api.call("DELETE", "/users/viewer", "");
    find("//input[@name='password']");
  }

  @Test
  void deletingDeadLettersTakesOnlyThoseThatWereCounted() throws Exception {
    open("dead-letters");
    awaitText("There are no dead letters.");
    api.fill("refunds", 3);
    api.poison("refunds");
    find("//td[.='3']");
    press("//button[.='Delete…']");
    awaitText("Delete 3 messages in DLQ?");
    api.fill("refunds", 20);
    api.poison("refunds");
    press("//dialog//button[.='Delete']");
    awaitText("Deleted 3 messages");
    find("//td[.='20']");

    press("//button[.='Retry…']");
    find("//dialog//input").sendKeys("5", Keys.ENTER);
    awaitText("Retried 20 messages of DLQ.");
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
    open("queues/growing");
    awaitText("No waiting message.");
    press("//button[.='Send']");
    press("//dialog//button[.='Send']");
    awaitText("takes only messages where n >= 0");
    press("//dialog//button[.='Cancel']");
    new Actions(browser).doubleClick(find("//button[.='Pause']")).perform();
    find("//button[.='Resume']");

    press("//button[.='Delete queue']");
    awaitText("It has 0 messages");
    api.fill("growing", 25);
    press("//dialog//button[.='Delete']");
    awaitText("has grown from 0 to 25");
    press("//dialog//button[.='Cancel']");
    awaitText("m24");
    assertThat(api.get("/queues/growing").path("paused").asBoolean()).isTrue();
    api.call("DELETE", "/queues/growing?maxMessages=25", "");
    Wait.until("the page to go", () -> !browser.findElement(By.tagName("main")).isDisplayed());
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
      open("queues/held");
      press("//summary[contains(., 'with admin at')]");
      find("//dd[.='1234567890123461021']");
      find("//dd[.='invoice']");
      awaitText("{\n  \"b\": 1,\n  \"2\": [],\n  \"b\": \"a, {b}\"\n}");
      find("//dd[.='Held']");
      press("//td/button[.='Close…']");
      awaitText("It holds 1 message now");
      received.acknowledge();
    }
  }

  @Test
  void aFrozenNodeIsNotCalledHealthy() {
    broker.signal("STOP");
    try {
      awaitText("The broker does not answer");
      assertThat(find("//main").getText()).doesNotContain("Healthy");
    } finally {
      broker.signal("CONT");
    }
    awaitText("Healthy");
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
      press("//nav/a[.='Queues']");
      press("//a[.='watched']");
      press("//td/button[.='Close…']");
      press("//dialog//button[.='Close']");
      awaitText("Nobody consumes from this queue.");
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
      logIn(standby, "shared", "right");
      awaitText("cannot check shared users");
      logIn(standby, BrokerProcess.USER, BrokerProcess.PASSWORD);
      awaitText("Standby");
      awaitText(
          "serves them at " + new ApiClient(live).get("/overview").path("address").asString());
      screenshot("standby");
      relay.silence();
      relay.cut();
      awaitText("The database is unreachable");
      relay.heal();
      awaitText("The live node is " + new ApiClient(live).get("/node").path("name").asString());
      press("//nav/a[.='Queues']");
      awaitText("This node is not live");
      live.stop();
      awaitText("ExpiryQueue");
      find("//button[.='New queue']");
      open("");
      awaitText("1 down");
      browser.get("about:blank");
    }
  }

  private static void open(String page) {
    browser.executeScript("location.hash = arguments[0]", "#/" + page);
  }

  private static void logIn(String user, String password) {
    logIn(broker, user, password);
  }

  private static void logIn(BrokerProcess node, String user, String password) {
    browser.executeCdpCommand("Network.clearBrowserCookies", Map.of());
    browser.get("about:blank");
    browser.get("http://127.0.0.1:" + node.httpPort() + "/");
    find("//input[@name='user']").sendKeys(user, Keys.TAB, password, Keys.ENTER);
  }

  private static WebElement find(String xpath) {
    AtomicReference<WebElement> found = new AtomicReference<>();
    Wait.until(
        xpath,
        () -> {
          try {
            browser.findElements(By.xpath(xpath)).stream()
                .filter(WebElement::isDisplayed)
                .findFirst()
                .ifPresent(found::set);
            return found.get() != null;
          } catch (StaleElementReferenceException redrawn) {
            return false;
          }
        });
    return found.get();
  }

  private static void press(String xpath) {
    find(xpath).sendKeys(Keys.ENTER);
  }

  private static void awaitText(String text) {
    Wait.until(
        "'" + text + "' on the page",
        () -> ((String) browser.executeScript("return document.body.innerText")).contains(text));
  }

  private static void resize(int width, int height) {
    browser.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
  }

  private static void screenshot(String name) throws IOException {
    Path folder = Files.createDirectories(BrokerProcess.CHECKOUT.resolve("it/target/screenshots"));
    Files.write(folder.resolve(name + ".png"), browser.getScreenshotAs(OutputType.BYTES));
  }
}
