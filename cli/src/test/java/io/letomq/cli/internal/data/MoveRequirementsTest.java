package io.letomq.cli.internal.data;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.cli.internal.config.Configuration;
import io.letomq.core.management.QueueView;
import io.letomq.core.message.RoutingType;
import io.letomq.core.session.Lifetime;
import io.letomq.core.store.Origin;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Nothing here connects to a database. */
class MoveRequirementsTest {
  private static final String JOURNAL = "{type: journal}";
  private static final String H2 = "{type: jdbc}";
  private static final String POSTGRES = "{type: jdbc, url: 'jdbc:postgresql://127.0.0.1/old'}";
  private static final String MARIADB = POSTGRES.replace("postgresql", "mariadb");
  private static final String OTHER_POSTGRES = POSTGRES.replace("old", "new");

  @Test
  void standbysNeedADatabaseServer() {
    String pair = "ha: {policy: shared-store}";
    for (String target : List.of(JOURNAL, H2))
      assertThatThrownBy(() -> check(pair, POSTGRES, target)).hasMessageContaining("standby");
    assertThatCode(() -> check(pair, POSTGRES, OTHER_POSTGRES)).doesNotThrowAnyException();
    assertThatCode(() -> check("", POSTGRES, JOURNAL)).doesNotThrowAnyException();
  }

  @Test
  void aStandbyOrASenderInSqlCountsThoughNoSettingTellsOfIt() {
    for (String target : List.of(JOURNAL, H2)) {
      assertThatThrownBy(() -> checkUse(target, true, false)).hasMessageContaining("standing by");
      assertThatThrownBy(() -> checkUse(target, false, true)).hasMessageContaining("leto.send");
    }
    for (String target : List.of(OTHER_POSTGRES, MARIADB))
      assertThatCode(() -> checkUse(target, true, true)).doesNotThrowAnyException();
  }

  @Test
  void sqlConsumersNeedTheFunctionThatTheyCall() {
    String receipts = "address-settings: [{match: 'orders.#', sql-receipts: true}]";
    QueueView readings =
        new QueueView(
            "readings",
            "readings",
            RoutingType.ANYCAST,
            null,
            Lifetime.DURABLE,
            Origin.EXPLICIT,
            false,
            0,
            true,
            0,
            0,
            0,
            0,
            0,
            0,
            0,
            0,
            0,
            Map.of("consumers", "sql"));
    assertThatThrownBy(() -> check(receipts, POSTGRES, JOURNAL)).hasMessageContaining("'orders.#'");
    assertThatCode(() -> check(receipts, POSTGRES, MARIADB, readings)).doesNotThrowAnyException();
    assertThatThrownBy(() -> check("", POSTGRES, H2, readings)).hasMessageContaining("'readings'");
    assertThatCode(() -> check(receipts, POSTGRES, OTHER_POSTGRES, readings))
        .doesNotThrowAnyException();
  }

  @Test
  void aMemberStaysWhereTheOthersLookForIt() {
    String member = "cluster: {user: u, password: p, database: {%s}}";
    assertThatThrownBy(() -> check(member.formatted(""), POSTGRES, OTHER_POSTGRES))
        .hasMessageContaining("cluster.database.url");
    assertThatCode(
            () ->
                check(
                    member.formatted("url: 'jdbc:postgresql://127.0.0.1/old'"), POSTGRES, JOURNAL))
        .doesNotThrowAnyException();
  }

  private static void check(String settings, String from, String to, QueueView... queues) {
    Configuration running = configuration(settings, from);
    MoveRequirements.check(
        running,
        configuration(settings, to),
        new MoveRequirements.Usage(running.broker(), List.of(queues), false, false));
  }

  private static void checkUse(String to, boolean hasStandby, boolean hasSqlSender) {
    Configuration running = configuration("", POSTGRES);
    MoveRequirements.check(
        running,
        configuration("", to),
        new MoveRequirements.Usage(running.broker(), List.of(), hasStandby, hasSqlSender));
  }

  private static Configuration configuration(String settings, String store) {
    return Configuration.read(
        "test", (settings + "\nstore: " + store).getBytes(UTF_8), Path.of("."), Map.of());
  }
}
