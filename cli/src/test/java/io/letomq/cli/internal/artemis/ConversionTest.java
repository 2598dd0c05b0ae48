package io.letomq.cli.internal.artemis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.cli.internal.config.Configuration;
import io.letomq.cli.internal.failure.CommandException;
import io.letomq.cli.internal.users.Account;
import io.letomq.cluster.bridge.Bridge;
import io.letomq.cluster.link.Route;
import io.letomq.core.message.RoutingType;
import io.letomq.core.security.Permission;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.HaSettings;
import io.letomq.testkit.Commands;
import io.letomq.transport.AcceptorSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConversionTest {
  /** "secret", as artemis mask hides it. */
  private static final String MASKED = "ENC(-41e444c3ed07d6dd)";

  @TempDir Path instance;
  private final Map<String, String> environment = new HashMap<>();
  private Conversion conversion;

  @Test
  void settingsAcceptorsQueuesAndDivertsCarryOver() throws IOException {
    Configuration result =
        convert(
            """
        <name>orders-1</name>
        <global-max-size>100Mb</global-max-size>
        <journal-type>NIO</journal-type>
            <amqp-use-core-subscription-naming>true</amqp-use-core-subscription-naming>
        <acceptors>
          <acceptor name="main">tcp://127.0.0.1:7001?connectionsAllowed=5;handshake-timeout=3&amp;protocols=AMQP,OPENWIRE;virtualTopicConsumerWildcards=Consumer.*.%3E%3B2;anycastPrefix=q.</acceptor>
        </acceptors>
        <address-settings>
          <address-setting match="orders.#"><max-delivery-attempts>3</max-delivery-attempts><expiry-address/></address-setting>
          <address-setting match="#"><auto-delete-queues>false</auto-delete-queues></address-setting>
        </address-settings>
        <addresses>
          <address name="007"><multicast>
            <queue name="eu" max-consumers="2"><filter string="a &gt; 1"/><durable>false</durable></queue>
          </multicast></address>
          <address name="topic"><multicast/></address>
        </addresses>
        <diverts><divert name="d"><address>007</address><forwarding-address>topic</forwarding-address>
          <filter string="b"/><exclusive>true</exclusive></divert></diverts>
        """);
    BrokerConfig broker = result.broker();
    assertThat(broker.settings().texts())
        .containsEntry("name", "orders-1")
        .containsEntry("global-max-size", "100Mb");
    assertThat(result.store().texts()).containsEntry("journal-type", "NIO");
    Settings acceptor = result.acceptors().get(0).settings();
    assertThat(acceptor.texts())
        .containsEntry("protocols", "amqp,openwire")
        .containsEntry("virtual-topic-consumer-wildcards", "Consumer.*.>;2")
        .containsEntry("anycast-prefix", "q.")
        .containsEntry("amqp-use-core-subscription-naming", "true");
    assertThat(acceptor.get(AcceptorSettings.URL).getPort()).isEqualTo(7001);
    assertThat(acceptor.get(AcceptorSettings.CONNECTIONS_ALLOWED)).isEqualTo(5);
    assertThat(acceptor.get(AcceptorSettings.HANDSHAKE_TIMEOUT)).isEqualTo(3000);
    assertThat(broker.addressSettings().get(0).settings().texts())
        .isEqualTo(Map.of("max-delivery-attempts", "3", "expiry-address", ""));
    assertThat(broker.addressSettings().get(1).settings().texts())
        .containsEntry("auto-delete-queues", "false")
        .containsEntry("default-address-routing-type", "MULTICAST");
    assertThat(broker.addresses())
        .containsExactly(
            new BrokerConfig.Address(
                "007",
                Set.of(RoutingType.MULTICAST),
                List.of(
                    new BrokerConfig.Queue(
                        "eu",
                        RoutingType.MULTICAST,
                        "a > 1",
                        false,
                        Settings.of(Map.of("max-consumers", "2"))))),
            new BrokerConfig.Address("topic", Set.of(RoutingType.MULTICAST), List.of()));
    assertThat(broker.diverts())
        .containsExactly(
            new BrokerConfig.Divert(
                "d", "007", "topic", "b", true, BrokerConfig.DivertRouting.STRIP));
  }

  @Test
  void aBridgeWithListedConnectorsCarriesOverAndAnyOtherIsListed() throws IOException {
    Configuration result =
        convert(
            """
        <connectors>
          <connector name="a">tcp://hq-1:7001?tcpNoDelay=true</connector>
          <connector name="b">tcp://hq-2</connector>
          <connector name="spare">tcp://elsewhere:1</connector>
        </connectors>
        <addresses><address name="orders"><multicast><queue name="copy"/></multicast></address></addresses>
        <bridges>
          <bridge name="up"><queue-name>copy</queue-name><filter string="a &gt; 1"/>
            <retry-interval>1000</retry-interval><reconnect-attempts>3</reconnect-attempts>
            <user>branch</user><password>%s</password>
            <static-connectors><connector-ref>a</connector-ref><connector-ref>b</connector-ref></static-connectors>
          </bridge>
          <bridge name="found"><queue-name>copy</queue-name><discovery-group-ref discovery-group-name="g"/></bridge>
          <bridge name="changing"><queue-name>copy</queue-name><transformer-class-name>X</transformer-class-name>
            <static-connectors><connector-ref>spare</connector-ref></static-connectors></bridge>
        </bridges>
        """
                .formatted(MASKED));
    assertThat(result.bridges()).hasSize(1);
    Bridge bridge = result.bridges().get(0);
    assertThat(bridge.route())
        .isEqualTo(
            new Route("up", "copy", "a > 1", "orders", BrokerConfig.DivertRouting.PASS, null));
    assertThat(bridge.remote().urls()).hasToString("[amqp://hq-1:7001, amqp://hq-2:61616]");
    assertThat(bridge.remote().settings().texts())
        .containsEntry("user", "branch")
        .containsEntry("password", "secret")
        .containsEntry("retry-interval", "1000");
    assertThat(conversion.report())
        .contains(
            "bridge[up] reconnect-attempts",
            "tcpNoDelay",
            "connector[spare]",
            "bridge[found]",
            "bridge[changing]")
        .doesNotContain("secret");
  }

  @Test
  void whateverIsLeftOutIsListedAndWhatWouldBeWrongWithoutItGoesToo() throws IOException {
    write("broker.properties", "globalMaxSize=1G");
    Configuration result =
        convert(
            """
        <invented-tomorrow>1</invented-tomorrow>
        <cluster-password>hush</cluster-password>
        <journal-type>MAPPED</journal-type>
        <acceptors>
          <acceptor name="inside">vm://0</acceptor>
          <acceptor name="old">tcp://127.0.0.1:7001?protocols=SMOKE</acceptor>
          <acceptor name="tls">tcp://127.0.0.1:7002?sslEnabled=true;keyStorePath=absent.jks;keyStorePassword=hush</acceptor>
          <acceptor name="kept">tcp://127.0.0.1:7003?novel=hush</acceptor>
        </acceptors>
        <address-settings><address-setting match="a"><page-size-bytes>1M</page-size-bytes></address-setting></address-settings>
        <addresses><address name="a"><anycast>
          <queue name="kept" novel="1"/>
        </anycast></address></addresses>
        """);
    assertThat(conversion.report())
        .contains(
            "invented-tomorrow",
            "cluster-password",
            "journal-type",
            "acceptor[inside]",
            "acceptor[old]",
            "acceptor[tls]",
            "acceptor[kept] novel",
            "page-size-bytes",
            "queue[kept] novel",
            "broker.properties globalMaxSize")
        .doesNotContain("hush");
    assertThat(result.acceptors()).extracting(acceptor -> acceptor.name()).containsExactly("kept");
    assertThat(result.broker().addresses().get(0).queues())
        .extracting(BrokerConfig.Queue::name)
        .containsExactly("kept");
  }

  @Test
  void aTlsAcceptorKeepsItsKeyStore() throws IOException {
    Path keyStore = write("keys.p12", "");
    Files.delete(keyStore);
    Commands.run(
        Path.of(System.getProperty("java.home"), "bin/keytool"),
        "-genkeypair",
        "-keyalg",
        "EC",
        "-dname",
        "CN=localhost",
        "-keystore",
        keyStore,
        "-storepass",
        "secret");
    String acceptors =
        "<acceptors><acceptor name='tls'>tcp://127.0.0.1:7002?sslEnabled=true;keyStorePath=keys.p12;keyStorePassword=%1$s</acceptor><acceptor name='mutual'>tcp://127.0.0.1:7003?sslEnabled=true;keyStorePath=keys.p12;keyStorePassword=%1$s;needClientAuth=true;trustStorePath=keys.p12;trustStorePassword=%1$s</acceptor></acceptors>"
            .formatted(MASKED);
    Configuration result = convert(acceptors);
    assertThat(result.acceptors().get(0).tls().texts())
        .isEqualTo(Map.of("key-store", keyStore.toString(), "key-store-password", "secret"));
    assertThat(result.acceptors().get(1).tls().texts()).containsEntry("certificate-login", "false");
    assertThat(
            convert(acceptors.replace("needClientAuth", "crlPath=revoked.pem;needClientAuth"))
                .acceptors())
        .hasSize(1);

    write("bootstrap.xml", "<broker><jaas-security certificate-domain='certs'/></broker>");
    assertThat(convert(acceptors).acceptors()).hasSize(1);
    assertThat(conversion.report()).contains("A certificate-domain judged its clients");
  }

  @Test
  void usersKeepTheirPasswordsAndRolesFromFilesAsWindowsSavesThem() throws IOException {
    String hash = "ENC(1024:" + "0A".repeat(32) + ":" + "0B".repeat(64) + ")";
    write(
        "login.config",
        """
        /* other { x.LDAPLoginModule required; }; */
        activemq {
          org.apache.activemq.jaas.PropertiesLoginModule sufficient // a comment; with a semicolon
            org.apache.activemq.jaas.properties.user="people.properties";
          x.LDAPLoginModule sufficient connectionURL="ldap://ldap.example;}";
          org.apache.activemq.jaas.GuestLoginModule sufficient org.apache.activemq.jaas.guest.role=visitors;
        };
        """);
    write(
        "people.properties",
        "\uFEFFann = "
            + hash
            + " \r\n\r\nbob: pässword\r\ncy = "
            + MASKED
            + "\r\ndee = ENC(own-codec)\r\n");
    write("artemis-roles.properties", "shop = ann,bob,nobody\r\nbilling=bob");
    Configuration result = convert("");

    List<Account> accounts = conversion.accounts();
    assertThat(accounts)
        .extracting(account -> account.name() + account.roles())
        .containsExactly("ann[shop]", "bob[billing, shop]", "cy[]");
    assertThat(accounts.get(0).password().text()).isEqualTo(hash);
    assertThat(accounts.get(1).password().matches("pässword")).isTrue();
    assertThat(accounts.get(2).password().matches("secret")).isTrue();
    assertThat(result.broker().security().texts())
        .isEqualTo(Map.of("allow-anonymous", "true", "anonymous-role", "visitors"));
    assertThat(conversion.report())
        .contains("people.properties dee", "artemis-roles.properties nobody", "x.LDAPLoginModule");
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      Properties required                                              | true  | false |
      Properties sufficient; Guest sufficient                          | true  | true  |
      Guest sufficient credentialsInvalidate=true; Properties required | true  | true  |
      Properties required; Guest sufficient                            | true  | false | which is required
      Properties REQUISITE; Guest optional                             | true  | false | which is requisite
      Guest optional; Properties required                              | true  | false | which is required
      Guest required; Properties required                              | true  | false | which is required
      Guest required credentialsInvalidate=true; Properties sufficient | false | true  | which is required
      Guest sufficient; Properties required                            | false | true  | took all of its logins
      Properties optional; Guest optional                              | true  | true  | but not its flag
      Properties optional; Guest sufficient; LDAP required             | true  | true  | LDAPLoginModule required
      LDAP required; Properties sufficient; Guest sufficient           | false | false | which is required
      Properties required; LDAP required                               | false | false | which is required
      Properties sufficient; LDAP required; Guest sufficient           | true  | false | which is required
      Properties sufficient; own.Guest sufficient                      | true  | false | own.GuestLoginModule
      Properties required baseDir=elsewhere                            | false | false | Make it absolute
      """)
  void aModuleIsCarriedOverOnlyIfItLetItsLoginsInByItself(
      String chain, boolean user, boolean guest, String reason) throws IOException {
    write("artemis-users.properties", "ann = pw");
    write("artemis-roles.properties", "shop = ann");
    writeLoginConfig(chain);
    assertThat(convert("").broker().security().texts().containsKey("allow-anonymous"))
        .isEqualTo(guest);
    assertThat(conversion.accounts()).hasSize(user ? 1 : 0);
    if (reason == null) assertThat(conversion.report()).doesNotContain("login.config");
    else assertThat(conversion.report()).contains(reason);
  }

  @Test
  void anAcceptorBehindAProxyStillTakesItsHeaders() throws IOException {
    Configuration result =
        convert(
            """
        <acceptors>
          <acceptor name="proxied">tcp://127.0.0.1:7001?proxyProtocolEnabled=true</acceptor>
          <acceptor name="direct">tcp://127.0.0.1:7002?proxyProtocolEnabled=false</acceptor>
        </acceptors>
        """);
    assertThat(result.acceptors().get(0).proxyProtocol().texts().get("trusted"))
        .contains("0.0.0.0/0", "::/0");
    assertThat(result.acceptors().get(1).proxyProtocol()).isNull();
    assertThat(conversion.report()).contains("Narrow its proxy-protocol.trusted");
  }

  @Test
  void anAcceptorWithLoginsOfItsOwnIsNotOpenedToTheOthers() throws IOException {
    writeLoginConfig("Guest sufficient");
    Configuration result =
        convert(
            """
        <acceptors>
          <acceptor name="inner">tcp://127.0.0.1:7001</acceptor>
          <acceptor name="outer">tcp://127.0.0.1:7002?securityDomain=strict</acceptor>
        </acceptors>
        """);
    assertThat(result.acceptors())
        .extracting(acceptor -> acceptor.settings().get(AcceptorSettings.URL).getPort())
        .containsExactly(7001);
    assertThat(conversion.report()).contains("It has a securityDomain");
  }

  @Test
  void loginsThatASecurityManagerOverruledAreNotCarriedOver() throws IOException {
    write("artemis-users.properties", "ann = pw");
    writeLoginConfig("Properties sufficient; Guest sufficient");
    write("bootstrap.xml", "<broker><security-manager class-name='own.Manager'/></broker>");
    assertThat(convert("").broker().security().texts()).isEmpty();
    assertThat(conversion.accounts()).isEmpty();
    assertThat(conversion.report()).contains("It decided who logs in");
  }

  @Test
  void theModulesOfAStockInstanceLoseOnlyTheGuestsName() throws IOException {
    write("artemis-users.properties", "ann = pw");
    write("artemis-roles.properties", "amq = ann");
    writeLoginConfig(
        """
        Properties sufficient debug=false reload=true
          org.apache.activemq.jaas.properties.user="artemis-users.properties"
          org.apache.activemq.jaas.properties.role="artemis-roles.properties";
        Guest sufficient debug=false
          org.apache.activemq.jaas.guest.user="ann" org.apache.activemq.jaas.guest.role="amq"
        """);
    assertThat(convert("").broker().security().texts())
        .isEqualTo(Map.of("allow-anonymous", "true", "anonymous-role", "amq"));
    assertThat(conversion.accounts()).extracting(Account::name).containsExactly("ann");
    assertThat(conversion.report().lines().filter(line -> line.contains("login.config")))
        .singleElement()
        .asString()
        .endsWith("guest.user");
  }

  @Test
  void aModulesOptionsAreFollowedOrListedWithoutTheirValues() throws IOException {
    write("artemis-users.properties", "stale = pw");
    Files.writeString(instance.resolve("artemis-users.properties"), "ann = pw\nbob = " + MASKED);
    writeLoginConfig(
        """
        Properties sufficient baseDir="${artemis.instance}" debug=true reload=false decrypt=true
          org.apache.activemq.jaas.properties.password.codec="own.Codec";
        LDAP sufficient connectionPassword="hidden${unset}"
        """);
    convert("");
    assertThat(conversion.accounts()).extracting(Account::name).containsExactly("ann");
    assertThat(conversion.report())
        .contains(
            "debug\n", "reload\n", "decrypt\n", "codec\n", "connectionPassword\n", "properties bob")
        .doesNotContain("baseDir", "hidden");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Properties needed; Guest sufficient", "Guest sufficient LDAP required"})
  void aModuleThatCannotBeReadStopsTheConversion(String chain) throws IOException {
    writeLoginConfig(chain);
    assertThatThrownBy(() -> convert(""))
        .isInstanceOf(CommandException.class)
        .hasMessageContaining("cannot be read");
  }

  @Test
  void onlyLetosOwnAdminGainsAPermission() throws IOException {
    List<BrokerConfig.SecurityRule> rules =
        convert(
                """
        <management-message-rbac>true</management-message-rbac>
        <security-settings><security-setting match="orders">
          <permission type="consume" roles="shop, admin"/><permission type="createTempQueue" roles="shop"/>
          <permission type="view" roles="shop"/><permission type="edit" roles="shop"/>
          <permission type="manage" roles="shop"/>
        </security-setting></security-settings>
        """)
            .broker()
            .securitySettings();
    Map<Permission, Set<String>> expected = new HashMap<>();
    for (Permission permission : Permission.values()) expected.put(permission, Set.of("admin"));
    expected.put(Permission.CONSUME, Set.of("shop", "artemis-admin", "admin"));
    expected.put(Permission.CREATE_NON_DURABLE_QUEUE, Set.of("shop", "admin"));
    assertThat(rules).containsExactly(new BrokerConfig.SecurityRule("orders", expected));
  }

  @Test
  void aPostgresStoreAndItsSharedStorePolicyCarryOver() throws IOException {
    Configuration result =
        convert(
            """
        <store><database-store><jdbc-connection-url>jdbc:postgresql://127.0.0.1/mq</jdbc-connection-url>
          <jdbc-user>mq</jdbc-user><jdbc-password>%s</jdbc-password></database-store></store>
        <ha-policy><shared-store><primary/></shared-store></ha-policy>
        """
                .formatted(MASKED));
    assertThat(result.store().texts())
        .isEqualTo(
            Map.of(
                "type",
                "jdbc",
                "url",
                "jdbc:postgresql://127.0.0.1/mq",
                "user",
                "mq",
                "password",
                "secret"));
    assertThat(result.ha().get(HaSettings.POLICY)).isEqualTo(HaSettings.Policy.SHARED_STORE);
  }

  @Test
  void includesAreFollowedAndVariablesFilledIn() throws IOException {
    environment.put("TEAM", "${shop}");
    write("artemis.profile", "#JAVA_ARGS=-Dsite=old\nJAVA_ARGS=\"-Xmx1g -Dsite=north\"");
    write(
        "more.xml",
        "<addresses xmlns='urn:activemq:core'><address name='${site}.${TEAM}.${absent:new}'/></addresses>");
    assertThat(
            convert("<xi:include href='${artemis.instance}/etc/more.xml'/>").broker().addresses())
        .extracting(BrokerConfig.Address::name)
        .containsExactly("north.${shop}.new");
    assertThat(conversion.report()).contains("${TEAM} was filled in from the environment");
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      <name>${unset}</name>                          | ${unset}, which has no value
      <xi:include href='broker.xml'/>                | includes itself
      <xi:include href='http://127.0.0.1:1/a.xml'/>  | on this machine
      <xi:include href='entity.xml'/>                | DOCTYPE
      <name>                                         | broker.xml, line 1
      <security-enabled>perhaps</security-enabled>   | true or false
      """)
  void whatCannotBeReadIsRefusedWithItsCause(String core, String cause) throws IOException {
    write("entity.xml", "<!DOCTYPE name [<!ENTITY e SYSTEM 'broker.xml'>]><name>&e;</name>");
    assertThatThrownBy(() -> convert(core))
        .isInstanceOf(CommandException.class)
        .hasMessageContaining(cause);
  }

  private Configuration convert(String core) throws IOException {
    ArtemisInstance artemis = new ArtemisInstance(instance);
    conversion = artemis.convert(core, environment);
    return artemis.read(conversion);
  }

  /** Gives each module's short name the package and the ending of Artemis's classes. */
  private void writeLoginConfig(String chain) throws IOException {
    String modules =
        chain.replaceAll(
            "(^|;)\\s*([\\w.]+)",
            "$1 org.apache.activemq.artemis.spi.core.security.jaas.$2LoginModule");
    write("login.config", "activemq {" + modules + ";\n};");
  }

  private Path write(String name, String text) throws IOException {
    return new ArtemisInstance(instance).write(name, text);
  }
}
