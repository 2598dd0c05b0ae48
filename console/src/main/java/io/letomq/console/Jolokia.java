package io.letomq.console;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.letomq.core.management.Management;
import io.letomq.core.management.ManagementProtocol;
import io.letomq.core.management.QueueView;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;

/** Answers Jolokia's {@code read}, for the tools that watch Artemis and ActiveMQ with it. */
final class Jolokia {
  private static final int MAX_READS = 100;

  private final ManagementProtocol protocol = ManagementProtocol.installed();
  private final Site.Context context;
  private final HttpLogins logins;

  Jolokia(Site.Context context, HttpLogins logins) {
    this.context = context;
    this.logins = logins;
  }

  CompletableFuture<Response> handle(Request request) {
    return logins
        .identify(request)
        .thenComposeAsync(
            operator ->
                answer(request, context.broker(logins.checkMayLook(operator)))
                    .thenApply(Object.class::cast),
            request.executor())
        .thenApplyAsync(body -> Json.response(200, body), request.executor());
  }

  private CompletableFuture<?> answer(Request request, Management broker) {
    List<String> segments = request.segments();
    if (!request.changes())
      return answer(() -> JolokiaRead.ofPath(segments.subList(2, segments.size())), broker);
    if (!request.method().equals("POST"))
      throw new HttpError(405, "Use GET or POST.", Map.of("allow", "GET, POST"));
    JsonNode body = Json.read(request, JsonNode.class);
    if (!body.isArray()) return answer(() -> JolokiaRead.ofJson(body), broker);
    if (body.size() > MAX_READS)
      throw new HttpError(413, "Send at most %d reads at once.".formatted(MAX_READS));
    return inTurn(body, one -> answer(() -> JolokiaRead.ofJson(one), broker));
  }

  private CompletableFuture<Map<String, Object>> answer(
      Supplier<JolokiaRead> request, Management broker) {
    return completedFuture(request)
        .thenApply(Supplier::get)
        .thenCompose(read -> values(read, broker).thenApply(values -> success(read, values)))
        .exceptionally(JolokiaError::answer);
  }

  private CompletableFuture<Map<String, Object>> values(JolokiaRead read, Management broker) {
    MBean mbean = MBean.named(read.mbean());
    List<String> known = mbean.allAttributes(protocol.attributes(mbean.resource(), broker));
    List<String> names = read.attributes().isEmpty() ? known : read.attributes();
    for (String name : names) if (!known.contains(name)) throw JolokiaError.noSuchAttribute(name);
    Map<String, Object> byName = new LinkedHashMap<>();
    Function<String, CompletableFuture<Void>> readOne =
        name ->
            protocol
                .read(mbean.resource(), mbean.attribute(name), broker)
                .thenAccept(value -> byName.put(name, value));
    return queuesOf(mbean, broker)
        .thenAccept(Jolokia::requireCounted)
        .thenCompose(counted -> inTurn(names, readOne))
        .thenApply(done -> byName);
  }

  private static CompletableFuture<List<QueueView>> queuesOf(MBean mbean, Management broker) {
    if (mbean.queue().isEmpty())
      return broker.queues().thenApply(all -> all.stream().filter(mbean::covers).toList());
    return broker
        .queue(mbean.queue())
        .thenApply(
            queue -> {
              if (mbean.covers(queue)) return List.of(queue);
              throw JolokiaError.noSuchMBean(
                  "Queue '%s' has the address '%s' and the routing type %s. Name those."
                      .formatted(queue.name(), queue.address(), queue.routingType()));
            });
  }

  /** A depth that is too low would make an autoscaler stop the consumers of a backlog. */
  private static void requireCounted(List<QueueView> queues) {
    if (!queues.stream().allMatch(QueueView::counted))
      throw new HttpError(503, "The broker has just started and is counting. Ask again shortly.");
  }

  private static Map<String, Object> success(JolokiaRead read, Map<String, Object> values) {
    Map<String, Object> echo = new LinkedHashMap<>(Map.of("type", "read", "mbean", read.mbean()));
    List<String> asked = read.attributes();
    if (!asked.isEmpty()) echo.put("attribute", read.single() ? asked.get(0) : asked);
    Object value = read.single() ? values.values().iterator().next() : values;
    long nowSeconds = Instant.now().getEpochSecond();
    return Map.of("request", echo, "value", value, "timestamp", nowSeconds, "status", 200);
  }

  /** One after the other, so that a large request leaves the broker's loop to others in between. */
  private static <T, R> CompletableFuture<List<R>> inTurn(
      Iterable<T> items, Function<T, CompletableFuture<R>> work) {
    List<R> results = new ArrayList<>();
    CompletableFuture<?> done = completedFuture(results);
    for (T item : items)
      done = done.thenCompose(unused -> work.apply(item)).thenAccept(results::add);
    return done.thenApply(unused -> results);
  }
}
