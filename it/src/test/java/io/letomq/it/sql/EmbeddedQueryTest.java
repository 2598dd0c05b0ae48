package io.letomq.it.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Store;
import io.letomq.migrations.schema.Scripts;
import io.letomq.testkit.Commands;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class EmbeddedQueryTest {
  @Test
  void embeddedH2CanBeQueriedWhetherOrNotItsBrokerRuns() throws Exception {
    try (BrokerProcess broker = BrokerProcess.on(Store.H2).start()) {
      try (var connection = broker.connect(Client.AMQP)) {
        var session = connection.createSession();
        session
            .createProducer(session.createQueue("orders"))
            .send(session.createTextMessage("boots\u001b[2J"));
      }
      String query = "select queue, body_text from leto.messages";

      assertThat(broker.leto("db", "query", query).stdout())
          .isEqualTo("queue   body_text\n------  ---------\norders  boots [2J\n");
      assertThat(broker.leto("db", "status", "--json").stdout())
          .contains("\"version\":" + Scripts.H2.latest());
      Commands.Result edit = broker.leto("db", "query", "delete from store_entries");
      assertThat(edit.exit()).isEqualTo(1);
      assertThat(edit.stderr()).contains("Give one SELECT");
      String greedy = "select length(repeat(cast(rand() as varchar), 100000000))";
      assertThat(broker.leto("db", "query", greedy).exit()).isNotZero();
      try (var connection = broker.connect(Client.AMQP)) {
        var session = connection.createSession();
        var producer = session.createProducer(session.createQueue("orders"));
        var asked =
            CompletableFuture.supplyAsync(() -> broker.leto("db", "query", query + " limit 1"));
        while (!asked.isDone()) producer.send(session.createTextMessage("meanwhile"));
        assertThat(asked.join().stdout()).contains("boots");
      }

      broker.kill();
      assertThat(broker.leto("db", "query", "--json", query + " limit 1").stdout())
          .isEqualTo("[{\"queue\":\"orders\",\"body_text\":\"boots\\u001B[2J\"}]\n");
    }
  }
}
