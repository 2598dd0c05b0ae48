package io.letomq.cli.internal.tracing;

import io.letomq.core.plugin.BrokerObserver;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The export of a broker's spans. Closing it sends the last ones. */
public interface Tracing extends BrokerObserver, AutoCloseable {
  /** Null unless the environment asks for it, and in a way that can work. */
  static @Nullable Tracing start(String brokerName) {
    boolean asked =
        Stream.of("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
            .map(System::getenv)
            .anyMatch(endpoint -> endpoint != null && !endpoint.isBlank());
    return asked ? OtlpExport.start(brokerName) : null;
  }

  @Override
  void close();
}
