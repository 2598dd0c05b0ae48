package io.letomq.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.cli.internal.config.Configuration;
import io.letomq.cli.internal.failure.Failure;
import io.letomq.cli.internal.instance.Instance;
import io.letomq.cli.internal.server.Server;
import io.letomq.cli.internal.users.LocalUsers;
import io.letomq.cli.internal.users.UsersFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A broker in this JVM. Several may run side by side.
 *
 * <pre>{@code
 * try (Leto broker = Leto.inMemory()) {
 *   var factory = new JmsConnectionFactory("amqp://127.0.0.1:" + broker.port());
 * }
 * }</pre>
 */
public final class Leto implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Leto.class);
  private static final String IN_MEMORY =
      """
      acceptors: [{url: "tcp://127.0.0.1:0"}]
      http: {bind: "off"}
      store: {type: none}
      security: {allow-anonymous: true}
      """;

  private final LocalUsers users;
  private final Server server;
  private final CompletableFuture<Boolean> started = new CompletableFuture<>();
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

  private Leto(Configuration config, UsersFile usersFile) throws IOException {
    users = new LocalUsers(usersFile, UUID.randomUUID().toString());
    server = new Server(config, null, users, null, (amqpUrl, httpUrl) -> {});
    server.node().whenFirstStandingBy(() -> started.complete(true));
    server
        .node()
        .whileLive(
            engine -> {
              started.complete(true);
              return () -> {};
            });
  }

  /** Starts a broker on a free port of loopback that needs no login and writes no file. */
  public static Leto inMemory() throws IOException {
    return start(
        Path.of(System.getProperty("java.io.tmpdir"), "leto-" + UUID.randomUUID()), IN_MEMORY);
  }

  /**
   * Starts a broker, and returns once it is live or stands by.
   *
   * @param folder where relative paths start, and where etc/users.yaml is looked for
   * @param yaml what an instance has in etc/broker.yaml
   * @throws IOException if the broker cannot start; the text names the cause and the remedy
   */
  public static Leto start(Path folder, String yaml) throws IOException {
    try {
      Instance instance = new Instance(folder);
      Configuration config =
          Configuration.read(
              "the configuration", yaml.getBytes(UTF_8), instance.folder(), System.getenv());
      Leto broker = new Leto(config, instance.users());
      new Thread(broker::serve, "leto-node").start();
      broker.started.join();
      return broker;
    } catch (RuntimeException failure) {
      throw new IOException(Failure.of(failure).message(), failure);
    } catch (LinkageError clash) {
      throw new IOException(
          ("A library on the class path does not fit Leto (%s). Leto needs Netty 4.2, and many"
                  + " clients bring 4.1: depend on leto-embedded, or import io.netty:netty-bom.")
              .formatted(clash),
          clash);
    }
  }

  /** The port of the first acceptor, once the broker has been live. */
  public int port() {
    return server.acceptorAddresses().stream()
        .findFirst()
        .orElseThrow(() -> new IllegalStateException("A standby has no port."))
        .getPort();
  }

  /** Stops the broker in order, and waits for that. */
  @Override
  public void close() {
    server.node().stop();
    ended.join();
  }

  private void serve() {
    try (users;
        server) {
      server.run();
    } catch (IOException | RuntimeException | Error failure) {
      if (!started.completeExceptionally(new CompletionException(failure))) {
        LOG.error("The broker has stopped: {}", Failure.of(failure).message(), failure);
      }
    } finally {
      ended.complete(true);
    }
  }
}
