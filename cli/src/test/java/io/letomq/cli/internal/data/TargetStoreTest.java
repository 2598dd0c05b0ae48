package io.letomq.cli.internal.data;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.console.StoreTransfers.NewMigration;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TargetStoreTest {
  @ParameterizedTest
  @CsvSource({
    "jdbc:postgresql://db/leto?user=leto&password=secret, jdbc:postgresql://db/leto",
    "jdbc:postgresql://db/leto?sslpassword=sec@ret, jdbc:postgresql://db/leto",
    "jdbc:postgresql://leto:secret@db/leto, jdbc:postgresql://db/leto",
    "jdbc:postgresql://leto:se/cr?et@db/leto, jdbc:postgresql://db/leto",
    "jdbc:postgresql://db?password=sec@ret, jdbc:postgresql://db",
    "jdbc:postgresql://db/leto&password=secret, jdbc:postgresql://db/leto",
    "jdbc:h2:file:/data/leto;PASSWORD=secret, jdbc:h2:file:/data/leto"
  })
  void aSuccessorsNameHoldsNoPassword(String url, String database) {
    assertThat(TargetStore.nameOf(new NewMigration(url, "leto", "secret", "shop", false, false)))
        .isEqualTo("schema shop of " + database);
  }

  @ParameterizedTest
  @CsvSource({
    "jdbc:postgresql://db/leto, true",
    "jdbc:postgresql://db/leto?sslmode=require&user=a&password=b, true",
    "jdbc:h2:file:data/h2/leto, true",
    "jdbc:postgresql://db/leto?socketFactory=a.B, false",
    "jdbc:postgresql://db/leto?ssl=true&sslfactory=a.B, false",
    "jdbc:h2:file:data/h2/leto;INIT=select 1, false",
    "jdbc:h2:file:data/h2/leto?user=a;INIT=select 1, false",
    "jdbc:mariadb://address=(host=db)(localSocket=x)/leto, false"
  })
  void aDriversOptionsAreOnlyForTheOwner(String url, boolean forAnyManager) {
    assertThat(TargetStore.isHarmless(Map.of("url", url))).isEqualTo(forAnyManager);
  }
}
