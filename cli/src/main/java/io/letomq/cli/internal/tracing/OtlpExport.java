package io.letomq.cli.internal.tracing;

import io.letomq.cli.internal.config.Secrets;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.sdk.autoconfigure.AutoConfiguredOpenTelemetrySdk;
import io.opentelemetry.sdk.autoconfigure.spi.ConfigProperties;
import io.opentelemetry.sdk.autoconfigure.spi.ConfigurationException;
import io.opentelemetry.sdk.resources.Resource;
import io.opentelemetry.sdk.resources.ResourceBuilder;
import java.util.Map;
import java.util.Objects;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sets OpenTelemetry's SDK up from its usual environment variables. */
final class OtlpExport {
  private static final Logger LOG = LoggerFactory.getLogger(OtlpExport.class);
  private static final String PROTOCOL = "http/protobuf";

  /** Kept here, since java.util.logging forgets a logger that nobody holds. */
  private static final java.util.logging.Logger SDK_LOG =
      java.util.logging.Logger.getLogger("io.opentelemetry");

  private OtlpExport() {}

  /** Null for wrong variables: a platform sets them for all its programs, so they stop none. */
  static @Nullable Tracing start(String brokerName) {
    SDK_LOG.setUseParentHandlers(false);
    SDK_LOG.setLevel(Level.WARNING);
    SDK_LOG.addHandler(new ToBrokerLog());

    try {
      var sdk =
          AutoConfiguredOpenTelemetrySdk.builder()
              .disableShutdownHook()
              .addPropertiesSupplier(() -> Map.of("otel.exporter.otlp.protocol", PROTOCOL))
              .addPropertiesCustomizer(OtlpExport::tracesOnly)
              .addResourceCustomizer((given, config) -> named(given, brokerName))
              .build();
      LOG.info("Spans are exported as the OTEL_ variables say");
      return new MessageSpans(sdk.getOpenTelemetrySdk().getSdkTracerProvider());
    } catch (ConfigurationException | IllegalArgumentException wrong) {
      // After an equals sign it may quote the headers, with their secrets.
      String why = String.valueOf(wrong.getMessage()).split("=", 2)[0];
      LOG.warn("No spans are exported. Correct the OTEL_ variables: {}", Secrets.maskUrls(why));
      return null;
    }
  }

  private static Resource named(Resource given, String brokerName) {
    AttributeKey<String> service = AttributeKey.stringKey("service.name");
    ResourceBuilder named = given.toBuilder().put("leto.broker.name", brokerName);
    if (Objects.equals(given.getAttribute(service), Resource.getDefault().getAttribute(service)))
      named.put(service, "leto");
    return named.build();
  }

  private static Map<String, String> tracesOnly(ConfigProperties config) {
    String protocol =
        config.getString(
            "otel.exporter.otlp.traces.protocol",
            config.getString("otel.exporter.otlp.protocol", PROTOCOL));
    if (!protocol.equals(PROTOCOL))
      throw new ConfigurationException(
          "the protocol must be %s, which a collector takes on port 4318, and not %s"
              .formatted(PROTOCOL, protocol));
    return Map.of(
        "otel.metrics.exporter", "none", "otel.logs.exporter", "none", "otel.propagators", "none");
  }

  private static final class ToBrokerLog extends Handler {
    @Override
    public void publish(LogRecord event) {
      Throwable cause = event.getThrown();
      LOG.warn("{}", Secrets.maskUrls(event.getMessage() + (cause == null ? "" : " " + cause)));
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
  }
}
