package io.letomq.jdbc.internal.postgres;

import io.letomq.core.settings.Settings;
import io.letomq.jdbc.spi.Dialect;
import io.letomq.jdbc.spi.DialectProvider;
import java.nio.file.Path;
import java.util.List;

/** Brings PostgreSQL. */
public final class PostgresProvider implements DialectProvider {
  @Override
  public List<String> urlPrefixes() {
    return List.of("jdbc:postgresql:");
  }

  @Override
  public Dialect create(String url, Settings settings, Path instance, boolean mayCreate) {
    return new PostgresDialect(url, settings, instance);
  }
}
