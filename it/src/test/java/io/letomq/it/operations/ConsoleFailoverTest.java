package io.letomq.it.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Browser;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import io.letomq.testkit.Ports;
import io.letomq.testkit.Relay;
import io.letomq.testkit.TestDatabase;
import java.net.URI;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.openqa.selenium.Keys;

/** The consoles of a pair, through an outage of its database and a failover. */
class ConsoleFailoverTest {
  private static final String OUTAGE = "The database is unreachable, and no node is live";

  @RegisterExtension final Browser browser = new Browser();

  @Test
  void bothTellTheTruthToASharedUser() throws Exception {
    TestDatabase database = Store.newSharedDatabase();
    int databasePort = URI.create(database.url().substring("jdbc:".length())).getPort();
    try (Relay relay = new Relay(databasePort);
        BrokerProcess first = BrokerProcess.on(database.via(relay.port())).sharedStore().start();
        BrokerProcess second =
            BrokerProcess.on(database.via(relay.port())).sharedStore().create()) {
      ApiClient api = new ApiClient(first);
      for (String user : List.of("shared", "leaving"))
        api.call("PUT", "/users/" + user, "{`password`: `right`, `roles`: [`admin`]}");
      api.fill("orders", 3);
      second.launch().awaitOutput("Standing by");

      aStandbyChecksSharedUsers(first, second);
      aStandbyLinksToTheLiveNode(first, second);

      relay.redirect(Ports.free());
      bothReportTheOutage(first, second);
      relay.redirect(databasePort);

      Wait.until("a live node", () -> first.listening() || second.listening());
      if (first.listening()) anOpenPageFollowsAFailover(first, second);
      else anOpenPageFollowsAFailover(second, first);
    }
  }

  private void aStandbyChecksSharedUsers(BrokerProcess live, BrokerProcess standby)
      throws Exception {
    browser.logIn(standby, "leaving", "wrong");
    browser.awaitText("password is wrong");
    browser.logIn(standby, "leaving", "right");
    browser.awaitText("Standby");
    new ApiClient(live).call("DELETE", "/users/leaving", "");
    browser.awaitText("The session has ended");
  }

  /** Leaves a session on each node, and the live node's overview open. */
  private void aStandbyLinksToTheLiveNode(BrokerProcess live, BrokerProcess standby)
      throws Exception {
    browser.logIn(standby, "shared", "right");
    browser.awaitText("which serves them at 127.0.0.1:" + live.port());
    browser.screenshot("standby");
    browser.press("//a[.='Open the console of the live node']");
    browser.type("//input[@name='user']", "shared", Keys.TAB, "right", Keys.ENTER);
    browser.awaitText("Healthy");
    browser.find("//h1[.='node-" + live.port() + "']");
    browser.awaitText("standby: 127.0.0.1:" + standby.port());
  }

  private void bothReportTheOutage(BrokerProcess formerlyLive, BrokerProcess standby)
      throws Exception {
    browser.awaitText(OUTAGE);
    assertThat(browser.text()).doesNotContain("Healthy", "Open the console");
    visit(standby, "");
    browser.awaitText(OUTAGE);
    assertThat(browser.text()).doesNotContain("Open the console");
    for (BrokerProcess node : List.of(formerlyLive, standby)) {
      assertThat(new ApiClient(node, "shared", "right").get("/node").path("warnings").toString())
          .contains(OUTAGE);
      assertThat(new ApiClient(node, "added-since", "right").attempt("GET", "/node", "").body())
          .contains("cannot check shared users", OUTAGE)
          .doesNotContain("wrong");
    }
  }

  private void anOpenPageFollowsAFailover(BrokerProcess live, BrokerProcess standby) {
    visit(standby, "queues/orders");
    browser.awaitText("This node is not live");
    browser.find("//a[@href='http://127.0.0.1:%d/#/queues/orders']".formatted(live.httpPort()));
    assertThat(browser.text()).doesNotContain("Loading…", "Delete queue");
    live.kill();
    browser.awaitText("m2");
    browser.press("//button[.='Delete queue']");
    browser.awaitText("It has 3 messages");
    browser.press("//dialog//button[.='Delete']");
    browser.find("//button[.='New queue']");
  }

  private void visit(BrokerProcess node, String page) {
    browser.driver().get("about:blank");
    browser.driver().get("http://127.0.0.1:" + node.httpPort() + "/#/" + page);
  }
}
