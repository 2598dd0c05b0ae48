package io.letomq.it.sql;

import static io.letomq.it.sql.Sql.acknowledge;
import static io.letomq.it.sql.Sql.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Setup;
import io.letomq.it.harness.Wait;
import io.letomq.it.stomp.RawStomp;
import io.letomq.testkit.PrivatePostgres;
import io.letomq.testkit.TestDatabase;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Competing consumers keep a ledger while they, the live broker and the database crash. */
class ExactlyOnceTest {
  private static final int ROUNDS = 5;
  private static final int PAYMENTS_A_ROUND = 120;
  private static final List<Integer> ISOLATIONS =
      List.of(
          Connection.TRANSACTION_READ_COMMITTED,
          Connection.TRANSACTION_READ_COMMITTED,
          Connection.TRANSACTION_REPEATABLE_READ,
          Connection.TRANSACTION_SERIALIZABLE);

  private final AtomicInteger booked = new AtomicInteger();
  private final AtomicInteger crashesAfterCommit = new AtomicInteger();
  private final AtomicInteger repeats = new AtomicInteger();
  private volatile boolean ended;

  @Test
  void eachPaymentIsBookedAndAnsweredOnce() throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    try (PrivatePostgres server = new PrivatePostgres();
        BrokerProcess one = node(server.newDatabase()).start();
        BrokerProcess other = node(one.database()).create().launch()) {
      TestDatabase database = one.database();
      List<BrokerProcess> nodes = List.of(one, other);
      other.awaitOutput("Standing by");
      rows(database, "create table ledger (payment integer not null)");
      List<Future<?>> consumers = new ArrayList<>();
      for (int i = 0; i < ISOLATIONS.size(); i++) {
        Random random = new Random(i);
        int isolation = ISOLATIONS.get(i);
        consumers.add(threads.submit(() -> consume(nodes, isolation, random)));
      }

      for (int round = 0; round < ROUNDS; round++) {
        int first = round * PAYMENTS_A_ROUND;
        int target = booked.get() + PAYMENTS_A_ROUND / 3;
        rows(
            database,
            """
            select leto.send(case n %% 2 when 0 then 'payments.prompt' else 'payments.delayed' end, n::text)
            from generate_series(%d, %d) n"""
                .formatted(first, first + PAYMENTS_A_ROUND - 1));
        Wait.until("bookings", () -> booked.get() >= target);
        Wait.until("a live node", () -> one.listening() || other.listening());
        BrokerProcess broker = one.listening() ? one : other;
        if (round == 1 || round == 3) server.crash();
        if (round == 0 || round == 2 || round == 3) broker.kill();
        if (round == 1 || round == 3) server.start();
        if (!broker.alive()) broker.launch();
      }

      String unfinished =
          """
          select 1 from leto.outbox union all select 1 from leto.store_claims
          union all select 1 from leto.messages where queue like 'payments.%'""";
      Wait.until("the last payment", () -> rows(database, unfinished).isEmpty());
      ended = true;
      for (Future<?> consumer : consumers) consumer.get();

      List<String> all =
          IntStream.range(0, ROUNDS * PAYMENTS_A_ROUND).mapToObj(String::valueOf).toList();
      assertThat(rows(database, "select payment from ledger order by 1")).isEqualTo(all);
      assertThat(rows(database, "select body_text::integer from leto.messages order by 1"))
          .isEqualTo(all);
      assertThat(
              rows(database, "select 1 from leto.store_records where space = 'settled-receipts'"))
          .isEmpty();
      assertThat(crashesAfterCommit).hasPositiveValue();
      assertThat(repeats).hasPositiveValue();
    } finally {
      ended = true;
      threads.shutdownNow();
    }
  }

  private static Setup node(TestDatabase database) {
    return BrokerProcess.on(database)
        .sharedStore()
        .haKeys("lease: 3s")
        .yaml(
            """
            address-settings:
              - {match: "payments.*", sql-receipts: true, max-delivery-attempts: -1}
              - {match: "payments.delayed", redelivery-delay: 2ms}
            """);
  }

  private boolean consume(List<BrokerProcess> nodes, int isolation, Random random)
      throws InterruptedException {
    while (!ended) {
      BrokerProcess broker = nodes.get(nodes.get(0).listening() ? 0 : 1);
      try (Connection sql = broker.database().connect();
          RawStomp stomp = RawStomp.connect(broker.port())) {
        sql.setAutoCommit(false);
        sql.setTransactionIsolation(isolation);
        for (String queue : List.of("prompt", "delayed"))
          stomp.write(
              "SUBSCRIBE",
              "",
              "id:" + queue,
              "destination:/queue/payments." + queue,
              "ack:client-individual",
              "consumer-window-size:0");
        stomp.flush();
        workUntilCrash(stomp, sql, random);
      } catch (IOException | SQLException | AssertionError outage) {
        Thread.sleep(50);
      }
    }
    return true;
  }

  private void workUntilCrash(RawStomp stomp, Connection sql, Random random)
      throws IOException, SQLException {
    while (!ended) {
      if (!stomp.awaitInput(Duration.ofMillis(100))) continue;
      RawStomp.Frame payment = stomp.message();
      boolean isNew = acknowledge(sql, payment.header("_LETO_RECEIPT"));
      if (isNew) book(sql, payment.text());
      else repeats.incrementAndGet();
      if (random.nextInt(30) == 0) return;
      sql.commit();
      if (isNew) booked.incrementAndGet();
      if (random.nextInt(10) == 0) {
        crashesAfterCommit.incrementAndGet();
        return;
      }
      stomp.write("ACK", "", "id:" + payment.header("ack")).flush();
    }
  }

  private static void book(Connection sql, String payment) throws SQLException {
    try (PreparedStatement work =
        sql.prepareStatement(
            "insert into ledger values (?::integer) returning leto.send('answers', payment::text)")) {
      work.setString(1, payment);
      work.execute();
    }
  }
}
