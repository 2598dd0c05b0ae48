package io.letomq.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.testkit.Commands;
import io.letomq.testkit.Ports;
import io.letomq.testkit.Scratch;
import io.letomq.testkit.TestDatabase;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;
import java.util.stream.Stream;

/** An instance of the packaged broker in a scratch folder, with every protocol on one port. */
public final class BrokerProcess implements AutoCloseable {
  public static final String USER = "admin";
  public static final String PASSWORD = "admin-secret";
  public static final Path CHECKOUT = Path.of(System.getProperty("leto.checkout", ".."));
  public static final Path LAUNCHER = CHECKOUT.resolve("cli/target/leto/bin/leto").toAbsolutePath();

  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  static {
    // "create" also leaves the archive of classes from which every later start is quicker.
    try (Scratch scratch = new Scratch("first")) {
      Commands.run(LAUNCHER, "create", scratch.resolve("instance"), "--allow-anonymous");
    }
  }

  private final int port = Ports.free();
  private final int httpPort = Ports.free();
  private final Scratch folder = new Scratch("broker");
  private final TestDatabase database;
  private final String javaOptions;
  private final boolean detectsLeaks;
  private final Map<String, String> environment;
  private final Thread reaper = new Thread(this::kill);
  private volatile Process process;
  private boolean suspended;

  BrokerProcess(Setup setup) {
    database = setup.database;
    javaOptions = setup.javaOptions;
    detectsLeaks = setup.detectsLeaks;
    environment = Map.copyOf(setup.environment);
    Runtime.getRuntime().addShutdownHook(reaper);
  }

  /** On a fresh store of this kind. */
  public static Setup on(Store store) {
    return new Setup(store, null);
  }

  /** On this PostgreSQL database, which other brokers may share. */
  public static Setup on(TestDatabase database) {
    return new Setup(Store.POSTGRES, database);
  }

  public int port() {
    return port;
  }

  public int httpPort() {
    return httpPort;
  }

  public Path instance() {
    return folder.resolve("instance");
  }

  public Path configFile() {
    return instance().resolve("etc/broker.yaml");
  }

  /** Null unless the store is PostgreSQL. */
  public TestDatabase database() {
    return database;
  }

  /** Starts the process and returns at once, as for a standby, which opens no acceptor. */
  public BrokerProcess launch() throws IOException {
    ProcessBuilder run = command("run");
    if (detectsLeaks)
      run.environment().put("JAVA_OPTS", javaOptions + " " + Probe.javaOptions(folder.path()));
    process =
        run.redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(folder.resolve("output").toFile()))
            .start();
    return this;
  }

  public BrokerProcess start() throws IOException {
    return launch().awaitLive();
  }

  public BrokerProcess awaitLive() {
    Wait.until("the broker's port", () -> requireAlive() && listening());
    return this;
  }

  public BrokerProcess awaitOutput(String text) {
    Wait.until("'" + text + "' in the log", () -> output().contains(text) || !requireAlive());
    return this;
  }

  /** Waits for the process to end, and returns its exit status. */
  public int awaitExit() {
    Wait.until("the broker's exit", () -> !alive());
    return process.exitValue();
  }

  /** Ends the process with SIGTERM, and returns its exit status. */
  public int stop() {
    process.destroy();
    return awaitExit();
  }

  /** Ends the process with SIGKILL. */
  public void kill() {
    if (process != null) process.destroyForcibly().onExit().join();
  }

  public BrokerProcess killAndRestart() throws IOException {
    kill();
    return start();
  }

  /** Sends a signal such as STOP or CONT. */
  public void signal(String name) {
    Commands.run("sh", "-c", "kill -" + name + " " + pid());
    suspended = name.equals("STOP");
  }

  public long pid() {
    return process.pid();
  }

  public boolean alive() {
    return process != null && process.isAlive();
  }

  public boolean listening() {
    return Ports.listening(port);
  }

  /** What every run so far has printed. */
  public String output() {
    try {
      return new String(Files.readAllBytes(folder.resolve("output")), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Collects the broker's garbage, which reports any leaked buffer, and measures what is left. */
  public Probe.Reading probe() throws IOException {
    return Probe.read(process, folder.path());
  }

  /** Runs a command, such as {@code "data", "check"}, on this instance. */
  public Commands.Result leto(Object... arguments) {
    return Commands.attempt(command(arguments), "");
  }

  /** That command, not yet started. */
  public ProcessBuilder command(Object... arguments) {
    ProcessBuilder command =
        Commands.of(Stream.concat(Stream.of(LAUNCHER), Stream.of(arguments)).toArray());
    command.environment().putAll(environment);
    command.environment().put("LETO_INSTANCE", instance().toString());
    command.environment().put("JAVA_OPTS", javaOptions);
    return command;
  }

  public void addUser(String name, String password, String role) {
    Commands.Result result = leto("user", "add", name, "--password", password, "--role", role);
    if (result.exit() != 0) throw new IllegalStateException(result.output());
  }

  /** A started connection, logged in as the administrator. */
  public Connection connect(Client client) throws JMSException {
    Connection connection = client.factory(port, "").createConnection(USER, PASSWORD);
    connection.start();
    return connection;
  }

  /** A GET without a login. */
  public HttpResponse<String> get(String path) throws IOException, InterruptedException {
    return send(request(path));
  }

  public HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + httpPort + path))
        .timeout(Wait.PATIENCE);
  }

  /** A request with the administrator's Basic authentication. */
  public HttpRequest.Builder adminRequest(String path) {
    byte[] login = (USER + ":" + PASSWORD).getBytes(UTF_8);
    return request(path)
        .header("Authorization", "Basic " + Base64.getEncoder().encodeToString(login));
  }

  public HttpResponse<String> send(HttpRequest.Builder request)
      throws IOException, InterruptedException {
    return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
  }

  /** Fails if any of its runs leaked a buffer. */
  @Override
  public void close() {
    try (folder) {
      if (detectsLeaks && alive() && !suspended) probeIfItAnswers();
      kill();
      Runtime.getRuntime().removeShutdownHook(reaper);
      if (process != null && output().contains(Probe.LEAK))
        throw new AssertionError("the broker leaked a buffer:\n" + output());
    }
  }

  private void probeIfItAnswers() {
    try {
      probe();
    } catch (IOException ending) {
      // What it has logged so far still counts.
    }
  }

  private boolean requireAlive() {
    if (!alive()) throw new IllegalStateException("the broker exited: " + output());
    return true;
  }
}
