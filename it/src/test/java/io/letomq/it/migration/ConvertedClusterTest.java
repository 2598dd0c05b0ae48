package io.letomq.it.migration;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import io.letomq.testkit.Commands;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestMariaDb;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConvertedClusterTest {
  private static final int OFFSET = 100;
  private static final String BROKER_XML =
      """
      <configuration xmlns="urn:activemq"><core xmlns="urn:activemq:core">
        %3$s
        <connectors>
          <connector name="me">tcp://127.0.0.1:%1$d</connector>
          <connector name="other">tcp://127.0.0.1:%2$d</connector>
        </connectors>
        <acceptors><acceptor name="main">tcp://127.0.0.1:%1$d?protocols=CORE,OPENWIRE</acceptor></acceptors>
        <cluster-user>link</cluster-user><cluster-password>a-shared-secret</cluster-password>
        <cluster-connections><cluster-connection name="shop">
          <connector-ref>me</connector-ref><retry-interval>100</retry-interval>
          <static-connectors><connector-ref>me</connector-ref><connector-ref>other</connector-ref></static-connectors>
        </cluster-connection></cluster-connections>
        <security-settings><security-setting match="#">
          <permission type="consume" roles="amq"/><permission type="send" roles="amq"/>
        </security-setting></security-settings>
        <addresses><address name="Consumer.a.VirtualTopic.orders"><anycast><queue name="Consumer.a.VirtualTopic.orders"/></anycast></address></addresses>
      </core></configuration>
      """;
  private static final String STORE =
      """
      <store><database-store>
        <jdbc-driver-class-name>com.mysql.cj.jdbc.Driver</jdbc-driver-class-name>
        <jdbc-connection-url>%s&amp;sslMode=PREFERRED&amp;useSSL=false&amp;serverTimezone=UTC&amp;useUnicode=true&amp;characterEncoding=UTF-8&amp;autoReconnect=true</jdbc-connection-url>
        <jdbc-user>%s</jdbc-user><jdbc-password>%s</jdbc-password>
        <message-table-name>MESSAGE_TABLE</message-table-name>
      </database-store></store>
      """;

  @TempDir Path folder;

  /** The queue's name would be a virtual topic's, had Artemis been told of those. */
  @Test
  void aMemberOnAJournalAndOneOnMySqlFindEachOtherBesideTheirArtemis() throws Exception {
    TestDatabase database = TestMariaDb.newDatabase();
    String url = database.url().replace("mariadb:", "mysql:loadbalance:");
    try (BrokerProcess one = BrokerProcess.on(Store.JOURNAL).create();
        BrokerProcess two = BrokerProcess.on(Store.JOURNAL).create()) {
      convert(one, two, "").launch();
      convert(two, one, STORE.formatted(url, database.user(), database.password())).start();
      try (Connection here = connect(one.awaitLive());
          Connection there = connect(two)) {
        Session sender = here.createSession();
        var orders = sender.createQueue("Consumer.a.VirtualTopic.orders");
        sender.createProducer(orders).send(sender.createTextMessage("order"));

        Message order =
            there.createSession().createConsumer(orders).receive(Wait.PATIENCE.toMillis());
        assertThat(order).as(two::output).isNotNull();
        assertThat(order.getBody(String.class)).isEqualTo("order");
        assertThat(two.configFile()).content().contains("jdbc:mysql://");
      }
    }
  }

  private BrokerProcess convert(BrokerProcess broker, BrokerProcess other, String store)
      throws IOException {
    Path etc = Files.createDirectories(folder.resolve(broker.port() + "/etc"));
    Files.writeString(
        etc.resolve("broker.xml"),
        BROKER_XML.formatted(broker.port() - OFFSET, other.port() - OFFSET, store));
    Files.writeString(etc.resolve("artemis-users.properties"), "ann = her-password");
    Files.writeString(etc.resolve("artemis-roles.properties"), "amq = ann");
    Files.delete(broker.configFile());
    Files.delete(broker.instance().resolve("etc/users.yaml"));
    Commands.Result result =
        broker.leto(
            "create",
            broker.instance(),
            "--from-artemis",
            etc.getParent(),
            "--port-offset",
            OFFSET);
    assertThat(result.exit()).as(result.output()).isZero();
    return broker;
  }

  private static Connection connect(BrokerProcess broker) throws JMSException {
    Connection connection =
        Client.OPENWIRE.factory(broker.port(), "").createConnection("ann", "her-password");
    connection.start();
    return connection;
  }
}
