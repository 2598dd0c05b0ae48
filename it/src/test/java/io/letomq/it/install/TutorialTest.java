package io.letomq.it.install;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Wait;
import io.letomq.testkit.Commands;
import io.letomq.testkit.Ports;
import io.letomq.testkit.Scratch;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * Runs each sh block of docs/tutorial.md, and expects the text block that follows it. The database
 * and the ports are the test's own.
 */
class TutorialTest {
  private static final Pattern STEP =
      Pattern.compile(
          "```sh\n([^`]*)\n```(?:(?:(?!```).)*+```text\n([^`]*)\n```)?", Pattern.DOTALL);
  private static final Pattern PORT = Pattern.compile("(?<=127\\.0\\.0\\.1:)\\d+");

  private final Scratch folder = new Scratch("tutorial");
  private final TestDatabase database = TestPostgres.newDatabase();
  private final List<Background> nodes = new ArrayList<>();

  @AfterEach
  void close() {
    nodes.forEach(Background::close);
    folder.close();
  }

  @Test
  void everyStepDoesWhatThePageSays() throws IOException {
    String page = Files.readString(BrokerProcess.CHECKOUT.resolve("docs/tutorial.md"));
    for (MatchResult step : STEP.matcher(page).results().toList()) {
      follow(step.group(1), step.group(2) == null ? "" : step.group(2));
    }
    assertThat(nodes).hasSize(2);
    assertThat(nodes.get(0).awaitExit()).as("the killed node").isNotZero();
    assertThat(nodes.get(1).awaitExit()).as("the stopped node").isZero();
  }

  private void follow(String commands, String expected) throws IOException {
    if (commands.endsWith("/bin/leto run")) {
      useFreePorts(folder.resolve(commands.substring(0, commands.indexOf('/'))));
      nodes.add(new Background(shell(commands), expected));
      return;
    }
    Commands.Result result = Commands.attempt(shell(commands), "");
    assertThat(result.exit()).as(commands + "\n" + result.output()).isZero();
    if (commands.endsWith("/bin/leto kill")) {
      Wait.until("the takeover", () -> nodes.get(1).output().contains(expected));
    } else if (!expected.isEmpty()) {
      assertThat(result.stdout()).as(commands).isEqualToNormalizingWhitespace(expected);
    }
  }

  private ProcessBuilder shell(String commands) {
    ProcessBuilder shell = Commands.of("sh", "-ec", commands).directory(folder.path().toFile());
    Map<String, String> variables = shell.environment();
    variables.put("PATH", BrokerProcess.LAUNCHER.getParent() + ":" + System.getenv("PATH"));
    variables.put("DB_URL", database.url());
    variables.put("DB_USER", database.user());
    variables.put("LETO_DB_PASSWORD", database.password());
    return shell;
  }

  private static void useFreePorts(Path instance) throws IOException {
    Path file = instance.resolve("etc/broker.yaml");
    List<String> lines = new ArrayList<>();
    for (String line : Files.readAllLines(file)) {
      lines.add(
          line.contains("jdbc:") ? line : PORT.matcher(line).replaceAll(port -> "" + Ports.free()));
    }
    Files.write(file, lines);
  }
}
