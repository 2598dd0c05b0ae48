package io.letomq.jdbc.internal.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.jdbc.spi.Dialect;
import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

class PostgresErrorsTest {
  @ParameterizedTest
  @CsvSource({
    "TRANSIENT, 08001 08006 08P01 25006 25P03 25P04 26000 40001 40003 42P05 53200 53300 53400",
    "TRANSIENT, 55000 57014 57P01 57P02 57P03 57P04 57P05 58030 58P03 72000 F0000 XX000",
    "BLOCKED, 55P03 40P01 55006",
    "FULL, 53100",
    "REFUSED, 28000 28P01 3D000 08004",
    "FORBIDDEN, 42501",
    "FATAL, 42P01 42703 42883 3F000 23505 22001 54000 0A000 P0001 XX001 XX002"
  })
  void aCodeHasOneMeaning(Dialect.Fault fault, String codes) {
    for (String code : codes.split(" ", -1))
      assertThat(PostgresErrors.classify(new SQLException("", code))).as(code).isEqualTo(fault);
  }

  @ParameterizedTest
  @CsvSource({
    "54000, GetNewTransactionId, TRANSIENT",
    "54000, _bt_check_third_page, FATAL",
    "0A000, RevalidateCachedQuery, TRANSIENT"
  })
  void aSharedCodeIsToldApartByItsRoutine(String code, String routine, Dialect.Fault fault) {
    var report = new ServerErrorMessage("SERROR\0C" + code + "\0Mtranslated\0R" + routine + "\0");
    assertThat(PostgresErrors.classify(new PSQLException(report))).isEqualTo(fault);
  }
}
