package io.letomq.jdbc;

import static io.letomq.testkit.sql.TestNode.get;
import static io.letomq.testkit.sql.TestNode.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.testkit.PrivatePostgres;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.sql.TestNode;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.Properties;
import org.junit.jupiter.api.Test;

/** Follows docs/sql.md, and reads a slot through pgoutput as Debezium does. */
class DebeziumRecipeTest {
  private static final String READ_SLOT =
      """
      select coalesce(string_agg(encode(data, 'escape'), ' '), '')
      from pg_logical_slot_get_binary_changes('debezium', null, null, 'proto_version', '1', 'publication_names', '%s')""";

  @Test
  void theRecipeKeepsMessagesOutOfARunningSlotAndMissesNoOrder() throws Exception {
    String page = Files.readString(Path.of("../docs/sql.md"));
    String recipe = page.substring(page.indexOf("## Beside Debezium"));
    Properties connector = new Properties();
    connector.load(new StringReader(block(recipe, "properties")));
    String readSlot = READ_SLOT.formatted(connector.getProperty("publication.name"));

    try (PrivatePostgres server = new PrivatePostgres()) {
      server.set("wal_level", "logical");
      server.stop();
      server.start();
      TestDatabase database = server.newDatabase();
      rows(database, "create table orders (name text primary key)");
      try (Connection debezium = server.superuser(database.name())) {
        rows(debezium, "create publication dbz_publication for all tables");
        rows(
            debezium,
            "select pg_create_logical_replication_slot('debezium', '%s')"
                .formatted(connector.getProperty("plugin.name")));
        try (TestNode node = TestNode.alone(TestNode.settings(database))) {
          get(node.send(1));
          assertThat(rows(debezium, readSlot).get(0)).contains("store_entries");

          rows(database, "insert into orders values ('before')");
          rows(debezium, block(recipe, "sql"));
          rows(database, "insert into orders values ('after')");
          assertThat(rows(debezium, readSlot).get(0)).contains("before", "after");

          get(node.send(2));
          rows(database, "select leto.send('orders', 'hello')");
          assertThat(rows(debezium, readSlot)).containsExactly("");

          for (int beat = 0; beat < 2; beat++) {
            rows(debezium, connector.getProperty("heartbeat.action.query"));
            assertThat(rows(debezium, readSlot).get(0)).contains("debezium_heartbeat");
          }
        }
      }
    }
  }

  private static String block(String text, String language) {
    return text.split("```" + language + "\n", 2)[1].split("```", 2)[0];
  }
}
