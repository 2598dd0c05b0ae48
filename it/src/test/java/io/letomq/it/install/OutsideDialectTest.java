package io.letomq.it.install;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.PluginJar;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** The example dialect, compiled against the distribution alone and put into an instance's lib. */
class OutsideDialectTest {
  private static final Path EXAMPLE =
      BrokerProcess.CHECKOUT.resolve("examples/sqlite/src/main").toAbsolutePath();

  @Test
  void aJarInLibBringsADatabase() throws Exception {
    try (BrokerProcess broker =
        BrokerProcess.on(Store.H2).storeKeys("url: jdbc:sqlite:data/leto.db").create()) {
      assertThat(broker.leto("db", "status").stderr()).contains("the jar of its dialect in lib/");
      install(broker);

      try (var connection = broker.start().connect(Client.AMQP)) {
        var session = connection.createSession();
        session
            .createProducer(session.createQueue("orders"))
            .send(session.createTextMessage("order 7"));
      }
      assertThat(broker.leto("db", "query", "select body_text from messages").output())
          .contains("order 7");
      assertThat(broker.stop()).isZero();
      try (var connection = broker.start().connect(Client.AMQP)) {
        var session = connection.createSession();
        var message =
            session.createConsumer(session.createQueue("orders")).receive(Wait.PATIENCE.toMillis());
        assertThat(message.getBody(String.class)).isEqualTo("order 7");
      }
    }
  }

  /** bin/test-matrix builds the example with Maven, and names the folder of its jars. */
  private static void install(BrokerProcess broker) throws Exception {
    String built = System.getProperty("leto.dialect-jars");
    if (built == null) {
      PluginJar.install(broker, EXAMPLE, org.sqlite.JDBC.class);
      return;
    }
    Path lib = Files.createDirectories(broker.instance().resolve("lib"));
    try (var jars = Files.newDirectoryStream(Path.of(built), "*.jar")) {
      for (Path jar : jars) Files.copy(jar, lib.resolve(jar.getFileName()));
    }
  }
}
