package io.letomq.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.letomq.core.management.Management;
import io.letomq.core.node.Node;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.jvm.JvmGcMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * /metrics: what Micrometer knows of the process and its node, and on a live node the engine's
 * counts.
 */
final class Metrics implements AutoCloseable {
  /** A broker whose loop is stuck still reports its role and its JVM. */
  private static final long ENGINE_WAIT_SECONDS = 5;

  private final Node node;
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final JvmGcMetrics collections = new JvmGcMetrics();

  /** By whether they show names. */
  private final Map<Boolean, CompletableFuture<Response>> underWay = new HashMap<>();

  Metrics(Site.Context context) {
    node = context.node();
    Stream.of(
            collections,
            new JvmMemoryMetrics(),
            new JvmThreadMetrics(),
            new ProcessorMetrics(),
            new UptimeMetrics(),
            new FileDescriptorMetrics())
        .forEach(binder -> binder.bindTo(registry));
    for (Node.Role role : Node.Role.values())
      Gauge.builder("leto.role", () -> node.role() == role ? 1 : 0)
          .tag("role", role.name().toLowerCase(Locale.ROOT))
          .description("1 for the role that this node has.")
          .register(registry);
    Gauge.builder("leto.ready", () -> node.isReady() ? 1 : 0)
        .description("1 if this node is live and reaches its store.")
        .register(registry);
    Gauge.builder("leto.configuration.warnings", () -> context.warnings().get().size())
        .description("Above 0 if the edited configuration is invalid or needs a restart.")
        .register(registry);
  }

  /**
   * Scrapes that overlap share one answer, so a crowd of them costs the engine no more than one.
   *
   * @param withNames whether to show what names a queue, a member or a link
   */
  synchronized CompletableFuture<Response> scrape(Request request, boolean withNames) {
    CompletableFuture<Response> answer = underWay.get(withNames);
    if (answer == null) {
      answer = measure(request, withNames);
      underWay.put(withNames, answer);
      answer.whenComplete((response, failure) -> forget(withNames));
    }
    return answer;
  }

  private synchronized void forget(boolean withNames) {
    underWay.remove(withNames);
  }

  private CompletableFuture<Response> measure(Request request, boolean withNames) {
    return node.engine()
        .map(engine -> snapshot(engine.management(), withNames).thenApply(Optional::of))
        .orElseGet(() -> completedFuture(Optional.empty()))
        .orTimeout(ENGINE_WAIT_SECONDS, TimeUnit.SECONDS)
        .exceptionally(steppedDown -> Optional.empty())
        .thenApplyAsync(this::response, request.executor());
  }

  private Response response(Optional<Exposition> engine) {
    String process = registry.scrape();
    String text = engine.map(counts -> counts.after(process)).orElse(process);
    return Response.of(200, "text/plain; version=0.0.4; charset=utf-8", text.getBytes(UTF_8));
  }

  private static CompletableFuture<Exposition> snapshot(Management broker, boolean withNames) {
    var overview = broker.overview();
    if (!withNames)
      return overview.thenApply(totals -> new Exposition(totals, List.of(), List.of(), List.of()));
    var queues = broker.queues();
    var members = broker.members();
    var links = broker.links();
    return CompletableFuture.allOf(overview, queues, members, links)
        .thenApply(
            all -> new Exposition(overview.join(), queues.join(), members.join(), links.join()));
  }

  @Override
  public void close() {
    collections.close();
    registry.close();
  }
}
