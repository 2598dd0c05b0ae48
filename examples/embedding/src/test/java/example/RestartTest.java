package example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.letomq.embedded.Leto;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jms.core.JmsTemplate;

/** A broker with a store. The jdbc one uses Leto's H2 and Flyway, and not the application's. */
class RestartTest {
  private static final String YAML =
      """
      acceptors: [{url: "tcp://127.0.0.1:0"}]
      http: {bind: "127.0.0.1:0"}
      security: {allow-anonymous: true}
      store: {type: %s}
      """;

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"journal", "jdbc"})
  void anOrderOutlastsARestart(String store) throws IOException {
    try (Leto broker = Leto.start(folder, YAML.formatted(store))) {
      client(broker).convertAndSend("orders", "soup");
    }
    try (Leto broker = Leto.start(folder, YAML.formatted(store))) {
      assertThat(client(broker).receiveAndConvert("orders")).isEqualTo("soup");
    }
  }

  @Test
  void aFaultInTheConfigurationIsNamed() {
    assertThatIOException()
        .isThrownBy(() -> Leto.start(folder, YAML.formatted("paper")))
        .withMessageContaining("paper");
  }

  private static JmsTemplate client(Leto broker) {
    var jms = new JmsTemplate(new JmsConnectionFactory("amqp://127.0.0.1:" + broker.port()));
    jms.setReceiveTimeout(60_000);
    return jms;
  }
}
