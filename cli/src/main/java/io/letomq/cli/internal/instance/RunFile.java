package io.letomq.cli.internal.instance;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.letomq.cli.internal.config.PrivateFiles;
import io.letomq.cli.internal.failure.CommandException;
import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Properties;
import java.util.UUID;

/**
 * The folder run/, through which commands find the instance's broker. The broker holds a lock there
 * for as long as it lives, so a pid left by a killed one is never signalled.
 */
public final class RunFile implements AutoCloseable {
  // Two bytes are locked. Brokers compete for the first. Commands probe the second, and so never
  // make a starting broker think that another one runs.
  private static final int CLAIM = 0;
  private static final int ALIVE = 1;

  private final Instance instance;
  private final FileChannel lock;
  private final String token = UUID.randomUUID().toString();

  /** Claims the instance for this process. */
  public RunFile(Instance instance) throws IOException {
    this.instance = instance;
    Files.createDirectories(instance.folder().resolve("run"));
    lock = FileChannel.open(lockFile(instance), CREATE, WRITE);
    if (lock.tryLock(CLAIM, 1, false) == null) {
      lock.close();
      throw CommandException.failed(
          "%s is in use by a running broker. Stop that one first, with 'leto stop'."
              .formatted(instance.folder()));
    }
    Files.deleteIfExists(details(instance));
    publish("", "");
    lock.lock(ALIVE, 1, false);
  }

  /** The broker that runs in the instance, if one does. Not for that broker's own process. */
  public static Optional<RunningBroker> read(Instance instance) throws IOException {
    try (FileChannel lock = FileChannel.open(lockFile(instance), READ);
        Reader text = Files.newBufferedReader(details(instance))) {
      if (lock.tryLock(ALIVE, 1, true) != null) return Optional.empty();
      Properties values = new Properties();
      values.load(text);
      return Optional.of(
          new RunningBroker(
              Long.parseLong(values.getProperty("pid", "")),
              values.getProperty("token", ""),
              values.getProperty("amqp", ""),
              values.getProperty("http", "")));
    } catch (NoSuchFileException stopped) {
      return Optional.empty();
    }
  }

  /** The password of the instance's owner, until the broker stops. */
  public String token() {
    return token;
  }

  public void publish(String amqpUrl, String httpUrl) throws IOException {
    Properties values = new Properties();
    values.setProperty("pid", Long.toString(ProcessHandle.current().pid()));
    values.setProperty("token", token);
    values.setProperty("amqp", amqpUrl);
    values.setProperty("http", httpUrl);
    StringWriter text = new StringWriter();
    values.store(text, "The token logs in as this instance's owner.");
    PrivateFiles.write(details(instance), text.toString());
  }

  @Override
  public void close() throws IOException {
    try (lock) {
      Files.deleteIfExists(details(instance));
    }
  }

  private static Path lockFile(Instance instance) {
    return instance.folder().resolve("run/lock");
  }

  private static Path details(Instance instance) {
    return instance.folder().resolve("run/broker.properties");
  }
}
