package io.letomq.it.bench;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.testkit.PrivatePostgres;
import io.letomq.testkit.TestDatabase;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;

/**
 * Times send, acknowledge and receive against a table that is read with SKIP LOCKED, on an empty
 * queue and on a deep one. See bin/bench-sql.
 */
public final class SqlBench {
  private static final String BODY =
      "{\"item\": \"boots\", \"note\": \"%s\"}".formatted("x".repeat(200));
  private static final int VIEW_SAMPLES = 5;
  private static final int FILL_BATCH = 10_000;

  /** For one message, and for a batch. */
  private record Call(String one, String many) {
    static Call read(Properties keys, String name) {
      return new Call(keys.getProperty(name + "-one"), keys.getProperty(name + "-many"));
    }

    String forCount(int count) {
      return fillIn(count == 1 ? one : many, count);
    }
  }

  /**
   * A queue's statements. In them, BODY is a message, COUNT is how many to handle, and IDS is a
   * query for the text ids of the messages to acknowledge.
   *
   * @param list the ids of the first COUNT messages
   * @param unfinished a row for as long as work is left in the background
   */
  private record Contender(
      String name,
      String setUp,
      Call send,
      String list,
      Call acknowledge,
      Call receive,
      String depth,
      String unfinished) {
    static Contender read(Path file) throws IOException {
      Properties keys = new Properties();
      try (Reader in = Files.newBufferedReader(file)) {
        keys.load(in);
      }
      return new Contender(
          keys.getProperty("name"),
          Files.readString(file.resolveSibling(keys.getProperty("set-up-file"))),
          Call.read(keys, "send"),
          keys.getProperty("list"),
          Call.read(keys, "acknowledge"),
          Call.read(keys, "receive"),
          keys.getProperty("depth"),
          "select where false");
    }
  }

  private static final Contender LETO =
      new Contender(
          "Leto",
          "select",
          new Call(
              "select leto.send('q', BODY)",
              "select leto.send_all('q', array_fill(BODY::text, array[COUNT]))"),
          "select receipt from leto.messages where queue = 'q' limit COUNT",
          new Call("select leto.acknowledge((IDS))", "select leto.acknowledge_all(array(IDS))"),
          new Call("select * from leto.receive('q')", "select * from leto.receive('q', COUNT)"),
          "select depth from leto.queues where name = 'q'",
          "(select id from leto.store_outbox order by id desc limit 1)"
              + " union all (select id from leto.store_claims order by id desc limit 1)");

  private static final String SKIP_LOCKED =
      "delete from jobs where id = any (array("
          + "select id from jobs order by id limit COUNT for update skip locked)) returning *";

  private static final Contender TABLE =
      new Contender(
          "table",
          "create table jobs (id bigserial primary key, body text, sent_at timestamptz default now())",
          new Call(
              "insert into jobs (body) values (BODY)",
              "insert into jobs (body) select BODY from generate_series(1, COUNT)"),
          "select id from jobs order by id limit COUNT",
          new Call(
              "delete from jobs where id = (IDS)::bigint",
              "delete from jobs where id = any (array(IDS)::bigint[])"),
          new Call(SKIP_LOCKED, SKIP_LOCKED),
          "select count(*) from jobs",
          "select where false");

  private record Load(int batch, int clients, int messages) {}

  private static final List<Load> LOADS =
      List.of(
          new Load(1, 1, 4_000),
          new Load(1, 32, 9_600),
          new Load(100, 1, 100_000),
          new Load(100, 32, 96_000));

  private final PrivatePostgres postgres;
  private final TestDatabase database;
  private final BrokerProcess broker;
  private final Statement sql;

  private SqlBench(
      PrivatePostgres postgres, TestDatabase database, BrokerProcess broker, Statement sql) {
    this.postgres = postgres;
    this.database = database;
    this.broker = broker;
    this.sql = sql;
  }

  public static void main(String[] arguments) throws Exception {
    int deep = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 3_000_000;
    List<Contender> contenders = new ArrayList<>(List.of(LETO, TABLE));
    for (int i = 1; i < arguments.length; i++)
      contenders.add(Contender.read(Path.of(arguments[i])));
    try (PrivatePostgres postgres = new PrivatePostgres()) {
      TestDatabase database = postgres.newDatabase();
      try (BrokerProcess broker =
              BrokerProcess.on(database)
                  .yaml("addresses: [{name: q, anycast: [{name: q, consumers: sql}]}]\n")
                  .withoutLeakDetection()
                  .heap("1g")
                  .javaOptions("-XX:TieredStopAtLevel=4")
                  .start();
          Connection connection = postgres.superuser(database.name());
          Statement sql = connection.createStatement()) {
        new SqlBench(postgres, database, broker, sql).run(contenders, deep);
      }
    }
  }

