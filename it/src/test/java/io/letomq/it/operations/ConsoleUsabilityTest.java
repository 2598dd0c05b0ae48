package io.letomq.it.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import jakarta.jms.Connection;
import jakarta.jms.Session;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.interactions.Actions;
import tools.jackson.databind.json.JsonMapper;

/** Finding things in the console, keeping one's place, odd names, and the keyboard. */
class ConsoleUsabilityTest extends ConsoleFixture {
  private static final String SEARCH = "//input[@type='search']";
  private static final String FILTER = "//input[@aria-label='Filter']";
  private static final int MAX_TABS = 100;

  @Override
  BrokerProcess start() throws Exception {
    return BrokerProcess.on(Store.chosen()).start();
  }

  @BeforeEach
  void logIn() {
    browser.logIn(broker);
  }

  @Test
  void aQueueIsFoundAndPurgedByKeyboardAlone() throws Exception {
    api.fill("typed", 3);
    tabTo("Queues", Keys.ENTER);
    browser.find("//h1[.='Queues']");

    tabTo("Search by name or address", "typed");
    browser.find("//tbody[count(tr) = 1]//a[.='typed']");
    tabTo("typed", Keys.ENTER);
    browser.awaitText("m2");
    tabTo("Purge", Keys.SPACE);
    browser.awaitText("Purge 3 messages in typed?");
    keys(Keys.ESCAPE);
    browser.awaitGone("//dialog");
    assertThat(focused()).isEqualTo("Purge");
    assertThat(api.depth("typed")).isEqualTo(3);

    keys(Keys.ENTER);
    browser.find("//dialog");
    tabTo("Purge", Keys.ENTER);
    browser.awaitText("Purged 3 messages");
    assertThat(api.depth("typed")).isZero();
  }

  @Test
  void backClosesAQuestionWithItsPage() throws Exception {
    create("left");
    browser.go("queues/left");
    browser.press("//button[.='Delete queue']");
    browser.find("//dialog");
    browser.driver().navigate().back();
    browser.awaitGone("//dialog");
    assertThat(api.depth("left")).isZero();
  }

  @Test
  void aListKeepsItsSearchOrderPageAndFocusThroughBack() throws Exception {
    for (int n = 100; n < 220; n++) create("Café." + n);
    browser.go("queues");
    browser.type(SEARCH, "CAFE.");
    browser.awaitText("1–50 of 120");
    browser.press("//th/button[.='Name']");
    browser.find("//tbody/tr[1]//a[.='Café.219']");
    browser.press("//button[.='Next page']");
    browser.awaitText("51–100 of 120");
    browser.press("//a[.='Café.125']");
    browser.find("//h1[.='Café.125']");

    browser.driver().navigate().back();
    Wait.until("the focus to return", () -> focused().equals("Café.125"));
    assertThat(browser.script("return scrollY > 0")).isEqualTo(true);
    assertThat(browser.find(SEARCH).getDomProperty("value")).isEqualTo("CAFE.");
    browser.press("//button[.='Next page']");
    browser.awaitText("101–120 of 120");
    assertThat(focused()).isEqualTo("Next page");
    browser.press("//button[.='Previous page']");
    browser.find("//tbody/tr[1]//a[.='Café.169']");
    browser.press("//th/button[.='In/s']");
    browser.awaitText("1–50 of 120");
  }

  @Test
  void messagesKeepTheirPageThroughADeletionAndAReload() throws Exception {
    api.fill("paged", 130);
    browser.go("queues/paged");
    browser.type(FILTER, "n >= 10", Keys.ENTER);
    browser.awaitText("m59");
    browser.press("//button[.='Next page']");
    browser.awaitText("m109");
    api.call("POST", "/queues/paged/purge", "{`filter`: `n = 60`}");
    browser.awaitText("m110");
    browser.driver().navigate().refresh();
    browser.awaitText("m110");
    assertThat(browser.text()).contains("Page 2", "m61").doesNotContain("m59", "m60");
    browser.press("//button[.='Previous page']");
    browser.awaitText("m59");
    assertThat(browser.text()).contains("Page 1").doesNotContain("m9");
  }

  @Test
  void aConsumerIsFoundByItsQueueOrItsClientId() throws Exception {
    try (Connection billing = consume("Łódź-billing", "invoices");
        Connection shipping = consume("shipping", "größen")) {
      for (Map.Entry<String, Connection> search :
          Map.of("lodz", billing, "grossen", shipping).entrySet()) {
        browser.go("connections");
        browser.find("//section[h2='Consumers']//tbody[count(tr) = 2]");
        browser.type(SEARCH, search.getKey());
        browser.find(
            "//section[h2='Consumers']//tbody[count(tr) = 1]//td[.='%s']"
                .formatted(search.getValue().getClientID()));
      }
    }
  }

