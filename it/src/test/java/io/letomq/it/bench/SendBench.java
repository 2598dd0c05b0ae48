package io.letomq.it.bench;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Wait;
import io.letomq.it.stomp.RawStomp;
import io.letomq.testkit.PrivatePostgres;
import io.letomq.testkit.TestDatabase;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.Random;

/**
 * Compares an order transaction that calls leto.send with one that has a plain insert in its place,
 * while a broker routes, and measures how soon an idle broker delivers. See bin/bench-send.
 */
public final class SendBench {
  private static final int CLIENTS = 32;
  private static final int IDLE_SECONDS = 3;
  private static final int LATENCY_SAMPLES = 100;
  private static final String EVENT =
      "'orders.placed', '{\"item\": \"boots\", \"note\": \"%s\"}', '{\"region\": \"EU\", \"amount\": 250}'"
          .formatted("x".repeat(200));
  private static final String ORDER =
      """
      \\set customer random(1, 100000)
      begin;
      insert into orders (customer, amount) values (:customer, 250);
      %s;
      commit;
      """;

  private final PrivatePostgres postgres;
  private final TestDatabase database;
  private final BrokerProcess broker;
  private final Statement sql;

  /** The clock is pgbench's, and the CPU includes routing what was left when it ended. */
  private record Trial(long transactions, Usage usage) {
    static final Trial NONE = new Trial(0, new Usage(0, 0, 0, 0));

    Trial plus(Trial other) {
      return new Trial(transactions + other.transactions, usage.plus(other.usage));
    }

    double rate() {
      return transactions / usage.clock();
    }

    void print(String name) {
      Usage each = usage.per(transactions);
      System.out.printf(
          "%-14s %6.0f a second; CPU for each: PostgreSQL %4.0f us, broker %3.0f us%n",
          name, rate(), each.database() * 1e6, each.broker() * 1e6);
    }
  }

  private SendBench(
      PrivatePostgres postgres, TestDatabase database, BrokerProcess broker, Statement sql) {
    this.postgres = postgres;
    this.database = database;
    this.broker = broker;
    this.sql = sql;
  }

  public static void main(String[] arguments) throws Exception {
    int seconds = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 5;
    int rounds = arguments.length > 1 ? Integer.parseInt(arguments[1]) : 3;
    String protocol = arguments.length > 2 ? arguments[2] : "prepared";
    try (PrivatePostgres postgres = new PrivatePostgres()) {
      TestDatabase database = postgres.newDatabase();
      try (BrokerProcess broker =
              BrokerProcess.on(database)
                  .withoutLeakDetection()
                  .heap("1g")
                  .javaOptions("-XX:TieredStopAtLevel=4")
                  .start();
          Connection connection = database.connect();
          Statement sql = connection.createStatement()) {
        SendBench bench = new SendBench(postgres, database, broker, sql);
        bench.compare(seconds, rounds, protocol);
        bench.measureIdleBroker();
      }
    }
  }

  private void compare(int seconds, int rounds, String protocol) throws Exception {
    sql.execute(
        """
        create table orders (id bigserial primary key, customer integer, amount numeric, placed_at timestamptz default now());
        create table events (id bigserial primary key, address text, body text, properties jsonb, sent_at timestamptz default now())""");
    String insert =
        ORDER.formatted("insert into events (address, body, properties) values (" + EVENT + ")");
    String send = ORDER.formatted("select leto.send(" + EVENT + ")");
    Trial warmUp = run(send, 3 * seconds, protocol);
    Trial inserts = Trial.NONE;
    Trial sends = Trial.NONE;
    for (int turn = 0; turn < 2 * rounds; turn++) {
      // Insert, send, send, insert: a drift of the machine then falls on both.
      boolean sending = (turn + 1) % 4 >= 2;
      Trial trial = run(sending ? send : insert, seconds, protocol);
      trial.print(sending ? "send" : "insert");
      if (sending) sends = sends.plus(trial);
      else inserts = inserts.plus(trial);
    }
    long routed = number("select depth from leto.queues where name = 'orders.placed'");
    long sent = warmUp.transactions() + sends.transactions();
    if (routed != sent) throw new AssertionError(sent + " were sent, and " + routed + " routed");
    inserts.print("all inserts");
    sends.print("all sends");
    System.out.printf(
        "send reaches %.0f%% of the plain insert%n", 100 * sends.rate() / inserts.rate());
  }

  private Trial run(String script, int seconds, String protocol) throws Exception {
    Usage before = usage();
    Pgbench run =
        Pgbench.run(postgres, database, script, "-c", CLIENTS, "-M", protocol, "-T", seconds);
    long transactions = run.transactions();
    double rate = transactions / run.seconds();
    long left = number("select count(*) from leto.outbox");
    if (left > rate) System.out.printf("The broker fell behind by %d messages%n", left);
    Wait.until("the outbox to drain", () -> number("select count(*) from leto.outbox") == 0);
    Usage used = usage().since(before);
    return new Trial(
        transactions, new Usage(transactions / rate, used.broker(), used.database(), 0));
  }

  private void measureIdleBroker() throws Exception {
    double[] latenciesMs = new double[LATENCY_SAMPLES];
    Random pauses = new Random(1);
    try (RawStomp consumer = RawStomp.connect(broker.port())) {
      consumer.subscribe("/queue/idle");
      for (int i = 0; i < latenciesMs.length; i++) {
        Thread.sleep(50 + pauses.nextInt(50));
        sql.execute("select leto.send('idle', 'x')");
        long committedNanos = System.nanoTime();
        consumer.message();
        latenciesMs[i] = (System.nanoTime() - committedNanos) / 1e6;
      }
    }
    Arrays.sort(latenciesMs);
    System.out.printf(
        "From commit to consumer when idle: median %.0f ms, p95 %.0f ms, most %.0f ms%n",
        latenciesMs[LATENCY_SAMPLES / 2],
        latenciesMs[LATENCY_SAMPLES * 95 / 100],
        latenciesMs[LATENCY_SAMPLES - 1]);

    Usage before = usage();
    Thread.sleep(IDLE_SECONDS * 1000L);
    Usage idle = usage().since(before).per(IDLE_SECONDS);
    System.out.printf(
        "Of one core when idle: PostgreSQL %.1f%%, broker %.1f%%%n",
        idle.database() * 100, idle.broker() * 100);
  }

  private Usage usage() throws IOException {
    return new Usage(0, Proc.treeCpu(broker.pid()), Proc.treeCpu(postgres.pid()), 0);
  }

  private long number(String query) throws SQLException {
    try (ResultSet row = sql.executeQuery(query)) {
      row.next();
      return row.getLong(1);
    }
  }
}
