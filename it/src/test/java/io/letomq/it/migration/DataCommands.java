package io.letomq.it.migration;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.testkit.Commands;
import io.letomq.testkit.TestDatabase;
import java.util.stream.Stream;

/** Runs {@code leto data} on the instances of a test. */
final class DataCommands {
  private DataCommands() {}

  /** The arguments that migrate into that broker's store, a journal or PostgreSQL. */
  static Object[] migrateTo(BrokerProcess target) {
    return target.database() == null
        ? new Object[] {"data", "migrate", "--to", target.instance().resolve("data/journal")}
        : migrateTo(target.database());
  }

  static Object[] migrateTo(TestDatabase database, Object... more) {
    return Stream.concat(
            Stream.of(
                "data",
                "migrate",
                "--to",
                database.url(),
                "--to-user",
                database.user(),
                "--to-password",
                database.password()),
            Stream.of(more))
        .toArray();
  }

  static String succeeded(Commands.Result result) {
    assertThat(result.exit()).as(result.output()).isZero();
    return result.stdout();
  }

  static String failed(Commands.Result result) {
    assertThat(result.exit()).as(result.output()).isEqualTo(1);
    assertThat(result.output()).doesNotContain("Unexpected", "\tat ");
    return result.output();
  }
}
