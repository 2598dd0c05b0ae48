package io.letomq.it.migration;

import static io.letomq.it.migration.DataCommands.succeeded;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import jakarta.jms.Connection;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FromArtemisTest {
  private static final long PATIENCE_MS = Wait.PATIENCE.toMillis();
  private static final String BROKER_XML =
      """
      <configuration xmlns="urn:activemq"><core xmlns="urn:activemq:core">
        <journal-min-files>2</journal-min-files>
        <acceptors><acceptor name="main">tcp://127.0.0.1:%d?protocols=CORE,AMQP,OPENWIRE</acceptor></acceptors>
        <security-settings><security-setting match="#"><permission type="consume" roles="amq"/></security-setting></security-settings>
      </core></configuration>
      """;

  /** One message, with the text "hi", in a no-local subscription of each client. */
  private static final String EXPORT =
      """
      <activemq-journal>
        <bindings>
          <queue-binding address="news" filter-string="n = 1 AND __AMQ_CID&lt;&gt;'AMQP'" name="AMQP.sub" id="1" routing-type="MULTICAST"/>
          <queue-binding address="news" filter-string="n = 1 AND __AMQ_CID&lt;&gt;'CORE'" name="CORE.sub" id="2" routing-type="MULTICAST"/>
          <queue-binding address="news" filter-string="n = 1 AND __AMQ_CID&lt;&gt;'OPENWIRE'" name="OPENWIRE.sub" id="4" routing-type="MULTICAST"/>
        </bindings>
        <messages>
          <message id="3" priority="7" expiration="0" timestamp="1700000000000" type="text">
            <properties>
              <property name="n" value="1" type="integer"/>
              <property name="JMSCorrelationID" value="order-1" type="simple-string"/>
            </properties>
            <queues><queue name="AMQP.sub"/><queue name="CORE.sub"/><queue name="OPENWIRE.sub"/></queues>
            <body><![CDATA[AQAAAARoAGkA]]></body>
          </message>
        </messages>
      </activemq-journal>
      """;

  @Test
  void applicationsFindTheirPortTheirLoginAndTheirSubscriptions(@TempDir Path folder)
      throws Exception {
    try (BrokerProcess broker = BrokerProcess.on(Store.JOURNAL).create()) {
      Path etc = Files.createDirectories(folder.resolve("artemis/etc"));
      Files.writeString(etc.resolve("broker.xml"), BROKER_XML.formatted(broker.port()));
      Files.writeString(etc.resolve("artemis-users.properties"), "ann = her-password");
      Files.writeString(etc.resolve("artemis-roles.properties"), "amq = ann");
      Files.delete(broker.configFile());
      Files.delete(broker.instance().resolve("etc/users.yaml"));

      assertThat(
              succeeded(
                  broker.leto("create", broker.instance(), "--from-artemis", etc.getParent())))
          .contains("journal-min-files");
      assertThat(
              succeeded(
                  broker.leto(
                      "data", "import", Files.writeString(folder.resolve("export.xml"), EXPORT))))
          .contains("messages: 3,");
      broker.start();
      for (Client client : Client.values()) {
        try (Connection connection =
            client.factory(broker.port(), "").createConnection("ann", "her-password")) {
          connection.setClientID(client.name());
          connection.start();
          Session session = connection.createSession();
          MessageConsumer subscriber =
              session.createDurableConsumer(session.createTopic("news"), "sub", "n = 1", true);
          Message message = subscriber.receive(PATIENCE_MS);
          assertThat(message.getBody(String.class)).isEqualTo("hi");
          assertThat(message.getJMSCorrelationID()).isEqualTo("order-1");
          assertThat(message.getJMSPriority()).isEqualTo(7);
        }
      }
    }
  }
}
