package io.letomq.it.policies;

import static io.letomq.it.mqtt.RawMqtt.RETAIN;
import static io.letomq.it.mqtt.RawMqtt.login;
import static io.letomq.it.mqtt.RawMqtt.string;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import io.letomq.it.mqtt.RawMqtt;
import jakarta.jms.Connection;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

class OtherWildcardsTest {
  private static final int RESPONSE_TOPIC = 8;
  private static final String SIGNS =
      "wildcard-addresses: {delimiter: /, any-words: '>', single-word: +}\n";

  @Test
  void subscriptionsAndDivertsFollowThemAndTheStoreHoldsThemFixed() throws Exception {
    String divert = "diverts: [{name: all, address: eu/>, forwarding-address: audit}]";
    try (BrokerProcess broker = BrokerProcess.on(Store.JOURNAL).yaml(SIGNS + divert).start()) {
      RawMqtt device =
          login(broker.port(), "device").lasting(3600).connect().subscribe("eu/+/answers", 1);
      try (Connection connection = broker.connect(Client.AMQP);
          Connection openWire = broker.connect(Client.OPENWIRE)) {
        Session other = openWire.createSession();
        MessageConsumer dotted = other.createConsumer(other.createTopic("eu.*.>"));
        connection.start();
        Session session = connection.createSession();
        MessageConsumer subscriber = session.createConsumer(session.createTopic("eu/+/orders"));
        MessageConsumer audit = session.createConsumer(session.createTopic("audit"));
        device.publish(
            "eu/v1.0/orders", "order", 1, RETAIN, RESPONSE_TOPIC, string("eu/v1.0/answers"));
        Message order = subscriber.receive(Wait.PATIENCE.toMillis());
        assertThat(order.getJMSDestination()).hasToString("eu/v1.0/orders");
        assertThat(dotted.receive(Wait.PATIENCE.toMillis())).isNotNull();
        assertThat(audit.receive(Wait.PATIENCE.toMillis())).isNotNull();
        session.createProducer(order.getJMSReplyTo()).send(session.createTextMessage("done"));
      }
      assertThat(device.take().topic()).isEqualTo("eu/v1.0/answers");
      assertThat(device.subscribe("eu/#", 1).take().topic()).isEqualTo("eu/v1.0/orders");

      Files.writeString(
          broker.configFile(), Files.readString(broker.configFile()).replace(SIGNS, ""));
      broker.awaitOutput("a change of wildcard-addresses needs a restart").stop();
      assertThat(broker.launch().awaitExit()).isNotZero();
      assertThat(broker.output())
          .contains("made with the delimiter /, any-words > and single-word +");
    }
  }
}
