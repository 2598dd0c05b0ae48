package example.sqlite;

import io.letomq.core.settings.Settings;
import io.letomq.jdbc.spi.Dialect;
import io.letomq.jdbc.spi.DialectProvider;
import java.nio.file.Path;
import java.util.List;

/** Leto finds this through META-INF/services. */
public final class SqliteProvider implements DialectProvider {
  static final String PREFIX = "jdbc:sqlite:";

  @Override
  public List<String> urlPrefixes() {
    return List.of(PREFIX);
  }

  @Override
  public boolean isEmbedded() {
    return true;
  }

  @Override
  public Dialect create(String url, Settings settings, Path instance, boolean mayCreate) {
    return new SqliteDialect(
        instance.resolve(url.substring(PREFIX.length())), settings, instance, mayCreate);
  }
}
