package io.letomq.it.migration;

import static io.letomq.it.migration.DataCommands.failed;
import static io.letomq.it.migration.DataCommands.migrateTo;
import static io.letomq.it.migration.DataCommands.succeeded;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import io.letomq.testkit.Commands;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestPostgres;
import io.letomq.testkit.store.Samples;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.json.JsonMapper;

class MigrationTest {
  private static final byte[] LARGE = Samples.bytes(1, 3 << 20);
  private static final long PATIENCE_MS = Wait.PATIENCE.toMillis();

  @TempDir Path folder;

  @Test
  void theManualsExamplesMoveARunningBrokerBackItUpAndRestoreIt() throws Exception {
    TestDatabase database = TestPostgres.newDatabase();
    try (BrokerProcess broker = BrokerProcess.on(Store.JOURNAL).yaml("# Ours.").start();
        BrokerProcess restored = BrokerProcess.on(Store.JOURNAL).create()) {
      leaveMessagesIn(broker);

      String output = String.join("", runExamples(broker, database));

      assertThat(output)
          .contains(
              "Estimated time", "The broker now runs on " + database.url(), "The archive is sound.")
          .contains(
              "message queue=\"orders\"",
              "text=\"заказ 1\"",
              "deliveryCount=1",
              "The store is sound.");
      assertThat(Files.readString(broker.configFile())).contains("# Ours.", database.url());
      assertThat(
              output
                  + broker.output()
                  + Files.readString(broker.configFile())
                  + Files.readString(broker.instance().resolve("log/audit.log")))
          .doesNotContain(database.password(), "need a restart");
      assertThat(succeeded(broker.leto("--instance", folder.resolve("restored"), "data", "check")))
          .isEqualTo(succeeded(broker.leto("data", "check")));
      succeeded(restored.leto("data", "import", folder.resolve("orders.leto")));
      findMessagesIn(broker.start());
      findMessagesIn(restored.start());
    }
  }

  @Test
  void aStoppedBrokersStoreMovesAndCanBeReinstated() throws Exception {
    try (BrokerProcess source = BrokerProcess.on(Store.JOURNAL).start();
        BrokerProcess target = BrokerProcess.on(Store.POSTGRES).start()) {
      leaveMessagesIn(source);
      assertThat(failed(source.leto(migrateTo(target)))).containsIgnoringCase("in use");
      source.stop();
      failed(source.leto(migrateTo(target)));
      target.stop();

      assertThat(succeeded(source.leto(migrateTo(target))))
          .contains("type: jdbc", target.database().url())
          .doesNotContain(target.database().password());

      assertThat(
              new JsonMapper()
                  .readTree(succeeded(target.leto("data", "print", "--json", "--queue", "later")))
                  .get(1)
                  .has("deliverAt"))
          .isTrue();
      assertThat(source.launch().awaitExit()).isNotZero();
      assertThat(source.output()).contains("retired", target.database().url(), "data reinstate");
      assertThat(succeeded(source.leto("data", "reinstate"))).contains("in service again");
      assertThat(failed(source.leto(migrateTo(target.database(), "--dry-run"))))
          .contains("not empty");
      assertThat(failed(source.leto(migrateTo(target)))).contains("not empty");
      findMessagesIn(source.start());
      findMessagesIn(target.start());
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"JOURNAL", "POSTGRES"})
  void aMigrationKilledHalfwayLeavesATargetThatWillNotServeUntilARepeatFinishesIt(Store kind)
      throws Exception {
    int messages = 40_000;
    try (BrokerProcess source = FilledJournal.with(messages);
        BrokerProcess target = BrokerProcess.on(kind).create()) {
      String untouched = succeeded(source.leto("data", "check"));
      Path output = folder.resolve("output");
      Process first =
          source
              .command(migrateTo(target))
              .redirectErrorStream(true)
              .redirectOutput(output.toFile())
              .start();
      try {
        Wait.until(
            "the first messages in the target",
            () -> Files.readString(output).contains("Copying") && hasBegun(target));
      } finally {
        first.destroyForcibly().waitFor();
      }

      assertThat(target.launch().awaitExit()).isNotZero();
      assertThat(target.output()).contains("not finished", "leto data migrate");
      assertThat(succeeded(source.leto(migrateTo(target)))).contains("messages: " + messages + ",");
      assertThat(succeeded(source.leto("data", "check"))).isEqualTo(untouched);
      try (Connection connection = target.start().connect(Client.AMQP)) {
        Session session = connection.createSession();
        MessageConsumer orders = session.createConsumer(session.createQueue(Samples.ADDRESS));
        for (long n = 2; n < 1000; n++)
          assertThat(orders.receive(PATIENCE_MS).getLongProperty("n")).isEqualTo(n);
      }
    }
  }

