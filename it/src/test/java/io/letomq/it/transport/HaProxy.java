package io.letomq.it.transport;

import io.letomq.it.harness.Wait;
import io.letomq.testkit.Commands;
import io.letomq.testkit.Ports;
import io.letomq.testkit.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** This machine's HAProxy, running a configuration file. */
final class HaProxy implements AutoCloseable {
  private static final Path DEBIAN_BINARY = Path.of("/usr/sbin/haproxy");

  private final Scratch folder = new Scratch("haproxy");
  private final Process process;

  /** Returns once it listens on that port. */
  HaProxy(Path file, Map<String, String> environment, int port) throws IOException {
    Path log = folder.resolve("log");
    ProcessBuilder command =
        Commands.of(Files.exists(DEBIAN_BINARY) ? DEBIAN_BINARY : "haproxy", "-db", "-f", file);
    command.environment().putAll(environment);
    process = command.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
    Wait.until("HAProxy's port", () -> !process.isAlive() || Ports.listening(port));
    if (!process.isAlive()) throw new AssertionError(Files.readString(log));
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
    folder.close();
  }
}
