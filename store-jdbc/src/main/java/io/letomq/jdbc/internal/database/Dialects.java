package io.letomq.jdbc.internal.database;

import static java.util.stream.Collectors.joining;

import io.letomq.core.settings.Settings;
import io.letomq.core.store.StoreException;
import io.letomq.jdbc.spi.Dialect;
import io.letomq.jdbc.spi.DialectProvider;
import io.letomq.jdbc.spi.JdbcSettings;
import java.nio.file.Path;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.stream.Stream;

/** The dialects on the class path, chosen by their URL. */
public final class Dialects {
  private Dialects() {}

  public static Optional<DialectProvider> providerOf(String url) {
    return providers()
        .filter(provider -> provider.urlPrefixes().stream().anyMatch(url::startsWith))
        .findFirst();
  }

  public static Dialect of(Settings settings, Path instance, boolean mayCreate) {
    String given = settings.get(JdbcSettings.URL).strip();
    String url = given.isEmpty() ? JdbcSettings.DEFAULT_URL : given;
    return providerOf(url)
        .orElseThrow(Dialects::unknownUrl)
        .create(url, settings, instance, mayCreate);
  }

  private static Stream<DialectProvider> providers() {
    return ServiceLoader.load(DialectProvider.class, DialectProvider.class.getClassLoader())
        .stream()
        .map(ServiceLoader.Provider::get);
  }

  private static StoreException unknownUrl() {
    return new StoreException(
        StoreException.Problem.MISCONFIGURED,
        "store.url must start with %s, or be left out for embedded H2. Another database needs the jar of its dialect in lib/."
            .formatted(
                providers()
                    .flatMap(provider -> provider.urlPrefixes().stream())
                    .collect(joining(" or "))));
  }
}
