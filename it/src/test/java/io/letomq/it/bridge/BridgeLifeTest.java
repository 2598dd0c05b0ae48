package io.letomq.it.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.embedded.Leto;
import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Setup;
import io.letomq.it.harness.Store;
import io.letomq.testkit.Commands;
import io.letomq.testkit.Relay;
import io.letomq.testkit.Scratch;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Packaged brokers with a bridge between them: killed, failed over, migrated and reconfigured. */
@ExtendWith(WatchForLeaks.class)
class BridgeLifeTest {
  private static final int MESSAGES = 6_000;

  @Test
  void killsFailoverAndMigrationNeitherLoseNorDoubleNorReorder() throws Exception {
    TestDatabase database = TestPostgres.newDatabase();
    try (BrokerProcess first = node(database).start();
        BrokerProcess second = node(database).create().launch();
        Relay toFirst = new Relay(first.port());
        Relay toSecond = new Relay(second.port());
        BrokerProcess branch = BrokerProcess.on(Store.JOURNAL).create()) {
      String both =
          "amqp://127.0.0.1:%d, amqp://127.0.0.1:%d".formatted(toFirst.port(), toSecond.port());
      append(branch, "bridges:\n" + Site.bridge("out", "in", both, "window: 100"));
      Site source = new Site(branch.start().port());
      Site firstSite = new Site(first.port());
      Site secondSite = new Site(second.port());

      leaveInDoubt(source, toFirst, firstSite, 0);
      branch.kill();
      toFirst.heal();
      branch.start();

      leaveInDoubt(source, toFirst, firstSite, 1000);
      first.kill();
      toFirst.heal();
      second.awaitLive();

      leaveInDoubt(source, toSecond, secondSite, 2000);
      branch.kill();
      toSecond.heal();
      renumber(branch);
      branch.start();

      toSecond.delay(Duration.ofMillis(10));
      source.send("out", Site.numbers(3000, MESSAGES));
      secondSite.awaitMoreThan("in", 3000);
      branch.killAndRestart();
      source.awaitDepth("out", 0);
      secondSite.expect("in", Site.numbers(0, MESSAGES));
    }
  }

  @Test
  void aWrongPasswordAndARefusedAddressAreToldOnceAndMendedWithoutARestart() throws Exception {
    String closed = "address-settings: [{match: nowhere, auto-create-addresses: false}]";
    try (Scratch folder = new Scratch("hq");
        Leto hq = Embedded.start(folder.resolve("hq"), closed);
        BrokerProcess branch = BrokerProcess.on(Store.JOURNAL).create()) {
      String plain = Files.readString(branch.configFile());
      String right = Site.bridge("a", "in.a", hq.port(), "");
      append(
          branch,
          "bridges:\n"
              + right.replace(BrokerProcess.PASSWORD, "hush-wrong")
              + Site.bridge("b", "nowhere", hq.port(), ""));
      Site source = new Site(branch.start().port());
      source.send("a", List.of("1", "2"));
      source.send("b", List.of("3"));
      branch.awaitOutput("The login of user 'admin' was refused");
      branch.awaitOutput("refuses the address 'nowhere'");
      assertThat(branch.leto("config", "check").output())
          .contains("nowhere")
          .doesNotContain("hush-wrong", BrokerProcess.PASSWORD);
      assertThat(source.depth("a") + source.depth("b")).isEqualTo(3);

      Files.writeString(branch.configFile(), plain + "bridges:\n" + right);
      new Site(hq.port()).expect("in.a", List.of("1", "2"));
      source.expect("b", List.of("3"));
      assertThat(branch.stop()).isZero();
      assertThat(branch.output())
          .containsOnlyOnce("was refused")
          .containsOnlyOnce("refuses the address")
          .containsOnlyOnce("Bridge 'a' has no link")
          .contains("Bridge 'a' is linked")
          .doesNotContain("hush-wrong", BrokerProcess.PASSWORD, "ERROR");
    }
  }

  /** Sends a thousand more, of which some arrive without the sender learning of it. */
  private static void leaveInDoubt(Site source, Relay relay, Site target, int from)
      throws Exception {
    source.send("out", Site.numbers(from, from + 1));
    source.awaitDepth("out", 0);
    relay.loseReplies();
    source.send("out", Site.numbers(from + 1, from + 1000));
    target.awaitMoreThan("in", from + 1);
  }

  /** Copies the store into one that has been used, which gives every message another id. */
  private static void renumber(BrokerProcess broker) throws IOException {
    Path archive = broker.instance().resolve("archive");
    assertThat(broker.leto("data", "export", archive).exit()).isZero();
    Commands.run("rm", "-r", broker.instance().resolve("data"));
    broker.start().stop();
    Commands.Result imported = broker.leto("data", "import", archive);
    assertThat(imported.exit()).as(imported.output()).isZero();
  }

  private static Setup node(TestDatabase database) {
    return BrokerProcess.on(database).sharedStore().haKeys("lease: 5s");
  }

  private static void append(BrokerProcess broker, String yaml) throws IOException {
    Files.writeString(broker.configFile(), yaml, StandardOpenOption.APPEND);
  }
}
