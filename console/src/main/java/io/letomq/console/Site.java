package io.letomq.console;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.letomq.core.management.Management;
import io.letomq.core.management.Operator;
import io.letomq.core.node.Node;
import io.letomq.core.security.LoginSource;
import io.letomq.core.settings.SecuritySettings;
import io.letomq.core.settings.Settings;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The metrics, Jolokia, the API and the console. Each is set up by its first request, so a broker
 * that nobody watches spends neither time nor memory on them.
 */
public final class Site implements Routes.Handler, AutoCloseable {
  /**
   * What the site is told of its broker.
   *
   * @param http {@link HttpSettings}
   * @param warnings what operators should know about the configuration file
   */
  public record Context(
      Node node,
      LoginSource logins,
      @Nullable SingleSignOn signOn,
      UserDirectory users,
      StoreTransfers transfers,
      Settings http,
      boolean secure,
      Supplier<List<String>> warnings) {
    /** Refuses unless this node is live. */
    Management broker(Operator operator) {
      return node.engine().orElseThrow(() -> HttpError.notLive(node)).management(operator);
    }
  }

  /** Where Artemis and ActiveMQ have it. */
  private static final List<List<String>> JOLOKIA =
      List.of(List.of("console", "jolokia"), List.of("api", "jolokia"));

  private final Context context;
  private final CrossSiteCheck crossSite;
  private final HttpLogins logins;
  private @Nullable Metrics metrics;
  private @Nullable Jolokia jolokia;
  private @Nullable Routes guarded;

  public Site(Context context) {
    this.context = context;
    crossSite = new CrossSiteCheck(context.http());
    logins = new HttpLogins(context);
  }

  @Override
  public CompletableFuture<Response> handle(Request request) {
    return completedFuture(request)
        .thenCompose(this::route)
        .exceptionallyAsync(HttpError::response, request.executor());
  }

  private CompletableFuture<Response> route(Request request) {
    List<String> path = request.segments();
    if (path.equals(List.of("metrics")) && !request.changes()) return scrape(request);
    if (path.size() < 2 || !JOLOKIA.contains(path.subList(0, 2)))
      return guarded().answer(crossSite.check(request));
    // An autoscaler calls a service by any name. A foreign page could too, but has no password.
    return jolokia()
        .handle(request.headers().contains("authorization") ? request : crossSite.check(request));
  }

  private CompletableFuture<Response> scrape(Request request) {
    return maySeeNames(request)
        .thenComposeAsync(names -> metrics().scrape(request, names), request.executor());
  }

  /** A login that is wrong or lacks the permission is refused, so that its scraper says so. */
  private CompletableFuture<Boolean> maySeeNames(Request request) {
    if (logins.hasLogin(request))
      return logins.identify(request).thenApply(logins::checkMayLook).thenApply(operator -> true);
    Node node = context.node();
    // Without a login, a foreign page could ask under a name of its own.
    return completedFuture(
        crossSite.knowsHost(request)
            && SecuritySettings.anonymousUser(node.currentConfig().security())
                .filter(node::mayLook)
                .isPresent());
  }

  @Override
  public synchronized void close() {
    if (metrics != null) metrics.close();
  }

  private synchronized Metrics metrics() {
    if (metrics == null) metrics = new Metrics(context);
    return metrics;
  }

  private synchronized Jolokia jolokia() {
    if (jolokia == null) jolokia = new Jolokia(context, logins);
    return jolokia;
  }

  synchronized Routes guarded() {
    if (guarded == null) {
      guarded = new Routes();
      Assets.addTo(guarded);
      SignOnRoutes.addTo(guarded, context, logins);
      new Api(context, guarded, logins).addRoutes();
    }
    return guarded;
  }
}
