package io.letomq.embedded;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A broker in this JVM. Several may run side by side. It passes each call on to the class of the
 * same name in {@code leto-cli}, which runs in a class loader of its own.
 *
 * <pre>{@code
 * try (Leto broker = Leto.inMemory()) {
 *   var factory = new JmsConnectionFactory("amqp://127.0.0.1:" + broker.port());
 * }
 * }</pre>
 */
public final class Leto implements AutoCloseable {
  private interface Call {
    @Nullable Object on(Class<?> isolated) throws ReflectiveOperationException;
  }

  /** Unpacked at the first start, and not when an application only scans its classes. */
  private static final class Libraries {
    static final ClassLoader LOADER = load();

    private static ClassLoader load() {
      try {
        return new BrokerClassLoader();
      } catch (IOException failure) {
        throw new UncheckedIOException(
            "Leto cannot unpack its libraries. Point java.io.tmpdir at a folder with 60 MB free.",
            failure);
      }
    }
  }

  private final @Nullable Object broker;

  private Leto(@Nullable Object broker) {
    this.broker = broker;
  }

  /** Starts a broker on a free port of loopback that needs no login and stores nothing. */
  public static Leto inMemory() throws IOException {
    return started(type -> type.getMethod("inMemory").invoke(null));
  }

  /**
   * Starts a broker, and returns once it is live or stands by.
   *
   * @param folder where relative paths start, and where etc/users.yaml is looked for
   * @param yaml what an instance has in etc/broker.yaml
   * @throws IOException if the broker cannot start; the text names the cause and the remedy
   */
  public static Leto start(Path folder, String yaml) throws IOException {
    return started(
        type -> type.getMethod("start", Path.class, String.class).invoke(null, folder, yaml));
  }

  /** The port of the first acceptor, once the broker has been live. */
  public int port() {
    return (Integer) requireNonNull(isolated(type -> type.getMethod("port").invoke(broker)));
  }

  /** Stops the broker in order, and waits for that. */
  @Override
  public void close() {
    isolated(type -> type.getMethod("close").invoke(broker));
  }

  private static Leto started(Call start) throws IOException {
    try {
      return new Leto(isolated(start));
    } catch (UncheckedIOException failure) {
      throw failure.getCause();
    }
  }

  /** The broker's threads inherit the context class loader, by which libraries find their parts. */
  private static @Nullable Object isolated(Call call) {
    Thread thread = Thread.currentThread();
    ClassLoader application = thread.getContextClassLoader();
    thread.setContextClassLoader(Libraries.LOADER);
    try {
      return call.on(Libraries.LOADER.loadClass(Leto.class.getName()));
    } catch (InvocationTargetException thrown) {
      if (thrown.getCause() instanceof IOException failure) throw new UncheckedIOException(failure);
      throw thrown.getCause() instanceof RuntimeException failure
          ? failure
          : new IllegalStateException(thrown.getCause());
    } catch (ReflectiveOperationException impossible) {
      throw new LinkageError("leto-embedded is damaged. Install it again.", impossible);
    } finally {
      thread.setContextClassLoader(application);
    }
  }
}
