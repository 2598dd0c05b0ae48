package io.letomq.jdbc;

import static io.letomq.testkit.sql.TestNode.get;
import static io.letomq.testkit.sql.TestNode.rows;
import static io.letomq.testkit.sql.TestNode.until;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.engine.BrokerEngine;
import io.letomq.core.memory.MemoryState;
import io.letomq.core.memory.MemoryStore;
import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.MessageFormats;
import io.letomq.core.node.SwitchableStore;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.Change;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreContext;
import io.letomq.core.store.StoreContext.Purpose;
import io.letomq.core.store.StoreListener;
import io.letomq.core.store.StoreSnapshot;
import io.letomq.core.store.StoredRecord;
import io.letomq.jdbc.spi.JdbcSettings;
import io.letomq.migrations.copy.CopyException;
import io.letomq.migrations.copy.LiveMove;
import io.letomq.migrations.copy.MigrationMarks;
import io.letomq.migrations.copy.MoveClock;
import io.letomq.migrations.copy.MoveLimits;
import io.letomq.migrations.copy.Progress;
import io.letomq.testkit.Relay;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestMariaDb;
import io.letomq.testkit.TestPostgres;
import io.letomq.testkit.engine.ManualLoop;
import io.letomq.testkit.sql.TestNode;
import io.letomq.testkit.store.RandomHistory;
import io.letomq.testkit.store.Samples;
import io.letomq.testkit.store.StoreContents;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The live move on real databases. MoveSimulationTest has the engine and the crashes. */
class LiveMoveTest {
  private static final TestDatabase DATABASE = TestPostgres.newDatabase();
  private static final StoreListener DEAF = new StoreListener() {};

  /** A busy machine may take long for a commit. */
  private static final MoveLimits PATIENT =
      new MoveLimits(20_000, 1 << 28, 1 << 30, 20_000, 60_000);

  private static final MoveLimits IMPATIENT = new MoveLimits(20_000, 1 << 28, 1 << 30, 400, 1_000);

  @TempDir Path folder;
  private final String first = newSchema(), second = newSchema();
  private final AtomicBoolean stopped = new AtomicBoolean();
  private SwitchableStore store;
  private long enqueued;

  @AfterEach
  void close() {
    stopped.set(true);
    store.close();
  }

  @Test
  void everyKindOfChangeSurvivesMovesThroughEachDatabaseAndBackIntoARetiredOne() throws Exception {
    serve(postgres(DATABASE, first));
    MemoryStore expected = new MemoryStore(new MemoryState(), DEAF);
    RandomHistory history = new RandomHistory(7);
    Runnable commit =
        () -> {
          List<Change> changes = withoutOutbox(history.nextCommit());
          expected.commit(changes);
          get(store.commit(new ArrayList<>(changes)));
        };
    for (int i = 0; i < 100; i++) commit.run();
    CompletableFuture<Void> traffic = repeat(commit);

    LiveMove.Target mariaDb = jdbc(TestNode.settings(TestMariaDb.newDatabase()));
    move(mariaDb, PATIENT).run();
    move(jdbc(Settings.NONE), PATIENT).run();
    move(mariaDb, PATIENT).run();

    move(postgres(DATABASE, second), PATIENT).run();
    move(postgres(DATABASE, first), PATIENT).run();

    stopped.set(true);
    get(traffic);
    get(
        store.commit(
            List.of(new Change.DeleteRecord(StoredRecord.STORE_SPACE, StoredRecord.MOVES_KEY))));
    try (StoreSnapshot found = get(store.snapshot());
        StoreSnapshot reference = get(expected.snapshot())) {
      StoreContents.of(found).assertEqualTo(StoreContents.of(reference));
      assertThat(found.stagedBodies()).isEqualTo(reference.stagedBodies());
    }
  }

  @Test
  void whatApplicationsSendDuringAMoveArrivesOnceOrIsRefused() throws Exception {
    serve(postgres(DATABASE, first));
    List<String> sent = new ArrayList<>();
    try (Connection application = DATABASE.connect()) {
      application.setAutoCommit(false);
      CompletableFuture<Void> traffic =
          repeat(
              () -> {
                try {
                  try {
                    String id = send(application, first);
                    LockSupport.parkNanos(5_000_000);
                    application.commit();
                    sent.add(id);
                  } catch (SQLException refusal) {
                    assertThat(refusal.getSQLState()).isIn("40001", "55000");
                    application.rollback();
                  }
                } catch (SQLException broken) {
                  throw new AssertionError(broken);
                }
              });
      move(postgres(DATABASE, second), PATIENT).run();
      stopped.set(true);
      get(traffic);
      assertThatThrownBy(() -> send(application, first))
          .hasMessageContainingAll("retired", "the new store");
      application.rollback();
      sent.add(send(application, second));
      application.commit();
    }
    assertThat(outbox()).hasSizeGreaterThan(1).isEqualTo(sent);
  }