  @Test
  void checkNamesAFlippedBitAndSalvageKeepsTheRest() throws Exception {
    try (BrokerProcess broker = FilledJournal.with(6000)) {
      Path segment;
      try (Stream<Path> files = Files.list(broker.instance().resolve("data/journal"))) {
        segment =
            files
                .filter(file -> file.toFile().length() > 5_000_000)
                .sorted()
                .findFirst()
                .orElseThrow();
      }
      byte[] bytes = Files.readAllBytes(segment);
      bytes[1_000_000] ^= 1;
      Files.write(segment, bytes);

      assertThat(failed(broker.leto("data", "check")))
          .contains(segment.getFileName().toString(), "leto data salvage");
      failed(broker.leto("data", "export", folder.resolve("archive")));
      assertThat(folder).isEmptyDirectory();
      assertThat(succeeded(broker.leto("data", "salvage", "--to", folder.resolve("kept"))))
          .contains("Lost: ", "directory: " + folder.resolve("kept"));
    }
  }

  private List<String> runExamples(BrokerProcess source, TestDatabase database) throws IOException {
    String manual = Files.readString(BrokerProcess.CHECKOUT.resolve("docs/migration.md"));
    return Pattern.compile("(?s)```sh\n(.*?)```")
        .matcher(manual)
        .results()
        .map(
            example -> {
              ProcessBuilder shell =
                  source
                      .command()
                      .command("sh", "-ec", example.group(1))
                      .directory(folder.toFile());
              shell
                  .environment()
                  .put("PATH", BrokerProcess.LAUNCHER.getParent() + ":" + System.getenv("PATH"));
              shell
                  .environment()
                  .putAll(
                      Map.of(
                          "DB_URL",
                          database.url(),
                          "DB_USER",
                          database.user(),
                          "DB_PASSWORD",
                          database.password()));
              return succeeded(Commands.attempt(shell, ""));
            })
        .toList();
  }

  private static boolean hasBegun(BrokerProcess target) throws Exception {
    if (target.database() == null) return true;
    try (var sql = target.database().connect();
        var rows = sql.createStatement().executeQuery("select from leto.messages limit 1")) {
      return rows.next();
    }
  }

  private static void leaveMessagesIn(BrokerProcess broker) throws JMSException {
    try (Connection connection = broker.connect(Client.AMQP)) {
      Session session = connection.createSession();
      for (int n = 1; n <= 3; n++) sendOrder(session, n);
      for (String name : List.of("audit", "billing"))
        session.createSharedDurableConsumer(session.createTopic("files"), name).close();
      BytesMessage large = session.createBytesMessage();
      large.writeBytes(LARGE);
      session.createProducer(session.createTopic("files")).send(large);
      MessageProducer later = session.createProducer(session.createQueue("later"));
      later.setDeliveryDelay(Duration.ofDays(1).toMillis());
      later.send(session.createTextMessage("not yet"));
      Session failing = connection.createSession(Session.SESSION_TRANSACTED);
      MessageConsumer once = failing.createConsumer(failing.createQueue("orders"));
      assertThat(once.receive(PATIENCE_MS)).isNotNull();
      failing.rollback();
      failing.close();
    }
  }

  private static void findMessagesIn(BrokerProcess broker) throws JMSException {
    try (Connection connection = broker.connect(Client.AMQP)) {
      Session session = connection.createSession();
      sendOrder(session, 3);
      sendOrder(session, 4);
      MessageConsumer orders = session.createConsumer(session.createQueue("orders"));
      for (int n = 1; n <= 4; n++) {
        Message order = orders.receive(PATIENCE_MS);
        assertThat(order.getBody(String.class)).isEqualTo("заказ " + n);
        if (n == 1) assertThat(order.getJMSRedelivered()).isTrue();
      }
      for (String name : List.of("audit", "billing")) {
        assertThat(
                session
                    .createSharedDurableConsumer(session.createTopic("files"), name)
                    .receive(PATIENCE_MS)
                    .getBody(byte[].class))
            .isEqualTo(LARGE);
      }
      assertThat(session.createConsumer(session.createQueue("later")).receiveNoWait()).isNull();
    }
  }

  private static void sendOrder(Session session, int n) throws JMSException {
    Message order = session.createTextMessage("заказ " + n);
    order.setStringProperty("_AMQ_DUPL_ID", "order-" + n);
    session.createProducer(session.createQueue("orders")).send(order);
  }
}
