package io.letomq.it.migration;

import static io.letomq.it.migration.DataCommands.failed;
import static io.letomq.it.migration.DataCommands.migrateTo;
import static io.letomq.it.migration.DataCommands.succeeded;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.Backlog;
import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Ledger;
import io.letomq.it.harness.Load;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import io.letomq.it.operations.ApiClient;
import io.letomq.testkit.PrivatePostgres;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestPostgres;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Moves a packaged broker while it runs. */
class LiveMigrationTest {
  @TempDir Path folder;

  @Test
  void journalToPostgresToAnotherAndToAJournalUnderTrafficLosesAndDoublesNothing()
      throws Exception {
    Ledger ledger = new Ledger();
    try (PrivatePostgres otherServer = new PrivatePostgres();
        BrokerProcess broker = BrokerProcess.on(Store.JOURNAL).start()) {
      try (Load amqp = new Load(ledger, Client.AMQP, Wait.PATIENCE, broker).withProducers();
          Load core =
              new Load(ledger, Client.CORE, Wait.PATIENCE, broker).withProducers().withConsumer()) {
        Object[][] moves = {
          migrateTo(TestPostgres.newDatabase()),
          migrateTo(otherServer.newDatabase()),
          {"data", "migrate", "--to", folder.resolve("journal")}
        };
        for (Object[] move : moves) {
          amqp.awaitTraffic();
          core.awaitTraffic();
          assertThat(succeeded(broker.leto(move))).contains("The broker now runs on");
        }
        amqp.awaitTraffic();
        core.awaitTraffic();
        assertThat(amqp.errors()).isEmpty();
        assertThat(core.errors()).isEmpty();
      }
      Backlog.drainAndJudge(ledger, broker.killAndRestart());
      assertThat(Files.readString(broker.configFile()))
          .contains("type: journal")
          .doesNotContain("jdbc", "password");
    }
  }

  @Test
  void aRefusalOrCtrlCLeavesTheBrokerAndItsFileAsTheyWere() throws Exception {
    TestDatabase target = TestPostgres.newDatabase();
    try (BrokerProcess broker = BrokerProcess.on(Store.POSTGRES).start()) {
      String config = Files.readString(broker.configFile());
      TestDatabase wrong = new TestDatabase(target.url(), target.name(), "nobody", "wrong-secret");
      assertThat(failed(broker.leto(migrateTo(wrong, "--dry-run")))).contains("nobody");
      assertThat(ApiMove.start(broker, wrong).problem()).contains("nobody", "old store");
      assertThat(ApiMove.start(broker, broker.database()).problem()).containsIgnoringCase("in use");

      ApiClient api = new ApiClient(broker);
      try (Connection application = ApiMove.openSend(broker.database())) {
        ApiMove move = ApiMove.start(broker, folder.resolve("journal")).awaitSwitching();
        api.call("POST", "/queues", "{`name`: `late`, `settings`: {`consumers`: `sql`}}");
        application.rollback();
        assertThat(move.problem()).contains("leto.receive", "'late'", "old store");
      }
      api.call("DELETE", "/queues/late", "");

      try (Connection application = ApiMove.openSend(broker.database())) {
        Path output = folder.resolve("output");
        Process command =
            broker
                .command(migrateTo(target))
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        Wait.until(
            "the wait for the application", () -> Files.readString(output).contains("Switching"));
        command.destroy();
        assertThat(command.waitFor()).isNotZero();
        assertThat(output).content().contains("cancelled", "old store");
        application.commit();
      }
      Wait.until("the routing", () -> api.get("/queues").toString().contains("orders"));
      assertThat(ApiMove.start(broker, folder.resolve("journal")).problem()).contains("leto.send");

      Files.setPosixFilePermissions(
          broker.configFile(), PosixFilePermissions.fromString("r--r--r--"));
      assertThat(ApiMove.start(broker, target).problem())
          .contains("cannot rewrite", "--keep-config");
      assertThat(broker.configFile().getParent().toFile().list())
          .containsExactlyInAnyOrder("broker.yaml", "users.yaml");

      assertThat(succeeded(broker.leto(migrateTo(target, "--keep-config"))))
          .contains("url: " + target.url())
          .doesNotContain(target.password());
      assertThat(broker.configFile()).hasContent(config);
      assertThat(api.get("/node").path("warnings").toString()).contains("retired store");
      assertThat(succeeded(broker.leto("receive", "orders", "--count", "1"))).contains("open");
      assertThat(broker.output()).doesNotContain("wrong-secret", target.password());
    }
  }
}
