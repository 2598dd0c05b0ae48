package io.letomq.it.ha;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.Backlog;
import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Ledger;
import io.letomq.it.harness.Load;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import io.letomq.testkit.DatabaseServer;
import io.letomq.testkit.PrivateMariaDb;
import io.letomq.testkit.PrivatePostgres;
import org.junit.jupiter.api.Test;

class DatabaseOutageTest {
  @Test
  void aBrokerWaitsForItsDatabaseAndOutlivesItsCrash() throws Exception {
    Ledger ledger = new Ledger();
    try (DatabaseServer server =
            Store.chosen() == Store.MARIADB ? new PrivateMariaDb() : new PrivatePostgres();
        BrokerProcess broker = BrokerProcess.on(server.newDatabase()).create()) {
      server.stop();
      broker.launch().awaitOutput("Waiting for jdbc:");
      server.start();
      try (Load load =
          new Load(ledger, Client.AMQP, Wait.PATIENCE, broker.awaitLive())
              .withProducers()
              .withConsumer()) {
        load.awaitTraffic();
        server.crash();
        Wait.until("readiness to turn off", () -> broker.get("/health/ready").statusCode() == 503);
        assertThat(broker.get("/health/live").statusCode()).isEqualTo(200);
        server.start();
        load.awaitTraffic();
        assertThat(broker.get("/health/ready").statusCode()).isEqualTo(200);
      }
      // Its memory could hide what the store has lost or doubled.
      Backlog.drainAndJudge(ledger, broker.killAndRestart());
    }
  }
}
