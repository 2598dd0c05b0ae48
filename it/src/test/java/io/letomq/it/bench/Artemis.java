package io.letomq.it.bench;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.testkit.Commands;
import io.letomq.testkit.Ports;
import io.letomq.testkit.Scratch;
import io.letomq.testkit.TestDatabase;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.stream.Stream;

/**
 * The peer: the Apache ActiveMQ Artemis distribution from Maven, as "artemis create" tunes it for
 * this disk, without its web console.
 */
public final class Artemis implements Contender {
  static final String VERSION = "2.44.0";

  private static final Path CACHE =
      BrokerProcess.CHECKOUT.resolve("it/target/artemis").toAbsolutePath().normalize();

  private final int port = Ports.free();
  private final Scratch folder = new Scratch("artemis");
  private Process process;

  /** The database is null for the file journal, and TLS may be. */
  Artemis(TestDatabase database, String heap, TlsAcceptor tls) throws IOException {
    this(template("template-" + VERSION), database, heap, tls);
  }

  /** For a test, which need not wait for the disk probe. */
  public static Artemis untuned() throws IOException {
    return new Artemis(template("untuned-" + VERSION, "--no-autotune"), null, "512m", null);
  }

  private Artemis(Path template, TestDatabase database, String heap, TlsAcceptor tls)
      throws IOException {
    Commands.run("cp", "-r", template, instance());
    for (String name :
        List.of(
            "bin/artemis",
            "etc/artemis.profile",
            "etc/artemis-utility.profile",
            "etc/bootstrap.xml")) {
      edit(
          name,
          text ->
              text.replace(template.toString(), instance().toString())
                  .replaceAll("-Xms\\d+[MG] -Xmx\\d+[MG]", "-Xmx" + heap));
    }
    String additions = acceptors(tls) + (database == null ? "" : store(database));
    edit(
        "etc/broker.xml",
        text ->
            text.replaceAll("(?s)<!--.*?-->", "")
                .replaceAll("(?s)<acceptors>.*?</acceptors>", Matcher.quoteReplacement(additions))
                // The default stops producers once the disk is 90% full, which shared machines
                // often are.
                .replaceAll("<max-disk-usage>\\d+", "<max-disk-usage>100"));
  }

  /** Made once, because the disk probe takes a while. */
  private static Path template(String folder, String... options) {
    Path template = CACHE.resolve(folder);
    if (Files.exists(template)) return template;
    String name = "apache-artemis-" + VERSION;
    Commands.run(
        "mvn",
        "-q",
        "-B",
        "-N",
        "-f",
        BrokerProcess.CHECKOUT.resolve("pom.xml"),
        "dependency:copy",
        "-DoutputDirectory=" + CACHE,
        "-Dartifact=org.apache.activemq:apache-artemis:" + VERSION + ":tar.gz:bin");
    Commands.run("tar", "-xzf", CACHE.resolve(name + "-bin.tar.gz"), "-C", CACHE);
    Stream<Object> create =
        Stream.of(
            CACHE.resolve(name + "/bin/artemis"),
            "create",
            template,
            "--user",
            BrokerProcess.USER,
            "--password",
            BrokerProcess.PASSWORD,
            "--role",
            "admin",
            "--require-login",
            "--no-web",
            "--host",
            "127.0.0.1",
            "--silent");
    Commands.run(Stream.concat(create, Stream.of(options)).toArray());
    return template;
  }

  /** Whether its disk probe has chosen the native journal. */
  static boolean hasLibaio() {
    try {
      return Files.readString(template("template-" + VERSION).resolve("etc/broker.xml"))
          .contains("<journal-type>ASYNCIO");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String acceptors(TlsAcceptor tls) {
    String all = acceptor(port, "");
    if (tls != null) {
      all +=
          acceptor(
              tls.port(),
              ";sslEnabled=true;keyStorePath=%s;keyStorePassword=%s"
                  .formatted(tls.keyStore(), TlsAcceptor.PASSWORD));
    }
    return "<acceptors>" + all + "</acceptors>";
  }

  private static String acceptor(int port, String moreOptions) {
    return "<acceptor name='port%1$d'>tcp://127.0.0.1:%1$d".formatted(port)
        + "?tcpSendBufferSize=1048576;tcpReceiveBufferSize=1048576;amqpMinLargeMessageSize=102400;amqpCredits=1000;"
        + "amqpLowCredits=300;amqpDuplicateDetection=true;anycastPrefix=/queue/;multicastPrefix=/topic/"
        + moreOptions
        + "</acceptor>";
  }

  /**
   * A sync period of 0 is its fastest: the stock 5 ms holds a lone sender below 200 messages a
   * second.
   */
  private String store(TestDatabase database) throws IOException {
    String kind = database.url().split(":", 3)[1];
    Path driver =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .map(Path::of)
            .filter(jar -> jar.getFileName().toString().startsWith(kind + "-"))
            .findFirst()
            .orElseThrow();
    Files.copy(driver, instance().resolve("lib/driver.jar"));
    return """
        <store><database-store>
          <jdbc-driver-class-name>%s</jdbc-driver-class-name>
          <jdbc-connection-url>%s</jdbc-connection-url>
          <jdbc-user>%s</jdbc-user><jdbc-password>%s</jdbc-password>
          <message-table-name>MESSAGES</message-table-name>
          <bindings-table-name>BINDINGS</bindings-table-name>
          <large-message-table-name>LARGE_MESSAGES</large-message-table-name>
          <page-store-table-name>PAGE_STORE</page-store-table-name>
          <node-manager-store-table-name>NODE_MANAGER_STORE</node-manager-store-table-name>
          <jdbc-journal-sync-period>0</jdbc-journal-sync-period>
        </database-store></store>
        """
        .formatted(
            kind.equals("mariadb") ? "org.mariadb.jdbc.Driver" : "org.postgresql.Driver",
            database.url(),
            database.user(),
            database.password());
  }

  private void edit(String name, UnaryOperator<String> change) throws IOException {
    Path file = instance().resolve(name);
    Files.writeString(file, change.apply(Files.readString(file)));
  }

  @Override
  public int port() {
    return port;
  }

  @Override
  public Path instance() {
    return folder.resolve("instance");
  }

  @Override
  public void launch() throws IOException {
    process =
        Commands.of(instance().resolve("bin/artemis"), "run")
            .directory(instance().toFile())
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(folder.resolve("output").toFile()))
            .start();
  }

  @Override
  public void stop() {
    process.destroy();
    process.onExit().join();
  }

  @Override
  public void kill() {
    if (process != null) process.destroyForcibly().onExit().join();
  }

  @Override
  public boolean alive() {
    return process != null && process.isAlive();
  }

  @Override
  public long pid() {
    return process.pid();
  }

  @Override
  public String output() throws IOException {
    return Files.readString(folder.resolve("output"));
  }

  @Override
  public void close() {
    kill();
    folder.close();
  }
}