  @Test
  void aFilterThatLooksMistakenGetsAHintEverywhere() throws Exception {
    api.fill("hinted", 1);
    browser.go("queues/hinted");
    browser.type(FILTER, "region = \"EU\"", Keys.ENTER);
    browser.awaitText("For the text, write 'EU'.");
    browser.find(FILTER).clear();
    browser.type(FILTER, "order-id = 'A-1'");
    browser.press("//form/button[.='Delete…']");
    browser.awaitText("For the property of that name, write \"order-id\".");

    assertThat(api.attempt("POST", "/queues/hinted/count", "{`filter`: `a-b LIKE 'x'`}").body())
        .contains("invalid selector", "a-b is read as a subtraction");
    assertThat(broker.leto("queue", "browse", "hinted", "--filter", "region = \"EU\"").output())
        .contains("write 'EU'");
  }

  @Test
  void namesThatDifferOnlyInBlanksAreToldApart() throws Exception {
    for (String name : List.of("twin", " twin", "twin ", "twin  ", "twin\u00a0")) create(name);
    browser.go("queues?queues.search=twin");
    browser.find("//tbody[count(tr) = 5]");
    assertThat(browser.all("//tbody//a"))
        .map(WebElement::getText)
        .containsExactlyInAnyOrder("twin", "␣twin", "twin␣", "twin␣␣", "twin\\u00a0");
    delete("twin␣");
    assertThat(api.get("/queues?search=twin").findValuesAsString("name"))
        .containsExactlyInAnyOrder("twin", " twin", "twin  ", "twin\u00a0");
  }

  @Test
  void anyQueueIsOpenedAndDeleted() throws Exception {
    List<String> names =
        List.of(".", "..", "=.", "50%", "%2e", "a/../b?c#d+e\\f", "odd::one", "é".repeat(300));
    for (String name : names) create("odd::odd::" + name);
    create("odd::one");
    for (String name : names) {
      browser.go("queues?queues.search=odd");
      delete(name);
    }
    assertThat(api.get("/queues?address=odd").findValuesAsString("name")).containsExactly("one");

    create("75%");
    browser.go("queues/75%");
    browser.find("//button[.='Purge']");
  }

  @Test
  void theApiSearchesSortsAndPagesEveryList() throws Exception {
    for (int depth : List.of(2, 10, 1)) api.fill("listed." + depth, depth);
    HttpResponse<String> page =
        api.attempt("GET", "/addresses?search=LISTED&sort=-depth&offset=1&limit=1", "");
    assertThat(page.headers().firstValue("x-total-count")).hasValue("3");
    assertThat(JsonMapper.shared().readTree(page.body()).findValuesAsString("name"))
        .containsExactly("listed.2");
    assertThat(api.get("/queues?name=listed.1&name=listed.2&depth=2").findValuesAsString("name"))
        .containsExactly("listed.2");
    assertThat(api.attempt("GET", "/queues?sort=size", "").body()).contains("Choose from [name,");
    assertThat(api.attempt("GET", "/queues?offset=-1", "").statusCode()).isEqualTo(400);
  }

  private void delete(String shown) {
    browser.press("//tbody//a[.='" + shown + "']");
    browser.find("//h1[.='" + shown + "']");
    browser.awaitText("No waiting message.");
    browser.press("//button[.='Delete queue']");
    browser.find("//dialog//h2[contains(., '" + shown + "')]");
    browser.press("//dialog//button[.='Delete']");
    browser.find("//h1[.='Queues']");
  }

  /** Presses Tab until the focus is on what has this name, and then the keys. */
  private void tabTo(String name, CharSequence then) {
    for (int tabs = 0; tabs < MAX_TABS && !focused().equals(name); tabs++) keys(Keys.TAB);
    assertThat(focused()).isEqualTo(name);
    keys(then);
  }

  private void keys(CharSequence keys) {
    new Actions(browser.driver()).sendKeys(keys).perform();
  }

  private String focused() {
    return (String)
        browser.script(
            "return document.activeElement.ariaLabel ?? document.activeElement.textContent");
  }

  private void create(String name) throws Exception {
    api.call("POST", "/queues", JsonMapper.shared().writeValueAsString(Map.of("name", name)));
  }

  private Connection consume(String clientId, String queue) throws Exception {
    Connection connection =
        Client.AMQP
            .factory(broker.port(), "")
            .createConnection(BrokerProcess.USER, BrokerProcess.PASSWORD);
    connection.setClientID(clientId);
    Session session = connection.createSession();
    session.createConsumer(session.createQueue(queue));
    return connection;
  }
}
