package io.letomq.cli.internal.instance;

import io.letomq.cli.internal.config.Configuration;
import io.letomq.cli.internal.config.YamlReader;
import io.letomq.cli.internal.failure.CommandException;
import io.letomq.cli.internal.users.UsersFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The folder that holds one broker's configuration, data and logs. */
public record Instance(Path folder) {
  public Instance {
    folder = folder.toAbsolutePath().normalize();
  }

  public boolean exists() {
    return !Files.notExists(configFile());
  }

  public Path configFile() {
    return folder.resolve("etc/broker.yaml");
  }

  public Path logFile() {
    return folder.resolve("log/leto.log");
  }

  public UsersFile users() {
    return new UsersFile(folder.resolve("etc/users.yaml"));
  }

  /** Reads broker.yaml as it is now. */
  public Configuration configuration() throws IOException {
    return configuration(YamlReader.bytesOf(configFile()));
  }

  /** What this content would mean as the instance's broker.yaml. */
  public Configuration configuration(byte[] content) {
    return Configuration.read(configFile().toString(), content, folder, System.getenv());
  }

  /** Whether broker.yaml makes this a node that shares its store with another. */
  public boolean isOneOfAPair() throws IOException {
    byte[] content = YamlReader.bytesOf(configFile());
    return Configuration.isOneOfAPair(configFile().toString(), content, System.getenv());
  }

  /** How to reach the broker that runs here, and log in as the instance's owner. */
  public RunningBroker running() throws IOException {
    String stopped = "No broker is running in " + folder + ". Start one with 'leto run'.";
    return RunFile.read(this).orElseThrow(() -> CommandException.failed(stopped));
  }
}
