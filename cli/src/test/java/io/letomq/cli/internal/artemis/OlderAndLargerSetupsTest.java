package io.letomq.cli.internal.artemis;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.cli.internal.config.Configuration;
import io.letomq.core.message.RoutingType;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.Wildcards;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OlderAndLargerSetupsTest {
  private static final String CLUSTER =
      """
      <connectors>
        <connector name="me">tcp://one.example:7002</connector>
        <connector name="two">tcp://two.example:7002</connector>
      </connectors>
      <acceptors>
        <acceptor name="devices">tcp://0.0.0.0:7001?protocols=MQTT</acceptor>
        <acceptor name="members">tcp://0.0.0.0:7002?protocols=CORE</acceptor>
      </acceptors>
      <cluster-connections><cluster-connection name="shop">
        <connector-ref>me</connector-ref><retry-interval>500</retry-interval>
        <message-load-balancing>STRICT</message-load-balancing><max-hops>2</max-hops>
        <static-connectors allow-direct-connections-only="true"><connector-ref>two</connector-ref></static-connectors>
      </cluster-connection></cluster-connections>
      """;

  @TempDir Path folder;
  private Conversion conversion;

  @Test
  void otherWildcardsKeepTheirMeaning() throws IOException {
    BrokerConfig broker =
        convert(
                """
        <wildcard-addresses><delimiter>/</delimiter><any-words>&gt;</any-words><single-word>+</single-word></wildcard-addresses>
        <address-settings>
          <address-setting match="eu/+/new"><max-delivery-attempts>3</max-delivery-attempts></address-setting>
          <address-setting match="v1.0&gt;"><max-delivery-attempts>4</max-delivery-attempts></address-setting>
        </address-settings>
        """)
            .broker();
    assertThat(broker.wildcards()).isEqualTo(new Wildcards("/", ">", "+"));
    assertThat(broker.addressSettings())
        .extracting(BrokerConfig.Rule::match)
        .containsExactly("eu/+/new", "v1.0/>", ">");
  }

  @Test
  void aStaticClusterCarriesOverWithItsUser() throws IOException {
    Configuration result =
        convert(
            CLUSTER + "<cluster-user>link</cluster-user><cluster-password>hush</cluster-password>");
    assertThat(result.cluster().orElseThrow().listed()).hasToString("[amqp://two.example:7002]");
    assertThat(result.broker().cluster().texts())
        .containsAllEntriesOf(
            Map.of(
                "name",
                "shop",
                "user",
                "link",
                "password",
                "hush",
                "message-load-balancing",
                "STRICT",
                "max-hops",
                "2",
                "retry-interval",
                "500",
                "allow-direct-connections-only",
                "true"));
    assertThat(result.acceptors().get(0).settings().texts())
        .containsEntry("advertise", "one.example:7002")
        .containsEntry("protocols", "core,amqp");
    assertThat(result.acceptors()).hasSize(2);
    assertThat(conversion.accounts())
        .singleElement()
        .matches(link -> link.name().equals("link") && link.password().matches("hush"));
    assertThat(conversion.report())
        .doesNotContain("hush", "broker.xml cluster", "broker.xml connector");
  }

  @Test
  void theStockClusterPasswordLetsNobodyIn() throws IOException {
    convert(CLUSTER);
    assertThat(conversion.accounts())
        .singleElement()
        .matches(link -> !link.password().matches("CHANGE ME!!"));
    assertThat(conversion.report()).contains("stock password");
  }

  @Test
  void aClusterOfSomeAddressesIsLeftOut() throws IOException {
    assertThat(convert(CLUSTER.replace("<max-hops>", "<address>eu</address><max-hops>")).cluster())
        .isEmpty();
    assertThat(conversion.accounts()).isEmpty();
    assertThat(conversion.report()).contains("shares only some addresses");
  }

  @Test
  void theQueuesAndTopicsOfArtemis1CarryOverWithoutTheirPrefixes() throws IOException {
    ArtemisInstance artemis = new ArtemisInstance(folder);
    artemis.write(
        "broker.xml",
        """
        <configuration xmlns="urn:activemq">
          <jms xmlns="urn:activemq:jms">
            <queue name="DLQ"/><queue name="rush"><selector string="rush"/><durable>false</durable></queue><topic name="news"/>
          </jms>
          <core xmlns="urn:activemq:core">
            <acceptors><acceptor name="all">tcp://127.0.0.1:7001?anycastPrefix=q.</acceptor></acceptors>
            <security-settings><security-setting match="jms.queue.rush"/></security-settings>
            <queues><queue name="jms.queue.jobs"><address>jms.queue.jobs</address></queue></queues>
            <address-settings><address-setting match="jms.queue.jobs"><dead-letter-address>jms.queue.DLQ</dead-letter-address></address-setting></address-settings>
          </core>
        </configuration>
        """);
    Configuration result = artemis.read(Conversion.of(folder, 0, Map.of(), false, Map.of()));
    List<BrokerConfig.Address> addresses = result.broker().addresses();
    assertThat(addresses)
        .extracting(address -> address.name() + address.routingTypes())
        .containsExactly("jobs[ANYCAST]", "DLQ[ANYCAST]", "rush[ANYCAST]", "news[MULTICAST]");
    assertThat(addresses.get(2).queues())
        .singleElement()
        .matches(
            rush ->
                rush.filter().equals("rush")
                    && !rush.durable()
                    && rush.routingType() == RoutingType.ANYCAST);
    BrokerConfig.Rule jobs = result.broker().addressSettings().get(0);
    assertThat(jobs.match() + jobs.settings().texts()).isEqualTo("jobs{dead-letter-address=DLQ}");
    assertThat(result.acceptors().get(0).settings().texts())
        .containsEntry("anycast-prefix", "q.,jms.queue.")
        .containsEntry("multicast-prefix", "jms.topic.");
  }

  @Test
  void prefixesStayWhereTwoRulesWouldBecomeOne() throws IOException {
    assertThat(
            convert(
                    "<security-settings><security-setting match='jms.queue.a'/><security-setting match='jms.topic.a'/></security-settings>")
                .broker()
                .securitySettings())
        .extracting(BrokerConfig.SecurityRule::match)
        .containsExactly("jms.queue.a", "jms.topic.a");
    assertThat(conversion.report()).contains("Names keep jms.queue.");
  }

  @ParameterizedTest
  @CsvSource({
    "jms.queue.#, other, true",
    "jms.#, other, true",
    "jms.topic.news.#, jms.queue.news.secret, true",
    "payroll.#, jms.queue.payroll.eu, true",
    "jms.topic.news.#, jms.topic.news.eu, false",
    "'#', jms.queue.jobs, false"
  })
  void prefixesStayWhereARightWouldReachOtherAddresses(String match, String address, boolean stay)
      throws IOException {
    BrokerConfig broker =
        convert(
                "<security-settings><security-setting match='%s'/></security-settings><addresses><address name='%s'><multicast/></address></addresses>"
                    .formatted(match, address))
            .broker();

    assertThat(broker.securitySettings().get(0).match())
        .isEqualTo(stay ? match : match.replace("jms.topic.", ""));
    assertThat(broker.addresses().get(0).name().equals(address)).isEqualTo(stay);
    assertThat(conversion.report().contains("the match '" + match + "'")).isEqualTo(stay);
  }

  @Test
  void aBridgeKeepsTheOtherBrokersPrefix() throws IOException {
    convert(
        """
        <connectors><connector name="far">tcp://far.example:7002</connector></connectors>
        <bridges><bridge name="out"><queue-name>jms.queue.out</queue-name><forwarding-address>jms.queue.in</forwarding-address>
          <static-connectors><connector-ref>far</connector-ref></static-connectors></bridge></bridges>
        """);
    assertThat(conversion.brokerYaml()).contains("jms.queue.in").doesNotContain("jms.queue.out");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      com.mysql.jdbc.Driver    | jdbc:mysql://db:3306/mq?useSSL=false | jdbc:mysql://db:3306/mq_leto?useSSL=false
      com.mysql.cj.jdbc.Driver | jdbc:mysql:replication://a,b/mq      | jdbc:mysql://a,b/mq_leto
      com.mysql.cj.jdbc.Driver | jdbc:mysql:///mq                     | jdbc:mysql://localhost/mq_leto
      org.mariadb.jdbc.Driver  | jdbc:mariadb:sequential://a:1,b:2/mq | jdbc:mariadb://a:1,b:2/mq_leto
      """)
  void aStoreOnMySqlGetsADatabaseBesideArtemiss(String driver, String url, String converted)
      throws IOException {
    convert(
        """
        <store><database-store><data-source-properties>
          <data-source-property key="driverClassName" value="%s"/><data-source-property key="url" value="%s"/>
          <data-source-property key="username" value="mover"/><data-source-property key="connectionProperties" value="sslMode=REQUIRED"/>
        </data-source-properties></database-store></store>
        """
            .formatted(driver, url));

    assertThat(conversion.brokerYaml()).contains(converted, "user: mover");
    assertThat(conversion.report())
        .containsSubsequence("connectionProperties", "Also different", "Create 'mq_leto'")
        .doesNotContain(driver, "driverClassName");
  }

  @Test
  void whatGuardsMessagesOrAPortIsNoTuning() throws IOException {
    new ArtemisInstance(folder)
        .write(
            "jolokia-access.xml", "<restrict><remote><host>localhost</host></remote></restrict>");
    convert(
        """
        <journal-directory>/mnt/lasting/journal</journal-directory>
        <acceptors><acceptor name="a">tcp://127.0.0.1:7001?amqpDuplicateDetection=false</acceptor></acceptors>
        """);
    assertThat(conversion.report())
        .containsSubsequence(
            "amqpDuplicateDetection", "store.directory", "http.bind", "Also different");
  }

  @Test
  void theReportOpensWithWhatChangesAndSumsTheTuningUp() throws IOException {
    convert(
        """
        <journal-min-files>2</journal-min-files><paging-directory>p</paging-directory>
        <acceptors>
          <acceptor name="a">tcp://127.0.0.1:7001?useEpoll=true</acceptor>
          <acceptor name="b">tcp://127.0.0.1:7002?useEpoll=true</acceptor>
        </acceptors>
        <federations/>
        """);
    List<String> lines = conversion.report().lines().toList();
    assertThat(lines.get(0)).contains("changes behaviour");
    assertThat(conversion.report())
        .containsSubsequence("Put a bridge in the place", "Also different");
    assertThat(lines.get(lines.size() - 1))
        .endsWith(": useEpoll, journal-min-files, paging-directory.");
  }

  private Configuration convert(String core) throws IOException {
    ArtemisInstance artemis = new ArtemisInstance(folder);
    conversion = artemis.convert(core, Map.of());
    return artemis.read(conversion);
  }
}
