package io.letomq.jdbc.internal.database;

import io.letomq.core.settings.Settings;
import io.letomq.core.store.StoreException;
import io.letomq.jdbc.internal.h2.H2Dialect;
import io.letomq.jdbc.internal.postgres.PostgresDialect;
import io.letomq.jdbc.spi.Dialect;
import io.letomq.jdbc.spi.JdbcSettings;
import java.nio.file.Path;

/** The databases that the store knows, chosen by store.url. A new dialect is added here. */
final class Dialects {
  private Dialects() {}

  static Dialect of(Settings settings, Path instance, boolean mayCreate) {
    String url = settings.get(JdbcSettings.URL).strip();
    if (url.startsWith(PostgresDialect.URL_PREFIX))
      return new PostgresDialect(url, settings, instance);
    if (url.isEmpty() || url.startsWith(H2Dialect.URL_PREFIX))
      return new H2Dialect(url, settings, instance, mayCreate);
    throw new StoreException(
        StoreException.Kind.MISCONFIGURED,
        "store.url must start with jdbc:postgresql:// or jdbc:h2:file:, or be left out for embedded H2.");
  }
}
