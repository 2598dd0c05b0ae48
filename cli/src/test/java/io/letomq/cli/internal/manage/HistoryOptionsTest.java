package io.letomq.cli.internal.manage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.ZoneId;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HistoryOptionsTest {
  private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

  @ParameterizedTest
  @CsvSource({
    "2027-01-30, 2027-01-29T23:00:00Z",
    "2027-07-30T09:00, 2027-07-30T07:00:00Z",
    "2027-01-30t09:00:01.5z, 2027-01-30T09:00:01.500Z",
    "2027-01-30 09:00:00.123456+00, 2027-01-30T09:00:00.123Z",
    "2027-01-30T09:00:00+05:30, 2027-01-30T03:30:00Z"
  })
  void aTimeIsLocalUnlessItHasAnOffset(String text, Instant meant) {
    assertThat(HistoryOptions.epochMs("--from", text, BERLIN)).isEqualTo(meant.toEpochMilli());
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "yesterday", "2027-02-30", "30.01.2027", "2027-01-30T25:00"})
  void anythingElseIsRefusedWithExamples(String text) {
    assertThatThrownBy(() -> HistoryOptions.epochMs("--from", text, BERLIN))
        .hasMessageContainingAll("--from", "such as");
  }
}