  @Test
  void aTransactionThatStaysOpenIsNamedAndCostsOtherSendersNothing() throws Exception {
    serve(postgres(DATABASE, first));
    try (Connection forgotten = DATABASE.connect();
        Connection other = DATABASE.connect()) {
      forgotten.setAutoCommit(false);
      send(forgotten, first);
      String process = rows(forgotten, "select pg_backend_pid()").get(0);
      var attempt =
          CompletableFuture.runAsync(
              move(
                      postgres(DATABASE, second),
                      new MoveLimits(20_000, 1 << 28, 1 << 30, 20_000, 1_500))
                  ::run);
      int sends = 1;
      for (; !attempt.isDone(); sends++) {
        send(other, first);
        Thread.sleep(20);
      }
      assertThatThrownBy(attempt::join)
          .hasMessageContainingAll("process id " + process, "stays on its old store");
      forgotten.commit();

      move(postgres(DATABASE, second), PATIENT).run();
      assertThat(outbox()).hasSize(sends);
    }
  }

  @Test
  void aTargetThatGoesAwayOrIsTooSlowLeavesTheBrokerOnItsOldStore() throws Exception {
    serve(postgres(DATABASE, first));
    CompletableFuture<Void> traffic = enqueueing();
    try (Relay relay = new Relay(TestNode.port(DATABASE))) {
      LiveMove.Target target = postgres(DATABASE.via(relay.port()), second);
      assertThatThrownBy(move(target, PATIENT, at("Verifying", relay::cut))::run)
          .isInstanceOf(CopyException.class)
          .hasMessageContaining("stays on its old store");
      assertThatThrownBy(
              move(target, IMPATIENT, at("Copying", () -> relay.delay(Duration.ofMillis(100))))
                  ::run)
          .hasMessageContainingAll("cannot keep up", "stays on its old store");
    }
    stopped.set(true);
    get(traffic);
    assertThat(rows(DATABASE, "select count(*) from %s.messages".formatted(first)))
        .containsExactly(String.valueOf(enqueued));
    try (Connection application = DATABASE.connect()) {
      send(application, first);
      assertThatThrownBy(() -> send(application, second)).hasMessageContaining("not finished");
    }
  }

  @Test
  void anOutageOfEitherDatabaseInItsLastCommitIsWaitedOut() throws Exception {
    try (Relay toSource = new Relay(TestNode.port(DATABASE));
        Relay toTarget = new Relay(TestNode.port(DATABASE))) {
      serve(silentOnceAt(StoredRecord.SUCCESSOR_KEY, toSource, first));
      CompletableFuture<Void> traffic = enqueueing();

      move(
              silentOnceAt(StoredRecord.FENCED_KEY, toTarget, second),
              new MoveLimits(20_000, 1 << 28, 1 << 30, 2_000, 60_000))
          .run();

      stopped.set(true);
      get(traffic);
      assertThat(rows(DATABASE, "select count(*) from %s.messages".formatted(second)))
          .containsExactly(String.valueOf(enqueued));
      try (Connection application = DATABASE.connect()) {
        send(application, second);
        assertThatThrownBy(() -> send(application, first)).hasMessageContaining("retired");
      }
      store.close();
    }
  }

  /**
   * Nothing reaches the serving store for longer than a hold, from the first change of that mark.
   */
  private LiveMove.Target silentOnceAt(String mark, Relay relay, String schema) {
    AtomicBoolean wasSilent = new AtomicBoolean();
    return (purpose, listener) -> {
      StorageManager opened = postgres(DATABASE.via(relay.port()), schema).open(purpose, listener);
      InvocationHandler silencer =
          (proxy, method, arguments) -> {
            if (purpose == Purpose.SERVE
                && method.getName().equals("commit")
                && arguments[0].toString().contains("key=" + mark)
                && !wasSilent.getAndSet(true)) {
              relay.silence();
              CompletableFuture.delayedExecutor(2_500, MILLISECONDS).execute(relay::heal);
            }
            return method.invoke(opened, arguments);
          };
      return (StorageManager)
          Proxy.newProxyInstance(
              getClass().getClassLoader(), new Class<?>[] {StorageManager.class}, silencer);
    };
  }

