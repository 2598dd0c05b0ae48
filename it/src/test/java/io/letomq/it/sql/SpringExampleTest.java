package io.letomq.it.sql;

import static io.letomq.it.sql.Sql.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Wait;
import io.letomq.testkit.Commands;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestPostgres;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Builds examples/spring-boot with Maven, and runs it with the settings of docs/sql.md. */
class SpringExampleTest {
  private static final Path EXAMPLE = BrokerProcess.CHECKOUT.resolve("examples/spring-boot");
  static final Path SOURCE = EXAMPLE.resolve("src/main/java/example/Payments.java");

  @Test
  void itBooksAndAnnouncesEachPaymentOnceAndNeitherForOneThatFails(@TempDir Path folder)
      throws Exception {
    Path project = folder.resolve("project");
    Commands.run("cp", "-R", EXAMPLE, project);
    Commands.run("mvn", "-B", "-q", "-f", project, "-Dmaven.test.skip", "package");
    String settings =
        Pattern.compile("(?s)```yaml\n(address-settings:[^`]*sql-receipts[^`]*)```")
            .matcher(Files.readString(BrokerProcess.CHECKOUT.resolve("docs/sql.md")))
            .results()
            .findFirst()
            .orElseThrow()
            .group(1);
    TestDatabase database = TestPostgres.newDatabase();
    try (BrokerProcess broker = BrokerProcess.on(database).yaml(settings).start()) {
      rows(
          database,
          "select leto.send('payments', body) from unnest('{1, no JSON, 2}'::text[]) body");
      ProcessBuilder command =
          Commands.of(
              Path.of(System.getProperty("java.home"), "bin", "java"),
              "-XX:TieredStopAtLevel=1",
              "-jar",
              project.resolve("target/payments-example-1.jar"));
      command
          .environment()
          .putAll(
              Map.of(
                  "LETO_PORT", String.valueOf(broker.port()),
                  "LETO_USER", BrokerProcess.USER,
                  "LETO_PASSWORD", BrokerProcess.PASSWORD,
                  "SPRING_DATASOURCE_URL", database.url(),
                  "SPRING_DATASOURCE_USERNAME", database.user(),
                  "SPRING_DATASOURCE_PASSWORD", database.password()));
      Path output = folder.resolve("output");
      Process service = command.redirectErrorStream(true).redirectOutput(output.toFile()).start();
      String messages = "select queue, body_text from leto.messages where queue <> 'payments'";
      try {
        Wait.until("the results", () -> rows(database, messages).size() >= 3 || !service.isAlive());
      } finally {
        service.destroyForcibly().waitFor();
      }
      assertThat(rows(database, messages))
          .as(Files.readString(output))
          .containsExactlyInAnyOrder("payments.booked|1", "payments.booked|2", "DLQ|no JSON");
      assertThat(rows(database, "select payment from bookings"))
          .containsExactlyInAnyOrder("1", "2");
    }
  }
}
