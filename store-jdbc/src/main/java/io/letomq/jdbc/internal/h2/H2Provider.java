package io.letomq.jdbc.internal.h2;

import io.letomq.core.settings.Settings;
import io.letomq.jdbc.spi.Dialect;
import io.letomq.jdbc.spi.DialectProvider;
import java.nio.file.Path;
import java.util.List;

/** Brings H2. */
public final class H2Provider implements DialectProvider {
  @Override
  public List<String> urlPrefixes() {
    return List.of(H2Dialect.URL_PREFIX);
  }

  @Override
  public boolean isEmbedded() {
    return true;
  }

  @Override
  public Dialect create(String url, Settings settings, Path instance, boolean mayCreate) {
    return new H2Dialect(url, settings, instance, mayCreate);
  }
}
