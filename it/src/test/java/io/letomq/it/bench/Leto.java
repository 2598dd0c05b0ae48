package io.letomq.it.bench;

import io.letomq.cli.internal.users.PasswordHash;
import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Setup;
import io.letomq.it.harness.Store;
import io.letomq.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.regex.Matcher;

/** This checkout's build, with its defaults. */
final class Leto implements Contender {
  private final BrokerProcess process;

  /** The database is null unless the store is PostgreSQL, and TLS may be. */
  Leto(String store, TestDatabase database, String heap, TlsAcceptor tls) throws IOException {
    Setup setup =
        database != null
            ? BrokerProcess.on(database)
            : BrokerProcess.on(Store.valueOf(store.toUpperCase(Locale.ROOT)));
    if (tls != null) {
      setup.acceptor(
          "{name: tls, url: 'tcp://127.0.0.1:%d', tls: {key-store: '%s', key-store-password: %s}}"
              .formatted(tls.port(), tls.keyStore(), TlsAcceptor.PASSWORD));
    }
    // Tests turn the optimising compiler off.
    process =
        setup.withoutLeakDetection().heap(heap).javaOptions("-XX:TieredStopAtLevel=4").create();
    // Their hash is cheap, too.
    Files.writeString(
        process.instance().resolve("etc/users.yaml"),
        Setup.USERS.replaceAll(
            "pbkdf2.*", Matcher.quoteReplacement(PasswordHash.of(BrokerProcess.PASSWORD).text())));
  }

  @Override
  public double syncedGroups() throws IOException, InterruptedException {
    return process
        .send(process.adminRequest("/metrics"))
        .body()
        .lines()
        .filter(line -> line.startsWith("leto_store_groups_total"))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
        .sum();
  }

  @Override
  public int port() {
    return process.port();
  }

  @Override
  public Path instance() {
    return process.instance();
  }

  @Override
  public void launch() throws IOException {
    process.launch();
  }

  @Override
  public void stop() {
    process.stop();
  }

  @Override
  public void kill() {
    process.kill();
  }

  @Override
  public boolean alive() {
    return process.alive();
  }

  @Override
  public long pid() {
    return process.pid();
  }

  @Override
  public String output() {
    return process.output();
  }

  @Override
  public void close() {
    process.close();
  }
}
