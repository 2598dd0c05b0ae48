package io.letomq.it.migration;

import static io.letomq.it.migration.DataCommands.succeeded;
import static io.letomq.it.mqtt.RawMqtt.RETAIN;
import static io.letomq.it.mqtt.RawMqtt.login;
import static io.letomq.it.mqtt.RawMqtt.string;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.bench.Artemis;
import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Store;
import io.letomq.it.mqtt.RawMqtt;
import io.letomq.testkit.Commands;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MqttFromArtemisTest {
  private static final int NO_LOCAL = 4, CONTENT_TYPE = 3, USER_PROPERTY = 38;

  @Test
  void devicesFindTheirSessionsAndRetainedMessages(@TempDir Path folder) throws Exception {
    Path export = folder.resolve("export.xml");
    try (Artemis artemis = Artemis.untuned()) {
      artemis.start();
      int port = artemis.port();
      device(port, "meter.1")
          .subscribe("tariffs/v1.0/urn:eu", 1 | NO_LOCAL)
          .subscribe("commands/#", 1)
          .disconnect();
      device(port, "worker").subscribe("$share/crew/jobs", 1).disconnect();
      login(port, "office")
          .connect()
          .publish(
              "tariffs/v1.0/urn:eu",
              "cheap",
              1,
              RETAIN,
              CONTENT_TYPE,
              string("text/csv"),
              USER_PROPERTY,
              string("unit"),
              string("kWh"))
          .publish("commands/off", "now")
          .publish("jobs", "read")
          .disconnect();
      artemis.stop();
      Commands.run(artemis.instance().resolve("bin/artemis"), "data", "exp", "--output", export);
    }
    try (BrokerProcess broker = BrokerProcess.on(Store.JOURNAL).create()) {
      assertThat(succeeded(broker.leto("data", "import", export))).doesNotContain("$sys.mqtt");
      int port = broker.start().port();
      login(port, "office").connect().publish("commands/on", "later");

      RawMqtt meter = device(port, "meter.1");
      assertThat(meter.sessionPresent()).isTrue();
      assertThat(meter.takeTexts(3)).containsExactlyInAnyOrder("cheap", "now", "later");
      assertThat(device(port, "worker").take().text()).isEqualTo("read");

      RawMqtt.Received retained = login(port, "new").connect().subscribe("tariffs/#", 1).take();
      assertThat(retained.topic()).isEqualTo("tariffs/v1.0/urn:eu");
      assertThat(retained.text()).isEqualTo("cheap");
      assertThat(new String(retained.properties(), ISO_8859_1)).contains("text/csv", "unit", "kWh");
    }
  }

  private static RawMqtt device(int port, String clientId) throws IOException {
    return login(port, clientId).lasting(3600).connect();
  }
}
