package io.letomq.jdbc.internal.mariadb;

import io.letomq.core.settings.Settings;
import io.letomq.jdbc.spi.Dialect;
import io.letomq.jdbc.spi.DialectProvider;
import java.nio.file.Path;
import java.util.List;

/** Brings MariaDB and MySQL. Either URL reaches either server. */
public final class MariaDbProvider implements DialectProvider {
  @Override
  public List<String> urlPrefixes() {
    return List.of("jdbc:mariadb:", "jdbc:mysql:");
  }

  @Override
  public Dialect create(String url, Settings settings, Path instance, boolean mayCreate) {
    return new MariaDbDialect(MariaDbUrl.parse(url), settings, instance);
  }
}
