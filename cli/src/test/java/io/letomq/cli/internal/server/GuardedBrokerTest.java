package io.letomq.cli.internal.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.connector.ConnectorService;
import io.letomq.core.message.Body;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.Header;
import io.letomq.core.message.NeutralFormat;
import io.letomq.core.message.RoutingType;
import io.letomq.core.security.Credentials;
import io.letomq.core.session.Broker;
import io.letomq.core.session.LocalClient;
import io.letomq.core.session.Session;
import io.letomq.core.session.Transaction;
import io.letomq.embedded.Leto;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class GuardedBrokerTest {
  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static final Destination JOBS = Destination.of("jobs", RoutingType.ANYCAST);
  private static final CompletableFuture<Broker> GIVEN = new CompletableFuture<>();
  private static Leto leto;
  private final ExecutorService thread = Executors.newSingleThreadExecutor();
  private final CompletableFuture<Boolean> release = new CompletableFuture<>();

  /** Hands the test the broker that a service gets. */
  public static final class Service implements ConnectorService {
    @Override
    public AutoCloseable start(Broker broker) {
      GIVEN.complete(broker);
      return () -> {};
    }
  }

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    leto =
        Leto.start(
            folder,
"""
acceptors: [{url: "tcp://127.0.0.1:0"}]
http: {bind: "off"}
store: {type: none}
security: {allow-anonymous: true}
connector-services: [{name: test, class-name: "%s"}]
"""
                .formatted(Service.class.getName()));
  }

  @AfterAll
  static void stop() {
    leto.close();
  }

  @AfterEach
  void letGo() {
    release.complete(true);
    thread.shutdown();
  }

  @Test
  void aReaderThatThrowsOrHangsFailsItsOwnCall() {
    List<Supplier<Boolean>> readers =
        List.of(
            () -> {
              throw new StackOverflowError();
            },
            release::join);
    for (Supplier<Boolean> reader : readers)
      assertThat(inSession(session -> session.observe(reader)))
          .failsWithin(PATIENCE)
          .withThrowableThat()
          .withMessageContaining("The connector service 'test'");
    assertThat(inSession(session -> session.observe(() -> 7)))
        .succeedsWithin(PATIENCE)
        .isEqualTo(7);
  }

  @Test
  void aCommitOutlivesItsCallback() {
    assertThat(
            inSession(
                    session -> {
                      Transaction transaction = session.begin();
                      transaction.send(
                          NeutralFormat.message(
                              Header.of(JOBS, true), Envelope.of(Map.of()), new Body.Empty()));
                      return transaction
                          .commit(
                              () -> {
                                throw new AssertionError();
                              })
                          .thenCompose(done -> session.queryQueue("jobs"));
                    })
                .thenApply(queue -> queue.orElseThrow().depth()))
        .succeedsWithin(PATIENCE)
        .isEqualTo(1L);
  }

  @Test
  void anExecutorThatThrowsCostsNoOtherClient() {
    CompletableFuture<Boolean> asked = new CompletableFuture<>();
    Executor broken =
        task -> {
          asked.complete(true);
          throw new StackOverflowError();
        };
    GIVEN
        .join()
        .connect(new Credentials.Anonymous(), new LocalClient(broken, "test", "local", () -> {}));
    asked.join();
    assertThat(inSession(Session::sync)).succeedsWithin(PATIENCE);
  }

  private <T> CompletableFuture<T> inSession(Function<Session, CompletableFuture<T>> work) {
    return GIVEN
        .join()
        .connect(new Credentials.Anonymous(), new LocalClient(thread, "test", "local", () -> {}))
        .thenComposeAsync(connection -> work.apply(connection.openSession()), thread);
  }
}
