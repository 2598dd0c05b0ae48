package plugins;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.message.Body;
import io.letomq.core.message.Message;
import io.letomq.core.message.NeutralFormat;
import io.letomq.core.plugin.Transformer;
import io.letomq.embedded.Leto;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.util.StringUtils;

/** The broker calls a plug-in of the application's, which uses the application's libraries. */
class TransformerTest {
  private static final String YAML =
      """
      acceptors: [{url: "tcp://127.0.0.1:0"}]
      http: {bind: "off"}
      security: {allow-anonymous: true}
      store: {type: none}
      diverts:
        - name: menu
          address: orders
          forwarding-address: menu
          transformer: {class-name: plugins.TransformerTest$Capitalize}
      """;

  public static final class Capitalize implements Transformer {
    @Override
    public Message transform(Message message) {
      String text = StringUtils.capitalize(((Body.Text) message.body()).text());
      return NeutralFormat.message(message.header(), message.envelope(), new Body.Text(text));
    }
  }

  @Test
  void aDivertedOrderIsTransformed(@TempDir Path folder) throws IOException {
    try (Leto broker = Leto.start(folder, YAML)) {
      var jms = new JmsTemplate(new JmsConnectionFactory("amqp://127.0.0.1:" + broker.port()));
      jms.setReceiveTimeout(60_000);
      jms.convertAndSend("orders", "soup");
      assertThat(jms.receiveAndConvert("menu")).isEqualTo("Soup");
    }
  }
}
