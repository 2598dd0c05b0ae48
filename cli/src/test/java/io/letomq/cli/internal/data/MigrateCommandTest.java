package io.letomq.cli.internal.data;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MigrateCommandTest {
  @ParameterizedTest
  @CsvSource({
    "jdbc:postgresql://db/leto?user=leto&password=secret, jdbc:postgresql://db/leto",
    "jdbc:postgresql://db/leto?sslpassword=secret, jdbc:postgresql://db/leto",
    "jdbc:h2:file:/data/leto;PASSWORD=secret, jdbc:h2:file:/data/leto"
  })
  void aSuccessorsNameHoldsNoPassword(String url, String database) {
    assertThat(MigrateCommand.nameOf(Map.of("url", url, "schema", "shop", "password", "secret")))
        .isEqualTo("schema shop of " + database);
  }
}
