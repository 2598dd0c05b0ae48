package io.letomq.it.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import jakarta.jms.Connection;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;

/** The console in Debian's Chromium. It leaves screenshots in it/target/screenshots. */
@TestMethodOrder(
    MethodOrderer.MethodName.class) // The overview is pictured before odd names appear.
class ConsoleTest extends ConsoleFixture {
  private static final String MARKUP = "<img src=x id=injected>";

  @Override
  BrokerProcess start() throws Exception {
    return BrokerProcess.on(Store.JOURNAL)
        .yaml(ApiClient.VIEWERS + "address-settings: [{match: '#', max-delivery-attempts: 1}]")
        .start();
  }

  @BeforeEach
  void logInAsAdministrator() {
    browser.logIn(broker);
    browser.awaitText("Healthy");
  }

  @Test
  void aDeadLetterIsFoundAndRetried() throws Exception {
    api.fill("orders", 240);
    browser.awaitText("orders");
    api.fill("invoices", 85);
    browser.awaitText("invoices");
    api.fill("payments", 7);
    api.poison("payments");
    browser.awaitText("DLQ");
    browser.screenshot("overview");
    browser.press("//nav/a[.='Dead letters']");
    browser.awaitText("delivery failed 1 time");
    browser.screenshot("dead-letters");
    browser.press("//button[.='Retry…']");
    browser.press("//dialog//button[.='Retry']");
    browser.awaitText("There are no dead letters.");
    assertThat(api.depth("payments")).isEqualTo(7);
  }

  @Test
  void queuesAreSearchedSortedAndPurgedOnlyAfterAsking() throws Exception {
    api.fill("shop.few", 2);
    api.fill("shop.many", 60);
    browser.press("//nav/a[.='Queues']");
    browser.awaitText("shop.many");
    browser.screenshot("queues");
    browser.find("//input").sendKeys("SHOP.");
    browser.find("//th/button[.='Depth']").sendKeys(Keys.ENTER);
    browser.find("//tbody[count(tr) = 2]/tr[1]//a[.='shop.many']");
    assertThat(browser.driver().findElements(By.cssSelector("tbody a")))
        .map(WebElement::getText)
        .containsExactly("shop.many", "shop.few");
    browser.find("//tbody//a").sendKeys(Keys.ENTER);
    browser.press("//button[.='Next page']");
    browser.awaitText("m59");
    browser.find("//input").sendKeys("n >= 10");
    browser.press("//form/button[.='Delete…']");
    browser.find("//dialog");
    browser.screenshot("confirmation");
    browser.driver().switchTo().activeElement().sendKeys(Keys.ENTER);
    Wait.until(
        "the dialog to close", () -> browser.driver().findElements(By.tagName("dialog")).isEmpty());
    assertThat(api.depth("shop.many")).isEqualTo(60);
    browser.press("//form/button[.='Delete…']");
    browser.press("//dialog//button[.='Delete']");
    browser.awaitText("Deleted 50 messages");
    browser.find("//input").sendKeys(" AND (", Keys.ENTER);
    browser.find("//main//p[@role='alert']");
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
      browser.press("//nav/a[.='Connections']");
      browser.find("//td[.='" + MARKUP + "']");
      browser.screenshot("connections");
    }
    browser.press("//nav/a[.='Cluster']");
    browser.awaitText("This broker knows no other member.");
    browser.press("//nav/a[.='Queues']");
    browser.press("//a[.='" + MARKUP + "']");
    browser.press("//summary");
    browser.awaitText("\"id\": 9007199254740993");
    browser.find("//dd[.='" + MARKUP + "']");
    browser.screenshot("message");
    browser.press("//button[.='Hex']");
    browser.awaitText("7b 22 69 64");
    assertThat(browser.driver().findElements(By.id("injected"))).isEmpty();
    browser.resize(375, 1400);
    Wait.until(
        "the page to fit a phone",
        () -> (Boolean) browser.script("return document.documentElement.scrollWidth <= 375"));
    browser.screenshot("narrow");
  }

  @Test
  void aViewerIsOfferedNoChangeAndLosesTheSessionWithTheAccount() throws Exception {
    api.call("PUT", "/users/viewer", "{`password`: `looking`, `roles`: [`viewer`]}");
    browser.logIn(broker, "viewer", "wrong");
    browser.awaitText("password is wrong");
    browser.logIn(broker, "viewer", "looking");
    browser.press("//nav/a[.='Queues']");
    browser.awaitText("ExpiryQueue");
    assertThat(browser.driver().findElement(By.xpath("//button[.='New queue']")).isDisplayed())
        .isFalse();
    api.call("DELETE", "/users/viewer", "");
    browser.find("//input[@name='password']");
  }
}
