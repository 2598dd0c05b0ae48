package io.letomq.cli.internal.artemis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.letomq.cli.internal.config.Configuration;
import io.letomq.cli.internal.failure.CommandException;
import io.letomq.cli.internal.users.Account;
import io.letomq.core.internal.rules.Rules;
import io.letomq.core.security.Permission;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.UserLimits;
import io.letomq.testkit.engine.TestBroker;
import io.letomq.testkit.engine.TestClient;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A rule is carried over with its meaning, or the conversion stops and says what to change. */
class MeaningTest {
  private final ArtemisInstance instance;

  MeaningTest(@TempDir Path folder) {
    instance = new ArtemisInstance(folder);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
      <security-settings><security-setting match='hr*'/></security-settings>; [hr*]; each word
      <security-settings><security-setting match='(a|b).#'/></security-settings>; [(a|b).#]; regular expression
      <security-settings><security-setting match='#.a'/></security-settings>; [#.a]; only at the end
      <security-settings><security-setting-plugin class-name='X'/></security-settings>; plugin; as security settings
      <address-settings><address-setting match='a*'/></address-settings>; [a*]; each word
      <address-settings><address-setting match='a'/><address-setting match='a::q'/></address-settings>; [a::q]; Join
      <literal-match-markers>()</literal-match-markers><address-settings><address-setting match='(a.#)'/></address-settings>; [(a.#)]; markers
      <address-settings><address-setting match='a'><default-ring-size>9999999999</default-ring-size></address-setting></address-settings>; [a]; default-ring-size
      <address-settings><address-setting match='a'><min-expiry-delay>5</min-expiry-delay></address-setting></address-settings>; [a]; max-expiry-delay
      <wildcard-addresses><delimiter>x</delimiter></wildcard-addresses>; wildcard-addresses; Rewrite
      <wildcard-addresses><routing-enabled>false</routing-enabled></wildcard-addresses>; routing-enabled; always on
      <management-address>boss</management-address>; management-address; usual name
      <uuid-namespace>temp</uuid-namespace>; uuid-namespace; Give #
      <addresses><address name='a'><multicast><queue name='q'><filter string="XPATH '/a'"/></queue></multicast></address></addresses>; queue[q]; its filter
      <addresses><address name='a'><anycast><queue name='q'/><queue name='q'/></anycast></address></addresses>; queue[q]; rename
      <diverts><divert name='d'><transformer-class-name>X</transformer-class-name></divert></diverts>; divert[d]; ported
      """)
  void whatLetoWouldDoDifferentlyStopsTheConversion(String core, String what, String remedy) {
    assertThatThrownBy(() -> convert(core))
        .isInstanceOf(CommandException.class)
        .hasMessageContainingAll("Nothing was converted", what, remedy);
  }

  @Test
  void everyObstacleIsNamedAtOnce() throws IOException {
    instance.write("broker.properties", "securityRoles.orders.shop.send=false");
    String sharing = "<routing-name>r</routing-name>";
    assertThatThrownBy(
            () ->
                convert(
                    "<diverts>"
                        + divert("x", "b", sharing)
                        + divert("y", "c", sharing)
                        + "</diverts>"))
        .hasMessageContainingAll("divert[y]", "takes turns", "securityRoles.orders");
  }

  @Test
  void aDivertReachesEachOfItsTargets() throws IOException {
    String exclusive = "<exclusive>true</exclusive><routing-type>ANYCAST</routing-type>";
    TestClient client =
        new TestBroker(
                convert("<diverts>" + divert("fan", "billing, stock", exclusive) + "</diverts>")
                    .broker())
            .connect();
    client.send(TestClient.queue("orders"), "a");
    assertThat(List.of("billing", "stock", "orders"))
        .map(client::depth)
        .containsExactly(1L, 1L, 0L);
  }

  @Test
  void aPublicationCountsOnceTowardsItsTopicsLimit() throws IOException {
    TestClient client =
        new TestBroker(
                convert(
                        """
            <address-settings><address-setting match='news'><max-size-messages>2</max-size-messages>
              <address-full-policy>DROP</address-full-policy></address-setting></address-settings>
            <addresses><address name='news'><multicast><queue name='x'/><queue name='y'/></multicast></address></addresses>
            """)
                    .broker())
            .connect();
    client.send(TestClient.topic("news"), "a", "b", "c");
    assertThat(List.of("x", "y")).map(client::depth).containsExactly(2L, 2L);
  }

  @Test
  void aFilterDividesAsItDidAndOldQueuesAreKept() throws IOException {
    TestClient client =
        new TestBroker(
                convert(
                        """
            <queues><queue name='q'><address>news</address>
              <filter string="7 / 2 > 3 AND 'a/b' LIKE 'a_b'"/></queue></queues>
            """)
                    .broker())
            .connect();
    client.send(TestClient.topic("news"), "a");
    assertThat(client.depth("q")).isOne();
  }

  @Test
  void withSecurityOffEveryLoginIsAnAdmins() throws IOException {
    instance.write("artemis-users.properties", "ann = pw");
    Conversion conversion =
        instance.convert("<security-enabled>false</security-enabled>", Map.of());
    assertThat(conversion.accounts().get(0).roles()).containsExactly("admin");
    TestClient stranger = new TestBroker(instance.read(conversion).broker()).connect("stranger");
    stranger.send(TestClient.queue("orders"), "a");
    assertThat(stranger.drain(TestClient.queue("orders"))).containsExactly("a");
  }

  @Test
  void aUserGetsNoRoleThatArtemisDidNotGive() throws IOException {
    instance.write("artemis-users.properties", "ann = pw\nbob = pw");
    instance.write("artemis-roles.properties", "admin = ann, bob");
    Conversion conversion = instance.convert("", Map.of());
    assertThat(conversion.accounts())
        .extracting(Account::name, Account::roles)
        .containsExactly(tuple("ann", List.of("artemis-admin")), tuple("bob", List.of()));
    assertThat(conversion.report()).contains("a space stands beside its name");
  }

  @Test
  void guestsKeepTheLimitsOfTheirUser() throws IOException {
    instance.write(
        "login.config",
        "activemq { org.apache.activemq.artemis.spi.core.security.jaas.GuestLoginModule sufficient; };");
    String limits =
        "<resource-limit-settings><resource-limit-setting match='guest'><max-queues>2</max-queues></resource-limit-setting></resource-limit-settings>";
    assertThat(rules(limits).limitOf("anonymous", UserLimits.MAX_QUEUES)).isEqualTo(2);
  }

  @Test
  void aRuleForAddressDotQueueStillOpensThatQueue() throws IOException {
    Rules rules =
        rules(
            security(reading("events", "ops") + reading("events.audit", "auditors"))
                + "<addresses><address name='events'><multicast><queue name='audit'/></multicast></address></addresses>");
    assertThat(readers(Objects.requireNonNull(rules.securityOfQueue("events", "audit"))))
        .containsExactly("admin", "auditors", "ops");
  }

  @Test
  void whatArtemisDroppedIsKeptFromThoseWhoCouldNotReadIt() throws IOException {
    String security = security(reading("#", "ops,clerks") + reading("payroll", "ops"));
    assertThat(readers(rules(security).securityOf("DLQ"))).containsExactly("admin", "ops");

    Rules rules =
        rules(
            security
                + "<address-settings><address-setting match='orders'><dead-letter-address>DLQ</dead-letter-address></address-setting></address-settings>");
    assertThat(readers(rules.securityOf("DLQ"))).contains("clerks");
    String kept = rules.policyOf("payroll").settings().get(AddressSettings.DEAD_LETTER_ADDRESS);
    assertThat(readers(rules.securityOf(kept))).containsExactly("admin", "ops");
  }

  @ParameterizedTest
  @CsvSource({
    "handshake-timeout=0, handshake-timeout, -1",
    "amqpIdleTimeout=-1, amqp-idle-timeout, 0",
    "receiveMaximum=-1, mqtt-receive-maximum, 65535",
    "stompConsumerCredits=5, stomp-consumer-window-size, 5"
  })
  void anAcceptorsNumberKeepsItsMeaning(String parameter, String key, String value)
      throws IOException {
    assertThat(convert(acceptor(parameter)).acceptors().get(0).settings().texts())
        .containsEntry(key, value);
  }

  @ParameterizedTest
  @CsvSource({"autoStart=false", "saslMechanisms=GSSAPI"})
  void aPortThatWasShutToPasswordsIsNotOpened(String parameter) throws IOException {
    assertThat(instance.convert(acceptor(parameter), Map.of()).brokerYaml()).doesNotContain("7001");
  }

  @Test
  void theYamlHasNoAliases() throws IOException {
    String core = "<addresses><address name='a'><anycast/><multicast/></address></addresses>";
    assertThat(instance.convert(core, Map.of()).brokerYaml()).doesNotContain("&", "*");
  }

  private static List<String> readers(BrokerConfig.SecurityRule rule) {
    return Objects.requireNonNull(rule.roles().get(Permission.CONSUME)).stream().sorted().toList();
  }

  private static String security(String rules) {
    return "<security-settings>" + rules + "</security-settings>";
  }

  private static String reading(String match, String roles) {
    return "<security-setting match='%s'><permission type='consume' roles='%s'/></security-setting>"
        .formatted(match, roles);
  }

  private static String divert(String name, String to, String more) {
    return "<divert name='%s'><address>orders</address><forwarding-address>%s</forwarding-address>%s</divert>"
        .formatted(name, to, more);
  }

  private static String acceptor(String parameter) {
    return "<acceptors><acceptor name='a'>tcp://127.0.0.1:7001?%s</acceptor></acceptors>"
        .formatted(parameter);
  }

  private Rules rules(String core) throws IOException {
    return new Rules(convert(core).broker());
  }

  private Configuration convert(String core) throws IOException {
    return instance.read(instance.convert(core, Map.of()));
  }
}
