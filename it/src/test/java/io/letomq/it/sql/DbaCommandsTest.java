package io.letomq.it.sql;

import static io.letomq.it.sql.Sql.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Store;
import io.letomq.testkit.Commands;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestPostgres;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows docs/postgresql.md. */
class DbaCommandsTest {
  @Test
  void anOwnerSetsUpAStoreForABrokerWithLeastRights(@TempDir Path folder) throws Exception {
    TestDatabase owner = TestPostgres.newDatabase();
    TestDatabase role = TestPostgres.newDatabase().at(owner.url());
    try (BrokerProcess broker = BrokerProcess.on(role).create()) {
      Commands.Result noPassword = broker.leto("db", "migrate", "--user", owner.user());
      assertThat(noPassword.exit()).isEqualTo(2);
      assertThat(noPassword.stderr()).contains("--password-file").doesNotContain("store.password");

      Path file = Files.writeString(folder.resolve("p"), "\uFEFF" + owner.password() + "\r\n");
      assertThat(
              broker
                  .leto("db", "migrate", "--user", owner.user(), "--password-file", file)
                  .output())
          .contains("is now at version");
      ProcessBuilder again = broker.command("db", "migrate", "--user", owner.user());
      again.environment().put("LETO_DB_OWNER_PASSWORD", owner.password());
      assertThat(Commands.attempt(again, "").output()).contains("is already at version");

      Commands.Result ungranted = broker.leto("db", "doctor");
      assertThat(ungranted.exit()).isEqualTo(1);
      assertThat(ungranted.stdout())
          .contains("ERROR rights:", "    grant usage on schema leto to " + role.user() + ";");
      assertThat(broker.leto("db", "doctor", "--json").stdout())
          .contains("\"check\":\"rights\",\"severity\":\"ERROR\"");

      rows(owner, broker.leto("db", "grants", "--broker", role.user()).stdout());
      broker.start();
      // The server may be one that the tests have borrowed, with settings of its own.
      Commands.Result sound = broker.leto("db", "doctor", "--skip", "durability,replication");
      assertThat(sound.exit()).as(sound.output()).isZero();
      assertThat(sound.stdout()).contains("Nothing needs mending").doesNotContain("durability");
    }
  }

  @Test
  void onH2TheDoctorSaysThatItIsForAServer() throws Exception {
    try (BrokerProcess broker = BrokerProcess.on(Store.H2).create()) {
      Commands.Result refused = broker.leto("db", "doctor");
      assertThat(refused.exit()).isEqualTo(2);
      assertThat(refused.stderr()).contains("is for a database server");
    }
  }
}
