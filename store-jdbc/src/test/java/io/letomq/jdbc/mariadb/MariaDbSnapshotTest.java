package io.letomq.jdbc.mariadb;

import static io.letomq.testkit.sql.TestNode.get;
import static io.letomq.testkit.sql.TestNode.rows;
import static io.letomq.testkit.sql.TestNode.settings;
import static io.letomq.testkit.sql.TestNode.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.store.Change;
import io.letomq.core.store.StoreSnapshot;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestMariaDb;
import io.letomq.testkit.sql.TestNode;
import io.letomq.testkit.store.Samples;
import java.sql.Connection;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

/** A snapshot is a guest in the database too. */
class MariaDbSnapshotTest {
  private final TestDatabase database = TestMariaDb.newDatabase();

  /** The broker sees no other account's sessions, only its own commit that queues behind them. */
  @Test
  void itGivesWayToAnAdministratorsDdlThatHoldsUpAnAcknowledgement() throws Exception {
    try (TestNode node = TestNode.alone(settings(database)).live();
        Connection dba = TestMariaDb.server().superuser(database.name());
        Connection peeker = TestMariaDb.server().superuser(database.name())) {
      node.commit(Samples.queue(1, "orders"));
      get(node.send(1));
      try (StoreSnapshot snapshot = get(node.store().snapshot())) {
        FutureTask<List<String>> ddl =
            new FutureTask<>(() -> rows(dba, "alter table store_entries comment 'mine'"));
        new Thread(ddl).start();
        String waiting =
            "select 1 from information_schema.processlist where db = database() and state = 'Waiting for table metadata lock'";
        until(() -> !rows(peeker, waiting).isEmpty());

        node.commit(new Change.Remove(Samples.slot(1, 1)));

        ddl.get();
        assertThatThrownBy(() -> get(snapshot.census())).hasMessageContaining("gave way");
      }
      assertThat(node.positions()).isEmpty();
    }
  }
}
