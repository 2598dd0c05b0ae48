package io.letomq.testkit;

import static java.nio.file.StandardOpenOption.APPEND;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A PostgreSQL server on loopback, from this machine's binaries, that a test may crash, restart and
 * replicate. It syncs as a stock server does, and asks ordinary roles for their passwords.
 */
public final class PrivatePostgres implements DatabaseServer {
  private static final boolean AS_ROOT = "root".equals(System.getProperty("user.name"));
  private static final Path DEBIAN_VERSIONS = Path.of("/usr/lib/postgresql");

  /** The folder of another version's programs, to use instead of the machine's own. */
  static final Optional<Path> CHOSEN_PROGRAMS =
      Optional.ofNullable(System.getenv("LETO_TEST_POSTGRES_BIN")).map(Path::of);

  private final int port = Ports.free();
  private final Scratch folder = new Scratch("postgres");
  private final Path data = folder.resolve("data");

  /** Starts an empty server. It ends when closed, or else with the JVM. */
  public PrivatePostgres() {
    this(PrivatePostgres::initialise);
  }

  private PrivatePostgres(Consumer<Path> fillDataFolder) {
    if (AS_ROOT) Commands.run("chown", "postgres", folder.path());
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    fillDataFolder.accept(data);
    start();
  }

  @Override
  public int port() {
    return port;
  }

  @Override
  public long pid() throws IOException {
    return Long.parseLong(Files.readAllLines(data.resolve("postmaster.pid")).get(0));
  }

  @Override
  public TestDatabase newDatabase() throws SQLException {
    try (Connection admin = superuser("postgres")) {
      return TestDatabase.create(admin, serverUrl());
    }
  }

  @Override
  public Connection superuser(String database) throws SQLException {
    return DriverManager.getConnection(serverUrl() + database, "postgres", "");
  }

  @Override
  public void start() {
    String options = "-p %d -c listen_addresses=127.0.0.1 -k '%s'".formatted(port, folder.path());
    tool("pg_ctl", "-D", data, "-l", folder.resolve("log"), "-o", options, "-w", "start");
  }

  /** Ends the sessions, writes a checkpoint and stops. */
  @Override
  public void stop() {
    tool("pg_ctl", "-D", data, "-m", "fast", "-w", "stop");
  }

  /** Stops without a checkpoint, as a crash would. */
  @Override
  public void crash() {
    tool("pg_ctl", "-D", data, "-m", "immediate", "-w", "stop");
  }

  /** Starts a streaming replica, and returns once every commit here waits for it. */
  public PrivatePostgres synchronousReplica() throws SQLException {
    PrivatePostgres replica =
        new PrivatePostgres(target -> backUp(target, "--write-recovery-conf"));
    set("synchronous_standby_names", "*");
    await().atMost(Duration.ofMinutes(1)).until(this::hasSynchronousReplica);
    return replica;
  }

  /** Starts an independent server that holds what this one holds now, as a restored backup does. */
  public PrivatePostgres copy() {
    return new PrivatePostgres(this::backUp);
  }

  /** Makes this replica a primary. */
  public void promote() {
    tool("pg_ctl", "-D", data, "-w", "promote");
  }

  /** Changes a server setting that needs no restart. */
  public void set(String name, String value) throws SQLException {
    try (Connection admin = superuser("postgres");
        Statement statement = admin.createStatement()) {
      statement.execute("alter system set %s = '%s'".formatted(name, value));
      statement.execute("select pg_reload_conf()");
    }
  }

  @Override
  public synchronized void close() {
    if (Files.exists(data.resolve("postmaster.pid"))) crash();
    folder.close();
  }

  /** Runs one of PostgreSQL's programs, such as pg_dump, and returns what it printed. */
  public static String tool(String name, Object... arguments) {
    List<Object> command = new ArrayList<>();
    // PostgreSQL refuses to run as root.
    if (AS_ROOT) command.addAll(List.of("runuser", "-u", "postgres", "--"));
    command.add(binary(name));
    command.addAll(List.of(arguments));
    return Commands.run(command.toArray());
  }

  String adminUrl() {
    return serverUrl() + "postgres?user=postgres";
  }

  private String serverUrl() {
    return "jdbc:postgresql://127.0.0.1:" + port + "/";
  }

  private boolean hasSynchronousReplica() throws SQLException {
    try (Connection admin = superuser("postgres");
        Statement statement = admin.createStatement();
        ResultSet rows =
            statement.executeQuery("select 1 from pg_stat_replication where sync_state = 'sync'")) {
      return rows.next();
    }
  }

  private void backUp(Path target, String... options) {
    String source = "host=127.0.0.1 user=postgres port=" + port;
    Stream<Object> common = Stream.of("-D", target, "-d", source, "-c", "fast", "--no-sync");
    tool("pg_basebackup", Stream.concat(common, Stream.of(options)).toArray());
  }

  private static void initialise(Path data) {
    tool("initdb", "-D", data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "-N");
    try {
      Files.writeString(
          data.resolve("pg_hba.conf"),
          """
          host all,replication postgres 127.0.0.1/32 trust
          host all all 127.0.0.1/32 scram-sha-256
          """);
      Files.writeString(data.resolve("postgresql.conf"), "max_connections = 300\n", APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Debian keeps the server's programs off the PATH. */
  private static String binary(String name) {
    if (CHOSEN_PROGRAMS.isPresent()) return CHOSEN_PROGRAMS.get().resolve(name).toString();
    if (!Files.isDirectory(DEBIAN_VERSIONS)) return name;
    try (Stream<Path> versions = Files.list(DEBIAN_VERSIONS)) {
      return versions
          .map(version -> version.resolve("bin").resolve(name))
          .filter(Files::isExecutable)
          .max(Comparator.naturalOrder())
          .map(Path::toString)
          .orElse(name);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
