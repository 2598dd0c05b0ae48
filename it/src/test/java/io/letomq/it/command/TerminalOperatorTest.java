package io.letomq.it.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import io.letomq.it.operations.ApiClient;
import io.letomq.testkit.Commands.Result;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestPostgres;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What an operator who has only a terminal sees and changes on one broker. */
class TerminalOperatorTest {
  private static BrokerProcess broker;
  private static ApiClient api;

  @BeforeAll
  static void start() throws IOException {
    broker = BrokerProcess.on(Store.JOURNAL).start().awaitOutput("is live");
    api = new ApiClient(broker);
  }

  @AfterAll
  static void stop() {
    broker.close();
  }

  @Test
  void aFilterFindsTypedPropertiesAndTheHeadersShowThem() throws Exception {
    api.call("POST", "/addresses/typed/messages", "{`text`: `other`, `properties`: {`n`: `5`}}");
    broker.leto(
        "send",
        "typed",
        "wanted",
        "--property=note=it's\ntwo lines",
        "--int-property=n=5",
        "--long-property=id=1234567890123461021",
        "--double-property=price=9.5",
        "--boolean-property=paid=true");
    String filter = "n > 4 AND id = 1234567890123461021 AND price < 10 AND paid";
    assertThat(
            broker.leto("receive", "typed", "--count", 1, "--filter", filter, "--headers").output())
        .contains(
            "durable: true\n",
            "property note: 'it''s\\ntwo lines'\n",
            "property n: 5\n",
            "property id: 1234567890123461021\n")
        .endsWith("\n\nwanted\n");
    assertThat(broker.leto("receive", "typed", "--filter", "n >").output())
        .hasLineCount(1)
        .containsIgnoringCase("selector");
    long bytes = api.get("/queues/typed").path("bytes").asLong();
    assertThat(broker.leto("queue", "stat", "typed").stdout())
        .containsPattern("SCHEDULED +BYTES")
        .containsPattern("typed +typed +1 .* 0 +" + bytes);
  }

  @Test
  void anUpdateKeepsTheOtherSettings() throws Exception {
    api.call("POST", "/queues", "{`name`: `tuned`, `settings`: {`ring-size`: `7`}}");
    assertThat(broker.leto("queue", "update", "tuned", "--set", "max-consumers=1"))
        .isEqualTo(new Result(0, "Updated tuned.\n", ""));
    assertThat(api.get("/queues/tuned").path("settings").toString())
        .contains("\"ring-size\":\"7\"", "\"max-consumers\":\"1\"");
  }

  @Test
  void sqlConsumersAreRefusedOnAStoreWithoutReceive() throws Exception {
    api.call("POST", "/queues", "{`name`: `pushed`}");
    for (String[] words : new String[][] {{"create", "pulled"}, {"update", "pushed"}}) {
      Result refused = broker.leto("queue", words[0], words[1], "--set", "consumers=sql");
      assertThat(refused.exit()).isEqualTo(2);
      assertThat(refused.output()).contains("needs the store to be in PostgreSQL");
    }
    assertThat(api.get("/queues").toString()).doesNotContain("pulled", "\"consumers\":\"sql\"");
  }

  @Test
  void aPurgeInATerminalDeletesOnlyWhatItAskedAbout() throws Exception {
    send("doomed", 3);
    assertThat(broker.leto("queue", "purge", "doomed", "--dry-run", "--limit", 2).stdout())
        .isEqualTo("Would delete 2 messages from doomed.\n");
    assertThat(purgeInATerminal("Delete 3 messages from doomed? [y/N]", "n")).isOne();
    assertThat(api.get("/queues/doomed").path("depth").asInt()).isEqualTo(4);
    assertThat(purgeInATerminal("Delete 4 messages from doomed? [y/N]", "y")).isZero();
    assertThat(broker.leto("queue", "purge", "doomed"))
        .isEqualTo(new Result(0, "Deleted 1 message.\n", ""));
  }

  @Test
  void theStatusFailsWhileThereIsAWarning() throws Exception {
    Result well = broker.leto("status");
    assertThat(well.exit()).as(well.output()).isZero();
    assertThat(well.stdout()).containsPattern("Role: +live").containsPattern("Store: +healthy");
    String config = Files.readString(broker.configFile());
    try {
      Files.writeString(broker.configFile(), config + "\nno-such-key: 1\n");
      Wait.until("the warning", () -> !api.get("/node").path("warnings").isEmpty());
      Result troubled = broker.leto("status", "--json");
      assertThat(troubled.exit()).isOne();
      assertThat(troubled.stdout()).contains("no-such-key", "\"healthy\":false");
    } finally {
      Files.writeString(broker.configFile(), config);
    }
  }

  @Test
  void aStandbyNamesTheLiveNodeAndKnowsThatItsUsersAreItsOwn() throws Exception {
    TestDatabase database = TestPostgres.newDatabase();
    try (BrokerProcess live = BrokerProcess.on(database).sharedStore().start();
        BrokerProcess standby = BrokerProcess.on(database).sharedStore().create().launch()) {
      String name = "node-" + live.port();
      standby.awaitOutput(name);
      assertThat(live.leto("status").stdout()).contains("Live node: " + name);
      Result status = standby.leto("status");
      assertThat(status.exit()).as(status.output()).isZero();
      assertThat(status.stdout()).containsPattern("Role: +standby\nLive node: " + name);
      String console = "http://127.0.0.1:" + live.httpPort() + "/";
      assertThat(status.stdout()).contains("Console:   " + console);
      assertThat(standby.leto("queue", "stat").output()).contains("not live", name, console);
      assertThat(standby.leto("send", "q", "x").output()).contains("stands by", name);

      // As in a shell that lacks the broker's secrets.
      Files.writeString(standby.configFile(), "\nlog-format: ${UNSET_HERE}\n", APPEND);
      Result added = standby.leto("user", "add", "shop", "--password", "pw", "--role", "shop");
      assertThat(added.exit()).isZero();
      assertThat(added.output()).contains("The other node lacks the user");
    }
  }

  /** One more message arrives while the question stands. Returns the exit status. */
  private static int purgeInATerminal(String question, String answer) throws Exception {
    Path screen = Files.createTempFile(broker.instance(), "screen", ".txt");
    ProcessBuilder command = broker.command("queue", "purge", "doomed");
    String line = command.command().stream().collect(joining("' '", "'", "'"));
    Process terminal =
        command
            .command("script", "-qec", line, "/dev/null")
            .redirectOutput(screen.toFile())
            .start();
    try (OutputStream keyboard = terminal.getOutputStream()) {
      Wait.until(question, () -> Files.readString(screen).contains(question));
      send("doomed", 1);
      keyboard.write((answer + "\n").getBytes(UTF_8));
      keyboard.flush();
      Wait.until("the command's end", () -> !terminal.isAlive());
      return terminal.exitValue();
    } finally {
      terminal.destroy();
    }
  }

  private static void send(String queue, int count) throws Exception {
    for (int n = 0; n < count; n++)
      api.call("POST", "/addresses/" + queue + "/messages", "{`text`: `x`}");
  }
}
