package io.letomq.testkit;

import static java.util.Objects.requireNonNull;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A MariaDB server on loopback, from this machine's binaries, with stock settings. It is MySQL
 * instead if {@code LETO_TEST_MYSQL_BIN} names the folder of its programs.
 */
public final class PrivateMariaDb implements DatabaseServer {
  private static final Optional<Path> MYSQL =
      Optional.ofNullable(System.getProperty("leto.mysql", System.getenv("LETO_TEST_MYSQL_BIN")))
          .map(Path::of);

  private final int port = Ports.free();
  private final Scratch folder = new Scratch("mariadb");
  private final List<String> options;
  private @Nullable Process process;

  /** Starts an empty server. It ends when closed, or else with the JVM. */
  public PrivateMariaDb(String... options) {
    this.options = List.of(options);
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    List<Object> install = command(isMySql() ? daemon() : "mariadb-install-db");
    install.addAll(
        isMySql()
            ? List.of("--initialize-insecure")
            : List.of("--auth-root-authentication-method=normal", "--skip-test-db"));
    Commands.run(install.toArray());
    start();
  }

  public static boolean isMySql() {
    return MYSQL.isPresent();
  }

  @Override
  public int port() {
    return port;
  }

  @Override
  public long pid() {
    return requireNonNull(process).pid();
  }

  /** Its defaults are the worst for a store: Latin-1, without regard to case. */
  @Override
  public TestDatabase newDatabase() throws SQLException {
    String name = "leto_" + UUID.randomUUID().toString().substring(0, 8);
    String password = "db-secret-" + name;
    administer(
        "create database %s character set latin1".formatted(name),
        "create user %s identified by '%s'".formatted(name, password),
        "grant all on %1$s.* to %1$s with grant option".formatted(name));
    String url = "jdbc:mariadb://127.0.0.1:%d/%s?allowPublicKeyRetrieval=true";
    return new TestDatabase(url.formatted(port, name), name, name, password);
  }

  @Override
  public Connection superuser(String database) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:mariadb://127.0.0.1:" + port + "/" + database, "root", "");
  }

  public void administer(String... statements) throws SQLException {
    try (Connection admin = superuser("");
        Statement statement = admin.createStatement()) {
      for (String sql : statements) statement.execute(sql);
    }
  }

  /** Runs mysql or mysqldump as the administrator, and returns what it printed. */
  public String client(String program, String input, String... arguments) {
    List<Object> command = new ArrayList<>();
    command.add(
        MYSQL
            .map(bin -> bin.resolve(program))
            .filter(Files::exists)
            .map(Path::toString)
            .orElse(program));
    command.addAll(List.of("--no-defaults", "--host=127.0.0.1", "--port=" + port, "--user=root"));
    command.addAll(List.of(arguments));
    Commands.Result result = Commands.attempt(Commands.of(command.toArray()), input);
    if (result.exit() != 0)
      throw new IllegalStateException(command + " failed: " + result.stderr());
    return result.stdout();
  }

  @Override
  public void start() {
    List<Object> command = command(daemon());
    command.addAll(
        List.of(
            "--port=" + port,
            "--bind-address=127.0.0.1",
            "--socket=" + folder.resolve("socket"),
            "--max-connections=300"));
    if (isMySql()) command.add("--mysqlx=off");
    command.addAll(options);
    Path log = folder.resolve("log");
    try {
      Process started =
          Commands.of(command.toArray())
              .redirectErrorStream(true)
              .redirectOutput(log.toFile())
              .start();
      process = started;
      await()
          .atMost(Duration.ofMinutes(3))
          .pollInterval(Duration.ofMillis(50))
          .until(() -> !started.isAlive() || answers());
      if (!started.isAlive()) throw new IllegalStateException(Files.readString(log));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void stop() {
    end(Process::destroy);
  }

  @Override
  public void crash() {
    end(Process::destroyForcibly);
  }

  @Override
  public synchronized void close() {
    crash();
    folder.close();
  }

  private void end(Consumer<Process> signal) {
    Process running = process;
    if (running == null) return;
    signal.accept(running);
    running.onExit().join();
  }

  private boolean answers() {
    try {
      superuser("").close();
      return true;
    } catch (SQLException notYet) {
      return false;
    }
  }

  private List<Object> command(String program) {
    return new ArrayList<>(
        List.of(
            program,
            "--no-defaults",
            "--datadir=" + folder.resolve("data"),
            "--tmpdir=" + folder.path(),
            "--user=" + System.getProperty("user.name")));
  }

  /** Debian keeps the server off an ordinary user's PATH. */
  private static String daemon() {
    Path debian = Path.of("/usr/sbin/mariadbd");
    return MYSQL
        .map(bin -> bin.resolve("mysqld").toString())
        .orElse(Files.exists(debian) ? debian.toString() : "mariadbd");
  }
}