  @Test
  void theStoreInUseAndOneWithMessagesAreRefusedAsTargets() throws Exception {
    LiveMove.Target h2 = jdbc(Settings.NONE);
    serve(h2);
    Runnable check =
        () -> LiveMove.requireFreeTarget(postgres(DATABASE, second), new MigrationMarks(store));
    check.run();
    assertThat(rows(DATABASE, "select 1 from pg_namespace where nspname = '%s'".formatted(second)))
        .isEmpty();
    postgres(DATABASE, second).open(Purpose.WRITE, DEAF).close();
    try (Connection application = DATABASE.connect()) {
      send(application, second);
    }
    assertThatThrownBy(check::run).hasMessageContaining("not empty");
    assertThatThrownBy(move(postgres(DATABASE, second), PATIENT)::run)
        .hasMessageContaining("not empty");
    assertThatThrownBy(move(h2, PATIENT)::run).hasMessageContaining("in use");
    get(store.commit(List.of(new Change.RaiseMark(1))));
  }

  @Test
  void theNextBrokerLiftsTheFenceOfAMoveThatWasKilled() throws Exception {
    serve(postgres(DATABASE, first));
    get(
        store.commit(
            List.of(
                new Change.PutRecord(
                    Samples.record(StoredRecord.STORE_SPACE, StoredRecord.FENCED_KEY, "1")))));
    store.close();
    try (Connection application = DATABASE.connect()) {
      assertThatThrownBy(() -> send(application, first))
          .hasMessageContaining("switching")
          .hasFieldOrPropertyWithValue("SQLState", "40001");

      store =
          new SwitchableStore(
              listener -> postgres(DATABASE, first).open(Purpose.SERVE, listener), DEAF);
      ManualLoop loop = new ManualLoop();
      var engine =
          BrokerEngine.start(
              BrokerConfig.DEFAULT,
              store,
              (login, host) -> new CompletableFuture<>(),
              loop,
              new Random(1));
      until(
          () -> {
            loop.runUntilIdle();
            return engine.isDone();
          });
      assertThat(send(application, first)).startsWith("ID:");
    }
  }

  private void serve(LiveMove.Target source) throws InterruptedException {
    store = new SwitchableStore(listener -> source.open(Purpose.SERVE, listener), DEAF);
    store.recover();
  }

  private LiveMove move(LiveMove.Target target, MoveLimits limits) {
    return move(target, limits, Progress.UNWATCHED);
  }

  private LiveMove move(LiveMove.Target target, MoveLimits limits, Progress progress) {
    return new LiveMove(store, target, "the new store", folder, progress, limits, MoveClock.SYSTEM);
  }

  private static Progress at(String stage, Runnable action) {
    return (name, entryCount) -> {
      if (name.equals(stage)) action.run();
      return entries -> {};
    };
  }

  private CompletableFuture<Void> enqueueing() {
    get(
        store.commit(
            List.of(
                new Change.RaiseMark(1_000_000),
                Samples.address(Samples.ADDRESS),
                Samples.queue(1, "q"))));
    return repeat(
        () -> {
          long id = ++enqueued + 1;
          get(store.commit(List.of(Samples.enqueue(Samples.message(id), Samples.slot(1, id)))));
        });
  }

  private CompletableFuture<Void> repeat(Runnable action) {
    return CompletableFuture.runAsync(
        () -> {
          while (!stopped.get()) {
            action.run();
            LockSupport.parkNanos(10_000_000);
          }
        },
        task -> new Thread(task).start());
  }

  private LiveMove.Target postgres(TestDatabase database, String schema) {
    return jdbc(TestNode.settings(database).with(JdbcSettings.SCHEMA, schema));
  }

  private LiveMove.Target jdbc(Settings settings) {
    return (purpose, listener) ->
        new JdbcStoreProvider()
            .open(
                new StoreContext(
                    purpose,
                    settings,
                    Settings.NONE,
                    Settings.NONE,
                    folder,
                    "",
                    MessageFormats.installed(),
                    listener));
  }

  private List<String> outbox() {
    List<String> ids = new ArrayList<>();
    for (String after = "0"; ; ) {
      List<StoredRecord> page = get(store.readRecords(StoredRecord.OUTBOX_SPACE, after, 100));
      if (page.isEmpty()) return ids;
      for (StoredRecord row : page)
        ids.add(
            new BinaryReader(row.value())
                .message(MessageFormats.installed())
                .envelope()
                .messageId());
      after = page.get(page.size() - 1).key();
    }
  }

  /** No engine adds to the outbox. */
  private static List<Change> withoutOutbox(List<Change> changes) {
    return changes.stream()
        .filter(
            change ->
                !(change instanceof Change.PutRecord put
                    && put.record().space().equals(StoredRecord.OUTBOX_SPACE)))
        .toList();
  }

  private static String send(Connection connection, String schema) throws SQLException {
    return rows(connection, "select %s.send('orders', 'an order')".formatted(schema)).get(0);
  }

  private static String newSchema() {
    return "s" + UUID.randomUUID().toString().substring(0, 8);
  }
}