  private void run(List<Contender> contenders, int deep) throws Exception {
    sql.execute("create unlogged table ids (n bigint primary key, id text)");
    for (Contender contender : contenders) sql.execute(contender.setUp());
    System.out.println("Warming up");
    for (Load load : LOADS) measure(LETO, load, 0);
    compare(contenders, 0);
    if (deep == 0) return;

    System.out.println("Filling");
    for (Contender contender : contenders) fill(contender, deep);
    compare(contenders, deep);
    timeView("select * from leto.queues");
    timeView("select * from leto.messages where queue = 'q' order by position limit 20");
  }

  private void compare(List<Contender> contenders, int depth) throws Exception {
    sql.execute("vacuum analyze");
    sql.execute("checkpoint");
    System.out.printf(
        "Depth %d. Messages a second, and CPU for each in us, of send, acknowledge, receive and a whole trip%n",
        depth);
    for (Load load : LOADS) {
      for (Contender contender : contenders) measure(contender, load, depth);
    }
  }

  private void measure(Contender contender, Load load, int depth) throws Exception {
    String count = String.valueOf(load.batch());
    Timing send = time(contender, load, contender.send().forCount(load.batch()));
    Timing received = time(contender, load, contender.receive().forCount(load.batch()));

    fill(contender, load.messages());
    sql.execute(
        "truncate ids; insert into ids select row_number() over () - 1, id from (%s) listed (id); analyze ids"
            .formatted(fillIn(contender.list(), load.messages())));
    Timing acknowledge =
        time(
            contender,
            load,
            "\\set first (:turn * %d + :client_id) * %s\n\\set turn :turn + 1\n"
                    .formatted(load.clients(), count)
                + contender
                    .acknowledge()
                    .forCount(load.batch())
                    .replace(
                        "IDS", "select id from ids where n >= :first and n < :first + " + count));

    try (ResultSet left = sql.executeQuery(contender.depth())) {
      if (!left.next() || left.getLong(1) != depth)
        throw new AssertionError(contender.name() + " has " + left.getLong(1) + " messages left");
    }
    // The trip alone includes the time that the broker takes to catch up.
    double trip = send.secondsToTheEnd() + received.secondsToTheEnd();
    System.out.printf(
        "%-6s batch %3d, %2d clients: %s %s %s %s%n",
        contender.name(),
        load.batch(),
        load.clients(),
        send.text(load),
        acknowledge.text(load),
        received.text(load),
        new Timing(trip, trip, send.cpu() + received.cpu()).text(load));
  }

  /** The CPU is that of PostgreSQL and the broker. */
  private record Timing(double seconds, double secondsToTheEnd, double cpu) {
    String text(Load load) {
      return "%7.0f (%4.0f)".formatted(load.messages() / seconds, cpu * 1e6 / load.messages());
    }
  }

  private Timing time(Contender contender, Load load, String script) throws Exception {
    double cpuBefore = cpu();
    int turns = load.messages() / load.batch() / load.clients();
    Pgbench run =
        Pgbench.run(
            postgres,
            database,
            script,
            "-c",
            load.clients(),
            "-t",
            turns,
            "-M",
            "prepared",
            "-D",
            "turn=0");
    long endedNanos = System.nanoTime();
    awaitBackground(contender);
    double lag = (System.nanoTime() - endedNanos) / 1e9;
    return new Timing(run.seconds(), run.seconds() + lag, cpu() - cpuBefore);
  }

  private void awaitBackground(Contender contender) throws SQLException, InterruptedException {
    for (; ; Thread.sleep(10)) {
      try (ResultSet row = sql.executeQuery(contender.unfinished())) {
        if (!row.next()) return;
      }
    }
  }

  private void fill(Contender contender, int count) throws SQLException, InterruptedException {
    for (int left = count; left > 0; left -= FILL_BATCH) {
      sql.execute(contender.send().forCount(Math.min(left, FILL_BATCH)));
      awaitBackground(contender);
    }
  }

  private void timeView(String query) throws SQLException {
    System.out.print(query + ", in a new session and then again:");
    try (Connection connection = database.connect();
        Statement statement = connection.createStatement()) {
      for (int i = 0; i < VIEW_SAMPLES; i++) {
        long beganNanos = System.nanoTime();
        statement.execute(query);
        System.out.printf(" %.0f", (System.nanoTime() - beganNanos) / 1e6);
      }
    }
    System.out.println(" ms");
  }

  private double cpu() throws IOException {
    return Proc.treeCpu(broker.pid()) + Proc.treeCpu(postgres.pid());
  }

  private static String fillIn(String statement, int count) {
    return statement.replace("COUNT", String.valueOf(count)).replace("BODY", "'" + BODY + "'");
  }
}
