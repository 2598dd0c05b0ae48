package io.letomq.cli.internal.oidc;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.nimbusds.jose.jwk.JWKSelector;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.util.DefaultResourceRetriever;
import com.nimbusds.jose.util.JSONObjectUtils;
import com.nimbusds.jose.util.ResourceRetriever;
import io.letomq.cli.internal.identity.IdentityProvider;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.URI;
import java.text.ParseException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What the issuer publishes: its discovery document and its keys. No thread waits for it, so while
 * it is slow or down, tokens with a known key are still checked.
 */
final class Issuer implements AutoCloseable {
  static final int TIMEOUT_MS = 3_000;
  private static final int MAX_DOCUMENT_BYTES = 1 << 20;

  /** So long may a key that was withdrawn still count. */
  private static final long MAX_AGE_NANOS = Duration.ofMinutes(1).toNanos();

  /** Anyone can name an unknown key, and must not flood the issuer by it. */
  private static final long FETCH_GAP_NANOS = Duration.ofSeconds(1).toNanos();

  record Published(Map<String, Object> discovery, JWKSet keys) {}

  private final String url;
  private final ResourceRetriever http;
  private final ScheduledExecutorService fetcher =
      Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("leto-oidc-keys", true));

  // Guarded by this.
  private @Nullable Published known;
  private @Nullable CompletableFuture<Published> fetching;
  private long triedNanos = System.nanoTime() - MAX_AGE_NANOS;

  Issuer(IdentityProvider oidc) {
    url = oidc.get(OidcSettings.ISSUER);
    http =
        new DefaultResourceRetriever(
            TIMEOUT_MS, TIMEOUT_MS, MAX_DOCUMENT_BYTES, true, oidc.tlsSockets());
  }

  /** A URL that the discovery document gives. */
  static URI endpoint(Map<String, Object> discovery, String name) throws IOException {
    try {
      return OidcSettings.secureUrl(String.valueOf(discovery.get(name)));
    } catch (IllegalArgumentException unusable) {
      throw new IOException("its discovery document has no https URL as " + name, unusable);
    }
  }

  CompletableFuture<Published> published() {
    return published(any -> true);
  }

  /** Asks again if no known key fits, since the issuer may have a new one. */
  CompletableFuture<JWKSet> keysFor(JWKSelector wanted) {
    return published(last -> !wanted.select(last.keys()).isEmpty()).thenApply(Published::keys);
  }

  @Override
  public void close() {
    fetcher.shutdownNow();
  }

  private synchronized CompletableFuture<Published> published(Predicate<Published> suffices) {
    Published usable = known != null && suffices.test(known) ? known : null;
    long ageNanos = System.nanoTime() - triedNanos;
    if (usable != null && ageNanos < MAX_AGE_NANOS) return completedFuture(usable);
    if (fetching == null || fetching.isDone())
      fetching =
          CompletableFuture.supplyAsync(
                  this::fetch,
                  task -> fetcher.schedule(task, FETCH_GAP_NANOS - ageNanos, NANOSECONDS))
              .orTimeout(2L * TIMEOUT_MS, TimeUnit.MILLISECONDS)
              .whenComplete((fetched, failure) -> remember(fetched));
    return usable == null ? fetching : fetching.exceptionally(failure -> usable);
  }

  private synchronized void remember(@Nullable Published fetched) {
    triedNanos = System.nanoTime();
    if (fetched != null) known = fetched;
  }

  private Published fetch() {
    try {
      Map<String, Object> discovery =
          read(URI.create(url.replaceFirst("/$", "") + "/.well-known/openid-configuration"));
      if (!url.equals(discovery.get("issuer")))
        throw new IOException("its discovery document names the issuer " + discovery.get("issuer"));
      return new Published(discovery, JWKSet.parse(read(endpoint(discovery, "jwks_uri"))));
    } catch (IOException | ParseException failure) {
      throw new CompletionException(failure);
    }
  }

  private Map<String, Object> read(URI document) throws IOException, ParseException {
    return JSONObjectUtils.parse(http.retrieveResource(document.toURL()).getContent());
  }
}
