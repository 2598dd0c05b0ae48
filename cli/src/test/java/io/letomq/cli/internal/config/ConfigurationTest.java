package io.letomq.cli.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.cli.internal.failure.ConfigurationException;
import io.letomq.core.message.RoutingType;
import io.letomq.core.security.Permission;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.BrokerSettings;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.HaSettings;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigurationTest {
  private static final Map<String, String> ENVIRONMENT =
      Map.of("DB_PASSWORD", "hunter2: #{", "EMPTY", "");
  private static final String SAMPLE =
      """
      name: ${NODE:-zürich-1}
      acceptors:
        - name: all
          url: tcp://127.0.0.1:5672
          advertise: orders.example:5672
          protocols: [amqp]
      store:
        type: jdbc
        url: jdbc:postgresql://db/leto?password=hunter2&ssl=true
        password: ${DB_PASSWORD}   # ${NOT_READ_IN_A_COMMENT}
      ha: {policy: shared-store, lease: 2m}
      global-max-size: 512MiB
      security-settings:
        - match: "orders.#"
          permissions: {send: [shop, web], createDurableQueue: billing}
      address-settings:
        - match: "orders.#"
          max-delivery-attempts: 3
      addresses:
        - name: prices
          multicast:
            - {name: prices.eu, filter: "region = 'EU'", ring-size: 3}
        - {name: news, multicast: []}
      diverts:
        - {name: audit, address: orders.new, forwarding-address: audit, exclusive: true}
      """;

  @Test
  void everySectionReachesItsModule() {
    Configuration config = read(SAMPLE);
    BrokerConfig broker = config.broker();
    assertThat(broker.settings().get(BrokerSettings.NAME)).isEqualTo("zürich-1");
    assertThat(broker.settings().get(BrokerSettings.GLOBAL_MAX_SIZE)).isEqualTo(512L << 20);
    assertThat(config.acceptors().get(0).advertisedAddress()).isEqualTo("orders.example:5672");
    assertThat(config.store().texts()).containsEntry("password", "hunter2: #{");
    assertThat(config.ha().get(HaSettings.LEASE)).isEqualTo(120_000);
    assertThat(broker.securitySettings().get(0).roles())
        .isEqualTo(
            Map.of(
                Permission.SEND, Set.of("shop", "web"),
                Permission.CREATE_DURABLE_QUEUE, Set.of("billing")));
    assertThat(broker.addressSettings())
        .containsExactly(
            new BrokerConfig.Rule("orders.#", Settings.of(Map.of("max-delivery-attempts", "3"))));
    Settings ring = Settings.of(Map.of("ring-size", "3"));
    var queue =
        new BrokerConfig.Queue("prices.eu", RoutingType.MULTICAST, "region = 'EU'", true, ring);
    assertThat(broker.addresses())
        .containsExactly(
            new BrokerConfig.Address("prices", Set.of(RoutingType.MULTICAST), List.of(queue)),
            new BrokerConfig.Address("news", Set.of(RoutingType.MULTICAST), List.of()));
    assertThat(broker.diverts())
        .containsExactly(
            new BrokerConfig.Divert(
                "audit", "orders.new", "audit", null, true, BrokerConfig.DivertRouting.STRIP));
  }

  @Test
  void anEmptyFileIsAJournalOnLoopback() {
    Configuration config = read("# nothing yet\n");
    assertThat(config.storeProvider().type()).isEqualTo("journal");
    assertThat(config.acceptors().get(0).advertisedAddress()).isEqualTo("127.0.0.1:61616");
  }

  @Test
  void theResolvedFormHidesSecretsAndReadsBackTheSame() {
    String resolved = read(SAMPLE).resolved();
    assertThat(resolved).doesNotContain("hunter2").contains("ssl=true", "id-cache-size: 20000");
    assertThat(read(resolved).resolved()).isEqualTo(resolved);
  }

  @Test
  void asTextItShowsNoSecret() {
    assertThat(read(SAMPLE).toString()).doesNotContain("hunter2");
  }

  @Test
  void anEntryCanInheritFromAnother() {
    String yaml =
        """
        address-settings:
          - &careful {match: a, max-delivery-attempts: 3}
          - {<<: *careful, match: b}
        """;
    assertThat(read(yaml).broker().addressSettings().get(1))
        .isEqualTo(new BrokerConfig.Rule("b", Settings.of(Map.of("max-delivery-attempts", "3"))));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          name: a~~adress-settings: []                    | 3 | Did you mean 'address-settings'
          store:~  tipe: jdbc                             | 2 | under store. Did you mean 'type'
          name:\u00a0a~ha: {}                             | 1 | no-break space
          lease: 5s                                       | 1 | known under ha
          name: a~name: b                                 | 2 | also on line 1
          ha:~  lease: soon                               | 2 | lease cannot be 'soon'
          global-max-size: lots                           | 1 | write a size
          name: ${MISSING}                                | 1 | MISSING is not set
          name: ${oops                                    | 1 | ${NAME:-default}
          store:~  type: postgres                         | 2 | Every SQL database is jdbc
          store:~  url: jdbc:h2:file:x                    | 2 | type journal has no 'url'
          store:~  type: jdbc~  password: "hunter2        | 3 | not valid YAML
          store:~  type: jdbc~  password: *hunter2        | 3 | quote a value
          store:~  type: jdbc~  password: !hunter2        | 3 | Quote it
          store:~  type: jdbc~  password: &hunter2        | 3 | Quote it
          store: {type: jdbc, password:hunter2}           | 1 | Did you mean 'password'
          store:~  password:hunter2                       | 2 | a space after the colon
          acceptors:~  url: tcp://a:1                     | 2 | is a list
          acceptors:~- {url: 'tcp://u:hunter2@a'}         | 2 | tcp://HOST:PORT
          acceptors:~- {url: 'tcp://a:1', protocols: [x]} | 2 | protocol 'x'
                    acceptors:~- {url: 'tcp://a:1', proxy-protocol: {}} | 2 | under trusted
          acceptors:~- {url: 'tcp://a:1', proxy-protocol: {trusted: [lb]}} | 2 | no host names
          addresses:~- anycast: []                         | 2 | needs 'name'
          addresses:~- name: a~- name: a                  | 3 | also on line 2
          address-settings:~- match: #                    | 2 | needs 'match'
          ha:~  policy: shared-store~  lease: 10ms        | 3 | at least 1s
          addresses:~- name: a~- name: 'b::c'             | 3 | holds '::'
          addresses:~- {name: a, anycast: [{name: q}]}~- name: b~  anycast:~  - name: q | 5 | Two queues
          address-settings:~- match: a~- {match: b, expiry-address: 'c::d'} | 3 | expiry-address of 'b'
          diverts:~- {name: c, address: x, forwarding-address: y}~- {name: d, address: a, forwarding-address: a} | 3 | form a loop
          cluster: {members: ['amqp://a']}                | 1 | a user and a password
          cluster:~  members: ['amqp://u:hunter2@a']      | 2 | amqp://host:port
          cluster:~  user: u~  broadcast: {group-port: 1} | 3 | group-address
          cluster:~  user: u~  database: {}               | 3 | jdbc:postgresql://
          acceptors: [{url: 'tcp://a:1', protocols: [mqtt]}]~cluster: {user: u, password: hunter2} | 2 | does not speak amqp
          http: {bind: 8161}                              | 1 | HOST:PORT
          bridges:~- {name: b, queue-name: q, url: amqp://hq} | 2 | needs 'forwarding-address'
          bridges:~- name: b~  queue-name: q~  forwarding-address: a~  url: amqp://me:hunter2/x@hq | 5 | with no user, password or options
          bridges:~- {name: b, queue-name: q, forwarding-address: a, url: "tcp://hq:61616"} | 2 | expected amqp://host:port
          bridges:~- {name: b, queue-name: q, forwarding-address: a, url: "amqp://hq", password: hunter2} | 2 | Add the user
          bridges:~- {name: b, queue-name: q, forwarding-address: a, url: "amqp://hq", tls: {ca: c}} | 2 | Write amqps://
          bridges:~- {name: b, queue-name: q, forwarding-address: a, url: "amqps://hq", tls: {ca: c}} | 2 | missing or unreadable
          diverts:~- name: d~  filter: "a = = 1"          | 3 | at character 5
          """)
  void anErrorNamesItsLineAndItsRemedyAndNoSecret(String lines, int line, String expected) {
    assertThatThrownBy(() -> read(lines.replace('~', '\n')))
        .isInstanceOf(ConfigurationException.class)
        .hasMessageStartingWith("broker.yaml, line " + line + ": ")
        .hasMessageContaining(expected)
        .hasMessageNotContainingAny("hunter2", "\n");
  }

  @Test
  void endlessNestingIsRefused() {
    assertThatThrownBy(() -> read("name: " + "[".repeat(200_000)))
        .isInstanceOf(ConfigurationException.class);
  }

  @Test
  void optionsChangeKeysOfTheSameStoreAndReplaceAnother() {
    Configuration config = read(SAMPLE);
    assertThat(config.withStore(Map.of("user", "dba")).store().texts()).containsKeys("url", "user");
    assertThat(config.withStore(Map.of("type", "none")).store().texts()).containsOnlyKeys("type");
  }

  @Property(tries = 300, seed = "7")
  void anyValueSurvivesBeingWrittenAndRead(
      @ForAll
          @StringLength(min = 1, max = 8)
          @Chars({'$', '{', '}', ':', '-', '#', ' ', '~', '0', '\''})
          String value) {
    String yaml = YamlWriter.write(Map.of("name", Variables.escape(value)));
    assertThat(read(yaml).broker().settings().get(BrokerSettings.NAME)).isEqualTo(value);
  }

  @Test
  void sqlConsumersNeedADurableQueueInPostgres() {
    String queue = "addresses: [{name: q, anycast: [{name: q, consumers: SQL%s}]}]";
    Configuration onJournal = read(queue.formatted(""));
    assertThatThrownBy(onJournal::checkedForServing).hasMessageContaining("PostgreSQL");
    Configuration onPostgres =
        onJournal.withStore(Map.of("type", "jdbc", "url", "jdbc:postgresql://db/leto"));
    assertThat(onPostgres.checkedForServing()).isSameAs(onPostgres);
    for (String other : List.of(", durable: false", ", non-destructive: true"))
      assertThatThrownBy(() -> read(queue.formatted(other)))
          .hasMessageContaining("must be durable");
  }

  private static Configuration read(String yaml) {
    return read(yaml.getBytes(UTF_8));
  }

  private static Configuration read(byte[] content) {
    return Configuration.read("broker.yaml", content, Path.of("."), ENVIRONMENT);
  }
}
