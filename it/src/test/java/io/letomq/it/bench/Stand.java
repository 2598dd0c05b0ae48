package io.letomq.it.bench;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.testkit.Commands;
import io.letomq.testkit.DatabaseServer;
import io.letomq.testkit.Ports;
import io.letomq.testkit.PrivateMariaDb;
import io.letomq.testkit.PrivatePostgres;
import io.letomq.testkit.Relay;
import io.letomq.testkit.Scratch;
import io.letomq.testkit.TestDatabase;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.XAConnectionFactory;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * What one trial runs on: a fresh instance, a fresh database when it needs one, and the connections
 * to it.
 */
final class Stand implements AutoCloseable {
  final JmsClient client;
  private final List<AutoCloseable> connections = new ArrayList<>();
  private final Thread onExit = new Thread(this::removeServers);
  private final Scratch keys = new Scratch("keys");
  private DatabaseServer server;
  private PrivatePostgres standby;
  private Relay relay;
  private TestDatabase database;
  private Contender broker;
  private TlsAcceptor tls;
  private int trials;

  Stand(String product, String store, String heap, JmsClient client) throws Exception {
    this(product, store, heap, client, Duration.ZERO, false, false);
  }

  Stand(
      String product,
      String store,
      String heap,
      JmsClient client,
      Duration databaseTrip,
      boolean withStandby,
      boolean withTls)
      throws Exception {
    this.client = client;
    Runtime.getRuntime().addShutdownHook(onExit);
    try {
      if (store.equals("postgres")) server = new PrivatePostgres();
      if (store.equals("mariadb")) server = new PrivateMariaDb();
      if (server != null) {
        database = server.newDatabase();
        if (withStandby && server instanceof PrivatePostgres postgres)
          standby = postgres.synchronousReplica();
        if (!databaseTrip.isZero()) {
          relay = new Relay(server.port());
          relay.delay(databaseTrip.dividedBy(2));
          database = database.via(relay.port());
        }
      }
      if (withTls) tls = TlsAcceptor.withNewKey(keys.resolve("broker.p12"));
      broker =
          product.equals(Plan.LETO)
              ? new Leto(store, database, heap, tls)
              : new Artemis(database, heap, tls);
      // What the setup and the previous trial left unwritten must not slow this trial's syncs.
      Commands.run("sync", "-f", broker.instance());
    } catch (Exception e) {
      close();
      throw e;
    }
  }

  Contender broker() {
    return broker;
  }

  /** Starts the broker, unless an earlier trial has. */
  void start() throws IOException {
    if (!broker.alive()) broker.start();
  }

  /** A beginning for the names of queues and topics that no earlier trial has used. */
  String newPrefix() {
    return "bench." + ++trials + ".";
  }

  /** Closes it with the others. */
  <T extends AutoCloseable> T own(T connection) {
    connections.add(connection);
    return connection;
  }

  Connection connect(boolean pipelined) throws JMSException {
    return connect(client, false, pipelined, null);
  }

  /** A started connection. The client id may be null. */
  Connection connect(JmsClient through, boolean secure, boolean pipelined, String clientId)
      throws JMSException {
    ConnectionFactory factory =
        secure ? through.factory(tls, pipelined) : through.factory(broker.port(), pipelined);
    return started(factory.createConnection(BrokerProcess.USER, BrokerProcess.PASSWORD), clientId);
  }

  Connection connectXa() throws JMSException {
    var factory = (XAConnectionFactory) JmsClient.CORE.factory(broker.port(), false);
    return started(factory.createXAConnection(BrokerProcess.USER, BrokerProcess.PASSWORD), null);
  }

  private Connection started(Connection connection, String clientId) throws JMSException {
    connections.add(connection);
    if (clientId != null) connection.setClientID(clientId);
    connection.start();
    return connection;
  }

  /**
   * Launches the broker and connects as soon as it lets a client in. Returns null when the limit
   * comes first.
   */
  Connection launch(Duration limit) throws IOException, InterruptedException {
    long deadline = System.nanoTime() + limit.toNanos();
    for (broker.launch(); System.nanoTime() - deadline < 0; Thread.sleep(10)) {
      if (!broker.alive()) throw new IllegalStateException("the broker exited: " + broker.output());
      try {
        if (Ports.listening(broker.port())) return connect(false);
      } catch (JMSException notReady) {
        // A port may open before the broker serves it.
      }
    }
    return null;
  }

  /**
   * Closes the connections in the background: the Core client may wait out its call timeout on a
   * killed broker.
   */
  void disconnect() {
    for (AutoCloseable connection : connections) {
      Thread closer =
          new Thread(
              () -> {
                try {
                  connection.close();
                } catch (Exception broken) {
                  // The broker went first.
                }
              },
              "closer");
      closer.setDaemon(true);
      closer.start();
    }
    connections.clear();
  }

  /** Running totals. The broker's is zero while it is down, and starts again with each launch. */
  Usage usage() throws IOException {
    return new Usage(
        System.nanoTime() / 1e9,
        broker.alive() ? Proc.treeCpu(broker.pid()) : 0,
        server == null ? 0 : Proc.treeCpu(server.pid()),
        Proc.ownCpu());
  }

  /** Disk taken by the instance's data folder and by its database, without the write-ahead log. */
  long storeBytes() throws SQLException {
    long bytes =
        Long.parseLong(
            Commands.run("du", "-s", "-B1", broker.instance().resolve("data")).split("\\s")[0]);
    return bytes
        + askDatabase(
            "select pg_database_size(current_database())",
            "select sum(file_size) from information_schema.innodb_sys_tablespaces where name like 'leto%'");
  }

  /** A running total of what the database has written to its write-ahead log. */
  long walBytes() throws SQLException {
    return askDatabase(
        "select pg_current_wal_insert_lsn() - '0/0'",
        "select variable_value from information_schema.global_status where variable_name = 'INNODB_LSN_CURRENT'");
  }

  /**
   * Has PostgreSQL reuse the WAL files that it has written so far, as one in service does. A new
   * one fills each file with zeros first, and holds up every commit meanwhile.
   */
  void recycleWal() throws SQLException {
    if (!(server instanceof PrivatePostgres)) return;
    try (java.sql.Connection sql = server.superuser(database.name())) {
      sql.createStatement().execute("checkpoint");
    }
  }

  /** Zero without a database. */
  private long askDatabase(String ofPostgres, String ofMariaDb) throws SQLException {
    if (database == null) return 0;
    try (java.sql.Connection sql = server.superuser(database.name());
        ResultSet row =
            sql.createStatement()
                .executeQuery(server instanceof PrivatePostgres ? ofPostgres : ofMariaDb)) {
      row.next();
      return row.getLong(1);
    }
  }

  @Override
  public void close() throws IOException {
    removeServers();
    if (relay != null) relay.close();
    disconnect();
    Runtime.getRuntime().removeShutdownHook(onExit);
  }

  private synchronized void removeServers() {
    try (keys) {
      if (broker != null) broker.close();
    } finally {
      if (standby != null) standby.close();
      if (server != null) server.close();
    }
  }
}
