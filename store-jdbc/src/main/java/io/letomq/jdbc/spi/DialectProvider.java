package io.letomq.jdbc.spi;

import io.letomq.core.settings.Settings;
import java.nio.file.Path;
import java.util.List;

/**
 * Brings a kind of database. It is found with {@link java.util.ServiceLoader} at every start, so it
 * should not load its driver until it is asked for a dialect.
 */
public interface DialectProvider {
  /** How its URLs start, such as {@code jdbc:sqlite:}. */
  List<String> urlPrefixes();

  /** Whether the database runs inside the broker's process. */
  default boolean isEmbedded() {
    return false;
  }

  /**
   * Does not connect yet.
   *
   * @param settings {@link JdbcSettings}
   * @param instance where relative paths start
   * @param mayCreate whether an embedded database that does not exist is made
   * @throws io.letomq.core.store.StoreException if the URL or a setting is wrong
   */
  Dialect create(String url, Settings settings, Path instance, boolean mayCreate);
}
