package io.letomq.cli.internal.data;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.sql.Connection.TRANSACTION_READ_COMMITTED;
import static java.sql.Connection.TRANSACTION_REPEATABLE_READ;
import static java.sql.Connection.TRANSACTION_SERIALIZABLE;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.cli.internal.config.Configuration;
import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.MessageFormats;
import io.letomq.core.store.Change;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreContext.Purpose;
import io.letomq.migrations.copy.Copier;
import io.letomq.migrations.copy.MigrationMarks;
import io.letomq.migrations.copy.Progress;
import io.letomq.migrations.copy.StoreScan;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestPostgres;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an application sends through SQL around a migration is carried over or refused. */
class SendDuringMoveTest {
  private static final TestDatabase DATABASE = TestPostgres.newDatabase();

  @TempDir Path folder;
  private final String schema = "s" + UUID.randomUUID().toString().substring(0, 8);
  private Configuration postgres;
  private Configuration journal;

  @BeforeEach
  void makeStores() {
    journal = configuration(Map.of("directory", "journal", "journal-file-size", "256KiB"));
    postgres =
        configuration(
            Map.of(
                "type", "jdbc",
                "url", DATABASE.url(),
                "user", DATABASE.user(),
                "password", DATABASE.password(),
                "schema", schema));
    Stores.open(postgres, Purpose.WRITE).close();
  }

  @Test
  void aSendDuringTheCopyIsCarriedOverAndALaterOneIsRefusedUntilTheStoreIsReinstated()
      throws SQLException {
    List<String> sent = new ArrayList<>(List.of(send()));
    migrate(
        postgres,
        journal,
        (stage, entryCount) -> {
          sent.add(send());
          return entries -> {};
        });
    assertThat(outbox(journal)).hasSize(3).isEqualTo(sent);
    assertThatThrownBy(this::send).hasMessageContainingAll("retired", "the new store");

    try (StorageManager store = Stores.open(postgres, Purpose.UPDATE)) {
      store.recover();
      store.commit(MigrationMarks.inService()).join();
    }
    sent.add(send());
    assertThat(outbox(postgres)).isEqualTo(sent);
  }

  @ParameterizedTest
  @ValueSource(
      ints = {TRANSACTION_READ_COMMITTED, TRANSACTION_REPEATABLE_READ, TRANSACTION_SERIALIZABLE})
  void aTransactionThatBeganBeforeTheMoveCannotSendAfterIt(int isolation) throws SQLException {
    try (Connection old = DATABASE.connect()) {
      old.setAutoCommit(false);
      old.setTransactionIsolation(isolation);
      one(old, "select 1");
      migrate(postgres, journal, Progress.UNWATCHED);
      assertThatThrownBy(() -> send(old))
          .hasFieldOrPropertyWithValue(
              "SQLState", isolation == TRANSACTION_READ_COMMITTED ? "55000" : "40001");
    }
  }

  @Test
  void aTransactionThatHasSentIsWaitedForWhileOthersAreRefused() throws Exception {
    try (Connection slow = DATABASE.connect();
        Connection watcher = DATABASE.connect()) {
      slow.setAutoCommit(false);
      String id = send(slow);
      var move = CompletableFuture.runAsync(() -> migrate(postgres, journal, Progress.UNWATCHED));
      String gate = "select count(*) from %s.store_send_gate".formatted(schema);
      while (!move.isDone() && one(watcher, gate).equals("1")) Thread.sleep(20);
      assertThatThrownBy(this::send).hasMessageContaining("retired");
      assertThatThrownBy(() -> move.get(1, SECONDS)).isInstanceOf(TimeoutException.class);
      slow.commit();
      move.join();
      assertThat(outbox(journal)).containsExactly(id);
    }
  }

  @Test
  void aStoreThatIsBeingFilledRefusesSendsUntilItIsWhole() {
    List<String> sent = new ArrayList<>(List.of(send()));
    migrate(postgres, journal, Progress.UNWATCHED);
    migrate(
        journal,
        postgres,
        (stage, entryCount) -> {
          assertThatThrownBy(this::send).hasMessageContaining("not finished");
          return entries -> {};
        });
    sent.add(send());
    assertThat(outbox(postgres)).isEqualTo(sent);
  }

  private static void migrate(Configuration from, Configuration to, Progress progress) {
    try (StorageManager source = Stores.open(from, Purpose.UPDATE)) {
      new Copier(progress).migrate(source, () -> Stores.open(to, Purpose.WRITE), "the new store");
    }
  }

  private String send() {
    try (Connection connection = DATABASE.connect()) {
      return send(connection);
    } catch (SQLException refusal) {
      throw new IllegalStateException(refusal);
    }
  }

  /** Returns the message's id. */
  private String send(Connection connection) throws SQLException {
    return one(connection, "select %s.send('orders', 'an order')".formatted(schema));
  }

  private static String one(Connection connection, String query) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(query)) {
      row.next();
      return row.getString(1);
    }
  }

  private static List<String> outbox(Configuration configuration) {
    try (StorageManager store = Stores.open(configuration, Purpose.READ)) {
      List<String> ids = new ArrayList<>();
      new StoreScan(store)
          .streamTo(
              change -> {
                if (change instanceof Change.PutRecord row)
                  ids.add(
                      new BinaryReader(row.record().value())
                          .message(MessageFormats.installed())
                          .envelope()
                          .messageId());
              });
      return ids;
    }
  }

  private Configuration configuration(Map<String, String> keys) {
    return Configuration.read("test", Stores.yaml(keys).getBytes(UTF_8), folder, Map.of());
  }
}
