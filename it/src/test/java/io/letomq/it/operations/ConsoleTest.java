package io.letomq.it.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Browser;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import jakarta.jms.Connection;
import jakarta.jms.Session;
import java.io.IOException;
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
        BrokerProcess standby = BrokerProcess.on(live.database()).sharedStore().create()) {
      standby.launch().awaitOutput("Standing by");
      logIn(standby, BrokerProcess.USER, BrokerProcess.PASSWORD);
      awaitText("Standby");
      screenshot("standby");
      press("//nav/a[.='Queues']");
      awaitText("This node is not live");
      live.stop();
      awaitText("ExpiryQueue");
      find("//button[.='New queue']");
      browser.get("about:blank");
    }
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
