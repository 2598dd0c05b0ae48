package io.letomq.core.selector;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SelectorHintTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          region = "EU"                   | write 'EU'.
          n > 1 AND owner<>"O'Brien"      | write 'O''Brien'.
          "region" LIKE "E%"              | write 'E%'.
          order-id = 'A-1'                | write "order-id".
          n = 1 OR x-opt-in IN ('a')      | write "x-opt-in".
          """)
  void aSlipGetsItsRemedy(String selector, String remedy) {
    assertThat(SelectorHint.of(selector).orElseThrow()).endsWith(remedy);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "region = 'EU'",
        "\"order-id\" = 'A-1'",
        "hyphenated_props:order-id = 'A-1'",
        "note = 'a-b = \"c\"'",
        "price - discount > n-1",
        "a-",
        "a = \"never closed"
      })
  void whatIsMeantAsWrittenGetsNone(String selector) {
    assertThat(SelectorHint.of(selector)).isEmpty();
  }
}
