package io.letomq.cli.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.cli.internal.failure.ConfigurationException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MatchesTest {
  @TempDir Path instance;

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      security-settings: [{match: "payroll#"}]                     | whole words
      security-settings: [{match: "eu.hr*.#"}]                     | whole words
      security-settings: [{match: "sensors/#"}]                    | whole words
      security-settings: [{match: "events::*"}]                    | an entry for each queue
      security-settings: [{match: "events.#::audit"}]              | an entry for each queue
      security-settings: [{match: "events::"}]                     | two whole names
      address-settings: [{match: "jobs*"}]                         | whole words
      address-settings: [{match: "events::audit"}]                 | for the whole address
      diverts: [{name: d, address: "a::b", forwarding-address: c}] | for the whole address
      diverts: [{name: d, address: "a#", forwarding-address: c}]   | whole words
      security-settings: [{match: "hr,payroll"}]                   | not as a list
      diverts: [{name: d, address: a, forwarding-address: "hr, b"}] | not as a list
      resource-limit-settings: [{match: "#"}]                      | each user
      """)
  void aMatchThatCannotApplyIsRefusedAtItsLine(String yaml, String remedy) {
    assertThatThrownBy(() -> read("addresses: [{name: hr}]\n" + yaml))
        .isInstanceOf(ConfigurationException.class)
        .hasMessageContainingAll("line 2", "would never apply", remedy);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "security-settings: [{match: 'events::audit'}, {match: '#.eu.*'}]",
        "security-settings: [{match: 'mqtt.a\\*b.#'}]",
        "{addresses: [{name: 'lang.C#'}], address-settings: [{match: '*.C#'}]}",
        "address-settings: [{match: 'cn=a,ou=b'}]",
        "resource-limit-settings: [{match: 'team#1'}]"
      })
  void oneThatCanIsAccepted(String yaml) {
    assertThatCode(() -> read(yaml)).doesNotThrowAnyException();
  }

  private void read(String yaml) {
    Configuration.read("broker.yaml", yaml.getBytes(UTF_8), instance, Map.of());
  }
}
