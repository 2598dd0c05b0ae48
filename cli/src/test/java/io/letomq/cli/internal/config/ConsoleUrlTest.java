package io.letomq.cli.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.console.HttpSettings;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConsoleUrlTest {
  @ParameterizedTest
  @CsvSource({
    "127.0.0.1:8161, '', http://127.0.0.1:8161/",
    "0.0.0.0:8162, '', http://orders-1.example:8162/",
    "[::]:8161, '', http://orders-1.example:8161/",
    "[::1]:8161, '', http://[::1]:8161/",
    "off, '', ''",
    "127.0.0.1:0, '', ''",
    "127.0.0.1:8161, https://proxy.example/leto/, https://proxy.example/leto/"
  })
  void itFollowsFromTheBindAndTheFirstAcceptorUnlessItIsGiven(
      String bind, String given, String expected) {
    assertThat(ConsoleUrl.of(read(bind, given))).isEqualTo(expected);
  }

  @Test
  void theConsoleAnswersToItsHost() {
    Configuration config = read("0.0.0.0:8161", "");
    assertThat(
            HttpSettings.allowing(config.http(), ConsoleUrl.of(config))
                .get(HttpSettings.ALLOWED_HOSTS))
        .containsExactly("leto.example", "orders-1.example");
  }

  @Test
  void onlyAWebAddressIsTaken() {
    assertThatThrownBy(() -> read("off", "orders-1:8161")).hasMessageContaining("write a URL");
  }

  private static Configuration read(String bind, String consoleUrl) {
    String yaml =
        """
        acceptors: [{name: all, url: 'tcp://0.0.0.0:61616', advertise: 'orders-1.example:61616'}]
        http: {bind: '%s', allowed-hosts: [leto.example]}
        store: {type: jdbc, url: 'jdbc:postgresql://127.0.0.1/leto'}
        ha: {policy: shared-store, console-url: '%s'}
        """
            .formatted(bind, consoleUrl);
    return Configuration.read("broker.yaml", yaml.getBytes(UTF_8), Path.of("."), Map.of());
  }
}
