package io.letomq.jdbc.internal.upkeep;

import static io.letomq.testkit.sql.TestNode.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.store.Change;
import io.letomq.core.store.Slot;
import io.letomq.jdbc.internal.postgres.PostgresDialect;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestPostgres;
import io.letomq.testkit.sql.TestNode;
import io.letomq.testkit.store.Samples;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class VacuumerTest {
  private static final long WAITING = 1;

  private final TestDatabase database = TestPostgres.newDatabase();
  private TestNode node;
  private long last = WAITING;

  @BeforeEach
  void start() throws SQLException {
    node = TestNode.alone(TestNode.settings(database)).live();
    rows(database, "alter table leto.store_entries set (autovacuum_enabled = off)");
    TestNode.get(node.send(WAITING));
  }

  @AfterEach
  void stop() throws InterruptedException {
    node.close();
  }

  @Test
  void newMessagesTakeTheSpaceOfConsumedOnes() throws Exception {
    passMessagesUntilVacuumed();
    long bytesOfOneRound = tableBytes();
    for (int round = 0; round < 4; round++) passMessagesUntilVacuumed();

    assertThat(tableBytes()).isLessThan(4 * bytesOfOneRound);
    assertThat(node.positions()).containsExactly(WAITING);
  }

  @Test
  void itCarriesOnAfterItsConnectionIsEnded() throws Exception {
    passMessagesUntilVacuumed();
    assertThat(
            rows(
                database,
                "select pg_terminate_backend(pid) from pg_stat_activity where datname = current_database() and query like 'vacuum%'"))
        .containsExactly("t");
    long before = vacuums("store_entries");
    TestNode.until(
        () -> {
          passMessages();
          return vacuums("store_entries") > before;
        });

    assertThat(node.lost).isNotDone();
    assertThat(node.positions()).containsExactly(WAITING);
  }

  @Test
  void commitsGoOnWhileSomebodyElseMaintainsTheTable() throws Exception {
    try (Connection dba = database.connect()) {
      dba.setAutoCommit(false);
      rows(dba, "lock leto.store_entries in share update exclusive mode");
      passMessages();
      TestNode.until(() -> vacuums("store_shared_messages") > 0);
      passMessages();
    }
    assertThat(node.positions()).containsExactly(WAITING);
  }

  @Test
  void aRoleThatDoesNotOwnTheTablesDoesNotTry() throws Exception {
    TestDatabase other = TestPostgres.newDatabase();
    rows(database, "grant connect on database %s to %s".formatted(database.name(), other.user()));
    rows(database, "grant usage on schema leto to " + other.user());
    var dialect = new PostgresDialect(database.url(), TestNode.settings(other), Path.of("."));
    try (Connection stranger = dialect.connect();
        Connection owner = database.connect()) {
      assertThat(dialect.vacuuming().orElseThrow().vacuumSql(stranger)).isEmpty();
      assertThat(dialect.vacuuming().orElseThrow().vacuumSql(owner)).isPresent();
    }
  }

  @Test
  void aRoundThatTakesLongIsCancelled() throws Exception {
    rows(database, "alter role current_user set vacuum_cost_delay = 100");
    rows(database, "alter role current_user set vacuum_cost_limit = 1");
    String running =
        "select count(*) from pg_stat_progress_vacuum where datname = current_database() and relid = 'leto.store_entries'::regclass";
    passMessages();
    TestNode.until(() -> number(running) == 1);
    TestNode.until(() -> number(running) == 0);

    assertThat(vacuums("store_entries")).isZero();
    assertThat(node.positions()).containsExactly(WAITING);
  }

  private void passMessagesUntilVacuumed() throws SQLException {
    long before = vacuums("store_entries");
    passMessages();
    TestNode.until(() -> vacuums("store_entries") > before);
  }

  private void passMessages() {
    List<Long> numbers =
        LongStream.rangeClosed(last + 1, last + Vacuumer.WORTHWHILE_REMOVALS).boxed().toList();
    last += numbers.size();
    node.commit(
        numbers.stream().<Change>map(n -> Samples.enqueue(Samples.message(n), slot(n))).toList());
    node.commit(numbers.stream().<Change>map(n -> new Change.Remove(slot(n))).toList());
  }

  /** Half of the messages are neighbours, and so are packed. */
  private static Slot slot(long number) {
    return Samples.slot(1, 2 * number - (number % 100 < 50 ? number % 100 : 0));
  }

  private long vacuums(String table) throws SQLException {
    return number("select pg_stat_get_vacuum_count('leto.%s'::regclass)".formatted(table));
  }

  private long tableBytes() throws SQLException {
    return number(
        "select pg_table_size('leto.store_entries') + pg_table_size('leto.store_shared_messages')");
  }

  private long number(String query) throws SQLException {
    return Long.parseLong(rows(database, query).get(0));
  }
}
