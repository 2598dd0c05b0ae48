package io.letomq.testkit.sql;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.awaitility.Awaitility.await;

import io.letomq.core.message.MessageFormat;
import io.letomq.core.message.MessageFormats;
import io.letomq.core.settings.BrokerSettings;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.Change;
import io.letomq.core.store.Entry;
import io.letomq.core.store.Page;
import io.letomq.core.store.Recovered;
import io.letomq.core.store.Slot;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreContext;
import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoreListener;
import io.letomq.core.store.StoreProvider;
import io.letomq.core.store.StoredRecord;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.store.Samples;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;

/** A store as one node sees it, with what its listener has heard. */
public final class TestNode implements StoreListener, AutoCloseable {
  public static final Duration PATIENCE = Duration.ofSeconds(60);

  /** So long that no test could pass by waiting it out. */
  public static final String ENDLESS_LEASE = "1h";

  public final CompletableFuture<String> standingBy = new CompletableFuture<>();
  public final CompletableFuture<Void> handOver = new CompletableFuture<>();
  public final CompletableFuture<StoreException> lost = new CompletableFuture<>();
  public final AtomicInteger outboxChanges = new AtomicInteger();
  public final CompletableFuture<StorageManager> opened = new CompletableFuture<>();
  public volatile boolean reachable = true;
  public volatile boolean readable = true;
  public volatile boolean full;
  public volatile List<String> standbys = List.of();
  public volatile List<StoredRecord> users = List.of();
  public volatile String liveAddresses = "";
  public volatile Recovered recovered;
  private final Thread opener;

  public TestNode(
      String name,
      Settings store,
      Map<String, String> ha,
      Path instance,
      Map<String, String> broker,
      MessageFormat... formats) {
    Settings top = Settings.of(broker).with(BrokerSettings.NAME, name);
    StoreContext context =
        new StoreContext(
            StoreContext.Purpose.SERVE,
            store,
            Settings.of(ha),
            top,
            instance,
            name + ":61616",
            new MessageFormats(List.of(formats)),
            this);
    opener =
        new Thread(
            () -> {
              try {
                StorageManager manager = provider().open(context);
                recovered = manager.recover();
                opened.complete(manager);
              } catch (InterruptedException | RuntimeException failure) {
                opened.completeExceptionally(failure);
              }
            });
    opener.start();
  }

  /** Found by its type, since the store's own tests depend on this module. */
  private static StoreProvider provider() {
    return ServiceLoader.load(StoreProvider.class).stream()
        .map(ServiceLoader.Provider::get)
        .filter(provider -> provider.type().equals("jdbc"))
        .findFirst()
        .orElseThrow();
  }

  public static TestNode alone(Settings store) {
    return new TestNode("alone", store, Map.of("lease", "2s"), Path.of("."), Map.of());
  }

  public static TestNode sharing(String name, TestDatabase database, String lease) {
    return withHa(name, database, Map.of("policy", "shared-store", "lease", lease));
  }

  public static TestNode withHa(String name, TestDatabase database, Map<String, String> ha) {
    return new TestNode(name, settings(database), ha, Path.of("."), Map.of());
  }

  public static Settings settings(TestDatabase database) {
    return Settings.of(
        Map.of("url", database.url(), "user", database.user(), "password", database.password()));
  }

  public static int port(TestDatabase database) {
    return java.net.URI.create(database.url().substring("jdbc:".length())).getPort();
  }

  public static <T> T get(CompletableFuture<T> future) {
    try {
      return future.get(PATIENCE.toSeconds(), SECONDS);
    } catch (ExecutionException failure) {
      throw failure.getCause() instanceof RuntimeException cause
          ? cause
          : new IllegalStateException(failure);
    } catch (InterruptedException | TimeoutException failure) {
      throw new IllegalStateException(failure);
    }
  }

  public static void until(Callable<Boolean> condition) {
    await()
        .atMost(PATIENCE)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(20))
        .until(condition);
  }

  /** Each row's cells, joined by bars. */
  public static List<String> rows(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      List<String> rows = new ArrayList<>();
      if (!statement.execute(sql)) return rows;
      for (ResultSet result = statement.getResultSet(); result.next(); ) {
        StringJoiner cells = new StringJoiner("|");
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++)
          cells.add(result.getString(i));
        rows.add(cells.toString());
      }
      return rows;
    }
  }

  public static List<String> rows(TestDatabase database, String sql) throws SQLException {
    try (Connection connection = database.connect()) {
      return rows(connection, sql);
    }
  }

  public StorageManager store() {
    return get(opened);
  }

  public TestNode live() {
    store();
    return this;
  }

  public void commit(Change... changes) {
    commit(List.of(changes));
  }

  public void commit(List<Change> changes) {
    get(store().commit(changes));
  }

  /** Enqueues message n at position n of queue 1. */
  public CompletableFuture<Void> send(long number) {
    return store()
        .commit(List.of(Samples.enqueue(Samples.message(number), Samples.slot(1, number))));
  }

  public List<Long> positions() {
    List<Long> positions = new ArrayList<>();
    for (Slot after = Samples.slot(1, 0); ; ) {
      List<Entry> page = get(store().read(Page.after(after, 5000, Long.MAX_VALUE)));
      if (page.isEmpty()) return positions;
      page.forEach(entry -> positions.add(entry.slot().position()));
      after = page.get(page.size() - 1).slot();
    }
  }

  @Override
  public void usersRead(List<StoredRecord> read) {
    users = read;
  }

  @Override
  public void liveAddress(String hostAndPort, String consoleUrl) {
    liveAddresses = hostAndPort + ", " + consoleUrl;
  }

  @Override
  public void standingBy(String liveNode) {
    standingBy.complete(liveNode);
  }

  @Override
  public void reachable(boolean isReachable) {
    reachable = isReachable;
  }

  @Override
  public void readable(boolean isReadable) {
    readable = isReadable;
  }

  @Override
  public void full(boolean isFull) {
    full = isFull;
  }

  @Override
  public void standbysChanged(List<String> addresses) {
    standbys = addresses;
  }

  @Override
  public void handOverRequested() {
    handOver.complete(null);
  }

  @Override
  public void outboxChanged() {
    outboxChanges.incrementAndGet();
  }

  @Override
  public void lost(StoreException cause) {
    lost.complete(cause);
  }

  @Override
  public void close() throws InterruptedException {
    opener.interrupt();
    opener.join();
    if (!opened.isCompletedExceptionally()) opened.join().close();
  }
}
