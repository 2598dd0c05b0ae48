package io.letomq.jdbc;

import static io.letomq.testkit.sql.TestNode.get;
import static io.letomq.testkit.sql.TestNode.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.Message;
import io.letomq.core.message.MessageFormats;
import io.letomq.core.store.StoredRecord;
import io.letomq.jdbc.internal.postgres.PostgresSchema;
import io.letomq.migrations.schema.Scripts;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestPostgres;
import io.letomq.testkit.sql.TestNode;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.postgresql.ds.PGSimpleDataSource;

/** What was sent, granted and built on the first release's send() outlasts the upgrade. */
class SendUpgradeTest {
  private static final int FIRST_RELEASE = 3;

  @Test
  void sendWorksBetweenAnyTwoScripts() throws Exception {
    TestDatabase owner = TestPostgres.newDatabase();
    for (int version = FIRST_RELEASE; version <= Scripts.POSTGRESQL.latest(); version++) {
      SchemaTest.migrate(owner, new PostgresSchema("leto"), version);
      assertThat(rows(owner, "select leto.send('orders', 'x')").get(0)).startsWith("ID:");
    }
  }

  @Test
  void rowsGrantsAndDependentObjectsKeepWorking() throws Exception {
    TestDatabase owner = TestPostgres.newDatabase();
    TestDatabase sender = TestPostgres.newDatabase().at(owner.url());
    TestDatabase reader = TestPostgres.newDatabase().at(owner.url());
    PGSimpleDataSource source = new PGSimpleDataSource();
    source.setUrl(owner.url() + "?user=" + owner.user() + "&password=" + owner.password());
    new PostgresSchema("leto").migrate(source, FIRST_RELEASE);
    rows(
        owner,
        """
        grant usage on schema leto to %1$s, %2$s;
        grant execute on all functions in schema leto to %1$s;
        grant select on leto.messages to %2$s;
        create view report as select queue from leto.messages;
        create function place() returns text language sql return leto.send('orders', 'bound')"""
            .formatted(sender.user(), reader.user()));

    List<String> ids = new ArrayList<>();
    String call = "select leto.send('orders', 'x', '{\"n\": 5.0, \"JMSXGroupID\": \"g\"}')";
    try (Connection lasting = sender.connect()) {
      ids.addAll(rows(lasting, call));
      try (TestNode node = TestNode.alone(TestNode.settings(owner)).live()) {
        ids.addAll(rows(lasting, call));
        ids.addAll(rows(sender, "select leto.send('orders', '{}'::jsonb)"));
        ids.addAll(rows(sender, "select leto.send('orders', '\\x00'::bytea)"));
        ids.addAll(rows(owner, "select place()"));

        List<Message> messages =
            get(node.store().readRecords(StoredRecord.OUTBOX_SPACE, "", 10)).stream()
                .map(row -> new BinaryReader(row.value()).message(new MessageFormats(List.of())))
                .toList();
        assertThat(messages).map(message -> message.envelope().messageId()).isEqualTo(ids);
        assertThat(messages.get(0).header().groupId()).isEqualTo("g");
        assertThat(messages.get(0).envelope().properties()).isEqualTo(Map.of("n", 5L));
      }
    }
    assertThat(rows(reader, "select message_id from leto.outbox")).hasSameElementsAs(ids);
    assertThat(rows(reader, "select id from leto.messages")).isEmpty();
    assertThatThrownBy(() -> rows(reader, "select leto.send('orders', '{}'::jsonb)"))
        .hasMessageContaining("permission denied");
  }
}
