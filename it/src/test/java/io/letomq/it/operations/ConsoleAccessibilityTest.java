package io.letomq.it.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Browser;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Store;
import io.letomq.it.mqtt.RawMqtt;
import io.letomq.testkit.Ports;
import jakarta.jms.Connection;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import jakarta.jms.XAConnectionFactory;
import jakarta.jms.XASession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.apache.activemq.artemis.core.transaction.impl.XidImpl;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;

/**
 * Walks the navigation, so a new page is covered by itself. Each must pass axe-core and keep all of
 * its cells and controls in view, at 1280 px in light colours and on a phone in dark ones. It
 * leaves a picture of each that fails in it/target/screenshots.
 */
class ConsoleAccessibilityTest {
  private static final Path IT = BrokerProcess.CHECKOUT.resolve("it");
  private static final String LONG_NAME = "a" + "verylongname".repeat(25);
  private static final int HEIGHT = 800;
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
                        .formatted(LONG_NAME, Ports.free()))
                .start();
        Connection connection =
            Client.AMQP
                .factory(broker.port(), "")
                .createConnection(BrokerProcess.USER, BrokerProcess.PASSWORD)) {
      populate(broker, connection);
      browser.logIn(broker);
      browser.script(Files.readString(IT.resolve("node_modules/axe-core/axe.min.js")));
      List<String> titles = browser.all("//nav/a").stream().map(WebElement::getText).toList();
      assertThat(titles).contains("Overview", "Queues");
      for (String title : titles) {
        browser.press("//nav/a[.='%s']".formatted(title));
        browser.find("//nav/a[.='%s' and @aria-current]".formatted(title));
        audit(title);
        for (WebElement creates : browser.all("//main//button[starts-with(., 'New ')]"))
          auditDialog(creates.getText());
        auditFirstItem(title);
      }
      for (String page : List.of("search?text=1", "history/" + LONG_NAME, "queues/DLQ")) {
        browser.go(page);
        browser.press("//summary");
        browser.find("//pre");
        audit("Message in " + page.split("\\W", 2)[0]);
      }
      auditDialog("Send");
      auditDialog("Edit and resend…");
      auditDialog("Purge");
      browser.go("addresses/" + LONG_NAME);
      browser.awaitText("n > 1");
      audit("Route");
      browser.go("queues/missing");
      browser.awaitText("There is no queue 'missing'");
      audit("Missing");
      browser.press("//button[.='Log out']");
      browser.find("//h1[.='Log in']");
      audit("Login");
    }
    assertThat(faults).isEmpty();
  }

  /** Gives every list a row, with a name that is hard to fit. */
  private static void populate(BrokerProcess broker, Connection connection) throws Exception {
    ApiClient api = new ApiClient(broker);
    api.fill(LONG_NAME, 2);
    api.poison(LONG_NAME);
    api.fill(LONG_NAME, 2);
    api.fill("orders", 60);
    connection.setClientID(LONG_NAME);
    Session session = connection.createSession();
    session.createConsumer(session.createQueue(LONG_NAME), "n = 0 AND JMSType IS NULL AND 1 = 1");
    connection.start();
    try (RawMqtt client = RawMqtt.login(broker.port(), LONG_NAME).lasting(3600).connect()) {
      client.subscribe(LONG_NAME + "/+", 1);
      client.publish("rooms/" + LONG_NAME, "on", 1, RawMqtt.RETAIN);
    }
    XAConnectionFactory factory = (XAConnectionFactory) Client.CORE.factory(broker.port(), "");
    try (XAConnection xa = factory.createXAConnection(BrokerProcess.USER, BrokerProcess.PASSWORD)) {
      XASession branch = xa.createXASession();
      Xid xid = new XidImpl(new byte[64], 7, new byte[64]);
      branch.getXAResource().start(xid, XAResource.TMNOFLAGS);
      branch.createProducer(branch.createQueue("orders")).send(branch.createMessage());
      branch.getXAResource().end(xid, XAResource.TMSUCCESS);
      branch.getXAResource().prepare(xid);
    }
  }

  private void auditDialog(String button) throws IOException {
    browser.press("//main//button[.='%s']".formatted(button));
    browser.find("//dialog");
    audit(button, 375, "light");
    browser.driver().switchTo().activeElement().sendKeys(Keys.ESCAPE);
    browser.awaitGone("//dialog");
    browser.resize(1280, HEIGHT);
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
    browser.resize(width, HEIGHT);
    // The charts follow the new width in the next frame.
    browser.script(
        "return new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))");
    List<?> found =
        (List<?>) browser.script(Files.readString(IT.resolve("src/test/js/console-audit.js")));
    for (Object fault : found) faults.add("%s at %d px: %s".formatted(page, width, fault));
    if (!found.isEmpty()) browser.screenshot(page.replaceAll("\\W+", "-") + "-" + width);
  }

  private void prefer(String colours) {
    browser
        .driver()
        .executeCdpCommand(
            "Emulation.setEmulatedMedia",
            Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", colours))));
  }
}
