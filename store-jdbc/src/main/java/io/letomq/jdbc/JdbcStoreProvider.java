package io.letomq.jdbc;

import io.letomq.core.settings.Catalogue;
import io.letomq.core.settings.Setting;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreContext;
import io.letomq.core.store.StoreProvider;
import io.letomq.jdbc.internal.database.Dialects;
import io.letomq.jdbc.internal.inbox.OutboxReader;
import io.letomq.jdbc.spi.Dialect;
import io.letomq.jdbc.spi.JdbcSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** The store of type jdbc. */
public final class JdbcStoreProvider implements StoreProvider {
  /**
   * The latest commit seen in each store. It outlasts an opening, because a node steps down in a
   * long outage, and that is just when a replica that lagged is promoted.
   */
  private final Map<String, AtomicLong> highestCommits = new ConcurrentHashMap<>();

  /** Whether a dialect takes this URL, and it names a database that several nodes can reach. */
  public static boolean isServerUrl(String url) {
    return Dialects.providerOf(url).filter(provider -> !provider.isEmbedded()).isPresent();
  }

  /** Whether applications can send in SQL to the store with these settings. It does not connect. */
  public static boolean offersSend(Settings store, Path instance) {
    return Dialects.of(store, instance, false).outbox().isPresent();
  }

  /** Whether a serving store with these readings has seen an application send within that time. */
  public static boolean hasSeenSend(Map<String, Long> readings, Duration within) {
    return readings.getOrDefault(OutboxReader.IDLE_SECONDS, Long.MAX_VALUE) < within.toSeconds();
  }

  /**
   * Whether applications can consume in SQL from the store with these settings. It does not
   * connect.
   */
  public static boolean takesSqlConsumers(Settings store, Path instance) {
    Dialect dialect = Dialects.of(store, instance, false);
    return dialect.claims(dialect.schema().latest()).isPresent();
  }

  /** Whether they can also do so with no client, by calling receive. It does not connect. */
  public static boolean offersReceive(Settings store, Path instance) {
    return Dialects.of(store, instance, false).hasReceive();
  }

  @Override
  public String type() {
    return "jdbc";
  }

  @Override
  public List<Setting<?>> settings() {
    return Catalogue.of(JdbcSettings.class);
  }

  @Override
  public StorageManager open(StoreContext context) throws InterruptedException {
    return new StoreOpener(context, highestCommits).open();
  }
}
