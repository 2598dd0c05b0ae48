package io.letomq.it.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Browser;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Store;
import io.letomq.testkit.Ports;
import jakarta.jms.Connection;
import jakarta.jms.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;

/**
 * Walks the navigation, so a new page is covered by itself. Each must pass axe-core and keep all of
 * its cells and controls in view, at 1280 px in light colours and on a phone in dark ones. It
 * leaves a picture of each in it/target/screenshots.
 */
class ConsoleAccessibilityTest {
  private static final Path IT = BrokerProcess.CHECKOUT.resolve("it");
  private static final String LONG_NAME = "a" + "verylongname".repeat(25);
  private static final String LOADED = "//main[not(@aria-busy)]";

  @RegisterExtension final Browser browser = new Browser();
  private final List<String> faults = new ArrayList<>();

  @AfterEach
  void restoreTheColours() {
    prefer("");
  }

  @Test
  void everyPagePassesAxeAndFitsADeskAndAPhone() throws Exception {
    try (BrokerProcess broker =
            BrokerProcess.on(Store.JOURNAL)
                .yaml(
                    """
                    address-settings: [{match: '#', max-delivery-attempts: 1, history: 1h}]
                    diverts: [{name: %1$s, address: %1$s, forwarding-address: orders, filter: n > 1}]
                    bridges: [{name: %1$s, queue-name: ExpiryQueue, forwarding-address: x, url: 'amqp://127.0.0.1:%2$d'}]
                    """
                        .formatted(LONG_NAME.substring(0, 100), Ports.free()))
                .start();
        Connection connection =
            Client.AMQP
                .factory(broker.port(), "")
                .createConnection(BrokerProcess.USER, BrokerProcess.PASSWORD)) {
      ApiClient api = new ApiClient(broker);
      api.fill(LONG_NAME, 2);
      api.poison(LONG_NAME);
      api.fill(LONG_NAME, 2);
      api.fill("orders", 60);
      connection.setClientID(LONG_NAME);
      Session session = connection.createSession();
      session.createConsumer(session.createQueue(LONG_NAME), "n = 0 AND JMSType IS NULL AND 1 = 1");
      connection.start();

      browser.logIn(broker);
      browser.script(Files.readString(IT.resolve("node_modules/axe-core/axe.min.js")));
      List<String> titles = browser.all("//nav/a").stream().map(WebElement::getText).toList();
      assertThat(titles).contains("Overview", "Queues");
      for (String title : titles) {
        browser.press("//nav/a[.='%s']".formatted(title));
        browser.find("//nav/a[.='%s' and @aria-current]".formatted(title));
        audit(title);
        auditFirstItem(title);
      }
      browser.go("queues/orders");
      browser.press("//summary");
      browser.find("//pre");
      audit("Message");
      browser.press("//button[.='Send']");
      browser.find("//dialog");
      audit("Dialog");
      browser.driver().switchTo().activeElement().sendKeys(Keys.ESCAPE);
      browser.go("queues/missing");
      browser.awaitText("There is no queue 'missing'");
      audit("Missing");
      browser.press("//button[.='Log out']");
      browser.find("//h1[.='Log in']");
      audit("Login");
    }
    assertThat(faults).isEmpty();
  }

  /** The page of the first thing that a section lists, if such things have pages. */
  private void auditFirstItem(String title) throws IOException {
    String list = browser.find("//nav/a[@aria-current]").getDomAttribute("href");
    String item = "//main//a[starts-with(@href, '%s/')]".formatted(list);
    if (browser.all(item).isEmpty()) return;
    String name = browser.find(item).getText();
    browser.press(item);
    browser.find("//h1[contains(., '%s')]".formatted(name));
    audit(title + " item");
  }

  private void audit(String page) throws IOException {
    browser.find(LOADED);
    audit(page, 375, "dark");
    audit(page, 1280, "light");
  }

  private void audit(String page, int width, String colours) throws IOException {
    prefer(colours);
    browser.resize(width, 1000);
    // The charts follow the new width in the next frame.
    browser.script(
        "return new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))");
    for (Object fault :
        (List<?>) browser.script(Files.readString(IT.resolve("src/test/js/console-audit.js"))))
      faults.add("%s at %d px: %s".formatted(page, width, fault));
    browser.screenshot(page.replace(' ', '-') + "-" + width);
  }

  private void prefer(String colours) {
    browser
        .driver()
        .executeCdpCommand(
            "Emulation.setEmulatedMedia",
            Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", colours))));
  }
}
