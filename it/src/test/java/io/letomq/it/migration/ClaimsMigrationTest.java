package io.letomq.it.migration;

import static io.letomq.it.migration.DataCommands.migrateTo;
import static io.letomq.it.migration.DataCommands.succeeded;
import static io.letomq.it.sql.Sql.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import io.letomq.it.stomp.RawStomp;
import io.letomq.testkit.TestDatabase;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What was acknowledged in SQL while the broker was down, and the receipts of the rest. */
class ClaimsMigrationTest {
  private static final String SETTINGS = "address-settings: [{match: '#', sql-receipts: true}]";
  private static final String RECEIPTS = "select receipt from leto.messages order by body_text";

  @Test
  void claimsAndReceiptsHoldAfterAMigrationAndInAnArchive(@TempDir Path folder) throws Exception {
    try (BrokerProcess source = BrokerProcess.on(Store.POSTGRES).yaml(SETTINGS).start();
        BrokerProcess target = BrokerProcess.on(Store.POSTGRES).yaml(SETTINGS).start();
        BrokerProcess journal = BrokerProcess.on(Store.JOURNAL).yaml(SETTINGS).create()) {
      TestDatabase from = source.database();
      TestDatabase to = target.database();
      // Its past makes the migration change every id.
      target.stop();
      rows(
          from,
          """
          select leto.send('jobs', '1', expires_in => '1 day'), leto.send('jobs', '2', delay => '1 day'),
            leto.send('jobs', '3'), leto.send('jobs', '4'), leto.send('hasty', '5')""");
      Wait.until("routing", () -> rows(from, RECEIPTS).size() == 5);
      List<String> receipts = rows(from, RECEIPTS);
      try (RawStomp consumer = RawStomp.connect(source.port()).subscribe("/queue/hasty")) {
        consumer.message();
        Wait.until("the settlement", () -> rows(from, RECEIPTS).size() == 4);
      }
      String batch = "select receipt from leto.messages where queue = 'batch'";
      rows(from, "select leto.send_all('batch', array_fill(text 'x', array[1500]))");
      Wait.until("routing", () -> rows(from, batch).size() == 1500);
      source.stop();
      assertThat(rows(from, "select leto.acknowledge_all(array(%s))".formatted(batch)))
          .hasSize(1500);

      assertThat(acknowledge(from, receipts.subList(0, 2))).containsExactly("t", "t");

      Path archive = folder.resolve("archive");
      succeeded(source.leto("data", "export", archive));
      succeeded(source.leto(migrateTo(target)));

      assertThatThrownBy(() -> acknowledge(from, receipts.subList(2, 3)))
          .hasMessageContaining("cannot acknowledge: this store is retired");
      String positions = "select position from leto.messages";
      assertThat(rows(to, positions)).doesNotContainAnyElementsOf(rows(from, positions));
      assertThat(rows(to, RECEIPTS)).isEqualTo(receipts.subList(2, 4));
      assertThat(acknowledge(to, receipts.subList(0, 3))).containsExactly("f", "f", "t");
      assertThat(acknowledge(to, receipts.subList(4, 5))).containsExactly("t");
      assertThat(deliveredReceipts(target.start(), 1)).isEqualTo(receipts.subList(3, 4));
      Wait.until("the drain", () -> rows(to, "table leto.store_entries").isEmpty());

      succeeded(journal.leto("data", "import", archive));
      assertThat(deliveredReceipts(journal.start(), 2)).isEqualTo(receipts.subList(2, 4));
      journal.stop();
      assertThat(succeeded(journal.leto("data", "check"))).contains("messages: 0,");
    }
  }

  private static List<String> acknowledge(TestDatabase database, List<String> receipts)
      throws SQLException {
    return rows(
        database,
        "select leto.acknowledge(r) from unnest('{%s}'::text[]) r"
            .formatted(String.join(",", receipts)));
  }

  private static List<String> deliveredReceipts(BrokerProcess broker, int count) throws Exception {
    try (RawStomp consumer = RawStomp.connect(broker.port()).subscribe("/queue/jobs")) {
      String[] receipts = new String[count];
      for (int i = 0; i < count; i++) receipts[i] = consumer.message().header("_LETO_RECEIPT");
      consumer.disconnect();
      return List.of(receipts);
    }
  }
}
