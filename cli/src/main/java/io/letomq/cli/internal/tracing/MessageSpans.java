package io.letomq.cli.internal.tracing;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.letomq.core.message.Message;
import io.letomq.core.message.TraceContext;
import io.letomq.core.plugin.ClientInfo;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The commit, the wait and the hold of each sampled message, as children of its sender's span. A
 * span is made when it ends, and only queued for the exporter's thread.
 */
final class MessageSpans implements Tracing {
  private static final long LAST_EXPORT_SECONDS = 5;

  private static final TextMapGetter<Map<String, String>> FIELDS =
      (fields, key) -> fields == null ? null : fields.get(key);

  private final SdkTracerProvider provider;
  private final Tracer tracer;

  MessageSpans(SdkTracerProvider provider) {
    this.provider = provider;
    tracer = provider.get("io.letomq");
  }

  @Override
  public @Nullable Runnable enqueued(Message message) {
    Context parent = sampledParent(message);
    if (parent == null) return null;
    Attributes about =
        about(message).toBuilder().put("leto.message.durable", message.header().durable()).build();
    Instant began = Instant.now();
    return () -> export("commit", parent, about, began, Instant.now());
  }

  @Override
  public @Nullable Consumer<Settlement> delivered(
      ClientInfo consumer, String queue, Message message, int priorFailures) {
    Context parent = sampledParent(message);
    if (parent == null) return null;
    Attributes about =
        about(message).toBuilder()
            .put("messaging.destination.subscription.name", queue)
            .put("messaging.client.id", consumer.clientId())
            .put("network.protocol.name", consumer.protocol())
            .put("leto.message.id", message.id())
            .put("leto.delivery.attempt", priorFailures + 1)
            .build();
    Instant delivered = Instant.now();
    // Another node may have enqueued it, by a clock that is ahead.
    Instant enqueued =
        Instant.ofEpochMilli(Math.min(message.enqueuedAtMs(), delivered.toEpochMilli()));
    export("wait", parent, about, enqueued, delivered);
    return how -> {
      String outcome = how.name().toLowerCase(Locale.ROOT);
      Attributes settled = about.toBuilder().put("leto.outcome", outcome).build();
      export("hold", parent, settled, delivered, Instant.now());
    };
  }

  @Override
  public void close() {
    provider.shutdown().join(LAST_EXPORT_SECONDS, SECONDS);
  }

  private static @Nullable Context sampledParent(Message message) {
    Map<String, String> fields = TraceContext.of(message);
    if (fields.isEmpty()) return null;
    Context parent =
        W3CTraceContextPropagator.getInstance().extract(Context.root(), fields, FIELDS);
    SpanContext sender = Span.fromContext(parent).getSpanContext();
    return sender.isValid() && sender.isSampled() ? parent : null;
  }

  private static Attributes about(Message message) {
    return Attributes.builder()
        .put("messaging.system", "leto")
        .put("messaging.destination.name", message.header().address())
        .put("messaging.message.envelope.size", message.size())
        .build();
  }

  private void export(String name, Context parent, Attributes about, Instant began, Instant ended) {
    tracer
        .spanBuilder(name)
        .setParent(parent)
        .setAllAttributes(about)
        .setStartTimestamp(began)
        .startSpan()
        .end(ended);
  }
}
