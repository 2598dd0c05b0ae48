package io.letomq.it.migration;

import static io.letomq.it.migration.DataCommands.failed;
import static io.letomq.it.migration.DataCommands.succeeded;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.LongTest;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import io.letomq.it.operations.ApiClient;
import io.letomq.testkit.Commands;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestPostgres;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import java.io.InputStream;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Backs a packaged broker up while it runs. */
class LiveExportTest {
  private static final int BATCH = 10;

  @TempDir Path folder;

  @Test
  @LongTest
  void theLiveNodeOfAPairExportsWholeTransactionsAndItsStandbySaysWhereToAsk() throws Exception {
    TestDatabase database = TestPostgres.newDatabase();
    Path archive = folder.resolve("archive");
    try (BrokerProcess live = BrokerProcess.on(database).sharedStore().start();
        BrokerProcess standby = BrokerProcess.on(database).sharedStore().create().launch()) {
      AtomicInteger committed = new AtomicInteger();
      AtomicBoolean sending = new AtomicBoolean(true);
      CompletableFuture<Void> sender =
          CompletableFuture.runAsync(() -> sendPairs(live, committed, sending));
      Wait.until("traffic", () -> committed.get() > BATCH);
      standby.awaitOutput("tanding by");
      int before = committed.get();

      succeeded(
          Commands.attempt(
              standby.command(
                  "data",
                  "export",
                  archive,
                  "--url",
                  "http://127.0.0.1:" + live.httpPort(),
                  "--user",
                  BrokerProcess.USER,
                  "--password",
                  BrokerProcess.PASSWORD),
              ""));

      sending.set(false);
      sender.join();
      String totals = succeeded(standby.leto("data", "check", archive));
      assertThat(count(totals, "debits"))
          .isEqualTo(count(totals, "credits"))
          .isBetween(before, committed.get());
      assertThat(count(totals, "debits") % BATCH).isZero();
      assertThat(failed(standby.leto("data", "export", folder.resolve("other"))))
          .contains("not live");
    }
  }

  @Test
  @LongTest
  void anInterruptedExportNeverLooksGood() throws Exception {
    try (BrokerProcess broker = FilledJournal.with(40_000).start()) {
      ApiClient api = new ApiClient(broker);
      Process abandoned = broker.command("data", "export", "-").start();
      abandoned.getInputStream().readNBytes(1000);
      assertThat(failed(broker.leto("data", "export", folder.resolve("second"))))
          .contains("being exported");
      abandoned.getInputStream().close();
      assertThat(abandoned.waitFor()).isEqualTo(1);
      Wait.until(
          "the export's end",
          () -> api.get("/store/transfers/1").path("state").asString().equals("FAILED"));

      broker.send(
          broker
              .adminRequest("/api/users/leaver")
              .PUT(BodyPublishers.ofString("{\"password\": \"leaving\", \"roles\": [\"admin\"]}")));
      Process revoked =
          broker
              .command("data", "export", "-", "--user", "leaver", "--password", "leaving")
              .start();
      revoked.getInputStream().readNBytes(1000);
      broker.send(broker.adminRequest("/api/users/leaver").DELETE());
      Wait.until(
          "the export's end",
          () -> api.get("/store/transfers/2").path("state").asString().equals("CANCELLED"));
      revoked.destroyForcibly();

      Path cut = folder.resolve("cut");
      Process orphaned = broker.command("data", "export", "-").start();
      try (InputStream archive = orphaned.getInputStream()) {
        Files.write(cut, archive.readNBytes(1000));
        broker.kill();
        Files.write(cut, archive.readAllBytes(), APPEND);
      }
      assertThat(orphaned.waitFor()).isEqualTo(1);
      assertThat(orphaned.getErrorStream()).asString(UTF_8).contains("is no backup");
      assertThat(failed(broker.leto("data", "check", cut))).contains("cut short");
      assertThat(folder.toFile().list()).containsExactly("cut");
    }
  }

  @Test
  void anArchiveHasHistoryAndWhatApplicationsWroteInSql() throws Exception {
    String history = "address-settings: [{match: orders, history: 1d}]";
    Path archive = folder.resolve("archive");
    try (BrokerProcess source = BrokerProcess.on(Store.POSTGRES).yaml(history).start();
        BrokerProcess restored = BrokerProcess.on(Store.JOURNAL).yaml(history).create();
        Connection application = source.database().connect();
        Statement sql = application.createStatement()) {
      sql.execute(
          "select leto.send('orders', word) from unnest(array['consumed', 'claimed', 'waiting']) word");
      assertThat(receive(source, 1)).containsExactly("consumed");
      source.stop();
      sql.execute(
          "select leto.acknowledge(receipt) from leto.messages where body_text = 'claimed'");
      sql.execute("select leto.send('orders', 'unrouted')");

      assertThat(succeeded(source.leto("data", "export", archive)))
          .contains("messages: 2,", "messages in history: 1", "outbox rows: 1");
      succeeded(restored.leto("data", "import", archive));

      assertThat(receive(restored.start(), 2)).containsExactly("waiting", "unrouted");
      assertThat(succeeded(restored.leto("queue", "history", "orders")))
          .contains("consumed", "claimed");
    }
  }

  private static List<String> receive(BrokerProcess broker, int count) {
    try (JMSContext context =
        Client.AMQP
            .factory(broker.port(), "jms.prefetchPolicy.all=0")
            .createContext(BrokerProcess.USER, BrokerProcess.PASSWORD)) {
      JMSConsumer orders = context.createConsumer(context.createQueue("orders"));
      return Stream.generate(() -> orders.receiveBody(String.class, Wait.PATIENCE.toMillis()))
          .limit(count)
          .toList();
    }
  }

  private static void sendPairs(
      BrokerProcess broker, AtomicInteger committed, AtomicBoolean sending) {
    try (JMSContext context =
        Client.AMQP
            .factory(broker.port(), "")
            .createContext(
                BrokerProcess.USER, BrokerProcess.PASSWORD, JMSContext.SESSION_TRANSACTED)) {
      while (sending.get()) {
        for (int i = 0; i < 2 * BATCH; i++)
          context
              .createProducer()
              .send(context.createQueue(i < BATCH ? "debits" : "credits"), "entry");
        context.commit();
        committed.addAndGet(BATCH);
      }
    }
  }

  private static int count(String totals, String queue) {
    Matcher line = Pattern.compile("(?m)^ *(\\d+) .* " + queue + "$").matcher(totals);
    assertThat(line.find()).as(totals).isTrue();
    return Integer.parseInt(line.group(1));
  }
}
