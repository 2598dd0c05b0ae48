package io.letomq.cli.internal.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.connector.ConnectorService;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class GuardedConnectorTest {
  private static final Duration SHORT = Duration.ofMillis(200);
  private static final Duration LONG = Duration.ofMinutes(1);

  private final CompletableFuture<Boolean> release = new CompletableFuture<>();
  private final CompletableFuture<Boolean> closing = new CompletableFuture<>();

  @Test
  void aServiceThatStartsAfterItsDeadlineIsClosed() {
    ConnectorService slow =
        broker -> {
          release.join();
          return () -> closing.complete(true);
        };
    new GuardedConnector("slow", slow, SHORT, LONG).activate(null);
    assertThat(closing).isNotDone();
    release.complete(true);
    assertThat(closing).succeedsWithin(LONG);
  }

  @Test
  void aCloseThatHangsDoesNotHoldTheNodeUp() throws Exception {
    ConnectorService stuck =
        broker ->
            () -> {
              closing.complete(true);
              release.join();
            };
    new GuardedConnector("stuck", stuck, LONG, SHORT).activate(null).close();
    assertThat(closing).succeedsWithin(LONG);
    release.complete(true);
  }
}
