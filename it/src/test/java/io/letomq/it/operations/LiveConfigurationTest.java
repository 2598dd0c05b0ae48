package io.letomq.it.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.connector.ConnectorService;
import io.letomq.core.message.Body;
import io.letomq.core.message.Message;
import io.letomq.core.message.NeutralFormat;
import io.letomq.core.plugin.Transformer;
import io.letomq.core.security.Authenticator;
import io.letomq.core.security.Credentials;
import io.letomq.core.security.RecheckingAuthenticator;
import io.letomq.core.security.User;
import io.letomq.core.session.Broker;
import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import io.letomq.it.mqtt.RawMqtt;
import io.letomq.it.stomp.RawStomp;
import io.letomq.testkit.Commands;
import jakarta.jms.Connection;
import jakarta.jms.JMSSecurityException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

/** Editing broker.yaml, plug-ins from lib/, HTTPS, and what the log says. */
class LiveConfigurationTest {
  private static final String FORCE =
      "address-settings: [{match: 'forced.#', config-delete-queues: FORCE}]\n";

  public static final class Signer implements Transformer {
    private String signature;

    @Override
    public void configure(Map<String, String> properties) {
      signature = properties.get("signature");
    }

    @Override
    public Message transform(Message message) {
      String text = ((Body.Text) message.body()).text();
      return NeutralFormat.message(
          message.header(), message.envelope(), new Body.Text(text + signature));
    }
  }

  public static final class Greeter implements ConnectorService {
    @Override
    public AutoCloseable start(Broker broker) {
      System.out.println("greeter started");
      return () -> System.out.println("greeter stopped");
    }
  }

  public static final class Directory implements RecheckingAuthenticator {
    private final Path removed = Path.of(System.getenv("LETO_INSTANCE"), "removed");

    @Override
    public CompletableFuture<Optional<User>> authenticate(Credentials credentials) {
      return CompletableFuture.completedFuture(
          credentials instanceof Credentials.Password login
                  && login.password().equals("from-lib")
                  && !Files.exists(removed.resolve(login.user()))
              ? Optional.of(new User(login.user(), Set.of(User.ADMIN_ROLE)))
              : Optional.empty());
    }

    @Override
    public CompletableFuture<Optional<User>> recheck(User user) {
      return authenticate(new Credentials.Password(user.name(), "from-lib"));
    }
  }

  /** Takes each password once, and fails on "down". */
  public static final class OneTimePasswords implements Authenticator {
    private final Set<String> used = ConcurrentHashMap.newKeySet();

    @Override
    public CompletableFuture<Optional<User>> authenticate(Credentials credentials) {
      Credentials.Password login = (Credentials.Password) credentials;
      if (login.password().equals("down")) throw new NoClassDefFoundError("directory");
      return CompletableFuture.completedFuture(
          Optional.of(new User(login.user(), Set.of(User.ADMIN_ROLE)))
              .filter(user -> used.add(login.password())));
    }
  }

  @Test
  void aPlainAuthenticatorIsAskedOnceAndItsFailureIsNoWrongPassword() throws Exception {
    try (BrokerProcess broker = BrokerProcess.on(Store.NONE).create()) {
      install(broker, OneTimePasswords.class, Authenticator.class);
      int port = broker.start().port();
      try (RawMqtt device = RawMqtt.login(port, "pump").as("otto", "123456").connect()) {
        assertThat(device.awaitInput(Duration.ofMillis(2_500))).isFalse();
        device.ping();
      }

      try (RawMqtt device = RawMqtt.login(port, "pump").as("mqtt", "down").attempt()) {
        assertThat(device.connackCode()).isEqualTo(0x88);
      }
      assertThat(new ApiClient(broker, "http", "down").attempt("GET", "/session", "").statusCode())
          .isEqualTo(503);
      assertThatThrownBy(() -> Client.CORE.factory(port, "").createConnection("core", "down"))
          .isNotInstanceOf(JMSSecurityException.class)
          .hasStackTraceContaining("could not be checked");
      assertThatThrownBy(
              () -> Client.AMQP.factory(port, "").createConnection("amqp", "down").start())
          .hasStackTraceContaining("temporary");
      try (RawStomp stomp = new RawStomp(port)) {
        stomp.write("CONNECT", "", "accept-version:1.2", "login:stomp", "passcode:down");
        assertThat(stomp.expectError().headers().get("message")).contains("could not be checked");
      }
      broker.awaitOutput("The authenticator " + OneTimePasswords.class.getName() + " failed");
    }
  }

  @Test
  void aPlugInChecksOtherNamesAndEditsOfTheUsersAreAudited() throws Exception {
    try (BrokerProcess broker = BrokerProcess.on(Store.NONE).create()) {
      install(broker, Directory.class, Authenticator.class);
      broker.start();
      try (Connection connection =
          Client.AMQP.factory(broker.port(), "").createConnection("dora", "from-lib")) {
        connection.start();
      }
      ApiClient dora = new ApiClient(broker, "dora", "from-lib");
      assertThat(dora.get("/session").path("mayChange").asBoolean()).isTrue();
      for (ApiClient refused :
          List.of(
              new ApiClient(broker, "dora", "wrong"),
              new ApiClient(broker, BrokerProcess.USER, "from-lib")))
        assertThat(refused.attempt("GET", "/session", "").statusCode()).isEqualTo(401);

      try (RawMqtt witness =
              RawMqtt.login(broker.port(), "witness").connect().subscribe("last", 1);
          RawMqtt device =
              RawMqtt.login(broker.port(), "pump")
                  .as("dora", "from-lib")
                  .will("last", "will", 0)
                  .connect()) {
        Files.createDirectories(broker.instance().resolve("removed/dora"));
        device.expectDisconnect(0x87);
        broker.awaitOutput("Dropped the will");
        assertThat(witness.publish("last", "marker").takeTexts(1)).containsExactly("marker");
      }

      Path users = broker.instance().resolve("etc/users.yaml");
      Files.writeString(users, Files.readString(users).replace("name: admin", "name: ann"));
      awaitAudit(broker, "add user 'ann' with the roles [admin]");
      Files.writeString(
          users, Files.readString(users).replace("[admin]", "[shop]").replace(":10:", ":11:"));
      assertThat(awaitAudit(broker, "give user 'ann' a new password"))
          .contains("users.yaml: remove user 'admin'", "give user 'ann' the roles [shop]")
          .doesNotContain("pbkdf2");
    }
  }

  @Test
  void editsApplyAndABrokenFileDoesNot() throws Exception {
    try (BrokerProcess broker = BrokerProcess.on(Store.NONE).yaml(FORCE).create()) {
      install(broker, Signer.class);
      String base = Files.readString(broker.configFile());
      ApiClient api = new ApiClient(broker.start());
      api.fill("forced.on-demand", 1);

      Files.writeString(
          broker.configFile(),
          base
              + """
          io-threads: 3
          addresses: [{name: forced.a, anycast: [{name: forced.a}]}, {name: kept, anycast: [{name: kept}]}]
          diverts:
            - name: sign
              address: letters
              forwarding-address: kept
              exclusive: true
              transformer: {class-name: '%s', properties: [{key: signature, value: ', Leto'}]}
          """
                  .formatted(Signer.class.getName()));
      broker.awaitOutput("need a restart: io-threads.");
      api.call("POST", "/addresses/letters/messages", "{`text`: `Yours`}");
      api.call("POST", "/addresses/letters/messages", "{`base64`: `AAEC`}");
      assertThat(api.texts("kept", "")).containsExactly("Yours, Leto");
      assertThat(api.get("/queues/DLQ/dead-letters").at("/groups/0/reason").asString())
          .contains("transformer of divert 'sign' failed");

      Files.writeString(broker.configFile(), base + "addresses: [");
      Wait.until(
          "the report",
          () -> api.get("/node").path("warnings").toString().contains("stays as it was"));
      Files.writeString(broker.configFile(), "\r\n");
      broker.awaitOutput("is empty or missing");
      assertThat(api.depth("forced.a")).isZero();

      Files.writeString(broker.configFile(), base);
      Wait.until("the mended file", () -> api.get("/node").path("warnings").isEmpty());
      assertThat(api.get("/queues").findValuesAsString("name"))
          .contains("kept", "forced.on-demand")
          .doesNotContain("forced.a");
    }
  }

  @Test
  void servesHttpsLogsJsonWarnsAndRunsAConnectorService() throws Exception {
    String yaml =
        """
        log-format: json
        global-max-size: 1MiB
        server-dump-interval: 200ms
        memory-measure-interval: 200ms
        memory-warning-threshold: 100
        message-counter-enabled: true
        message-counter-sample-period: 200ms
        address-settings: [{match: big, max-size-bytes: 8MiB}]
        connector-services: [{name: greeter, class-name: '%s'}]
        """
            .formatted(Greeter.class.getName());
    try (BrokerProcess broker =
        BrokerProcess.on(Store.NONE)
            .yaml(yaml)
            .javaOptions("-Xmx64m -XX:+UseSerialGC -Xmn4m")
            .create()) {
      install(broker, Greeter.class);
      Path keys = broker.instance().resolve("etc/http.p12");
      Commands.run(
          Path.of(System.getProperty("java.home"), "bin/keytool"),
          "-genkeypair",
          "-keyalg",
          "EC",
          "-dname",
          "CN=test",
          "-ext",
          "san=ip:127.0.0.1",
          "-keystore",
          keys,
          "-storepass",
          "store-secret");
      Files.writeString(
          broker.configFile(),
          Files.readString(broker.configFile())
              .replace(
                  "http:\n",
                  "http:\n  tls: {key-store: etc/http.p12, key-store-password: store-secret}\n"));
      broker
          .start()
          .awaitOutput("greeter started")
          .awaitOutput("Status: heap")
          .awaitOutput("Memory is low");

      HttpRequest history =
          broker
              .adminRequest("/")
              .uri(URI.create("https://127.0.0.1:" + broker.httpPort() + "/api/queues/DLQ/history"))
              .build();
      HttpClient client = trusting(keys);
      Wait.until(
          "a sample",
          () ->
              client
                  .send(history, HttpResponse.BodyHandlers.ofString())
                  .body()
                  .contains("\"depth\":0"));
      assertThat(broker.leto("queue", "stat").stdout()).contains("DLQ");

      broker.stop();
      assertThat(broker.output()).contains("greeter stopped");
      assertThat(Files.readAllLines(broker.instance().resolve("log/leto.log")))
          .map(line -> JsonMapper.shared().readTree(line).path("message").asString())
          .anyMatch(message -> message.contains("max-size-bytes add up to 8 MiB"));
    }
  }

  private static HttpClient trusting(Path keys) throws Exception {
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(KeyStore.getInstance(keys.toFile(), "store-secret".toCharArray()));
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    return HttpClient.newBuilder().sslContext(context).build();
  }

  private static String awaitAudit(BrokerProcess broker, String text) throws IOException {
    Path log = broker.instance().resolve("log/audit.log");
    Wait.until(text, () -> Files.readString(log).contains(text));
    return Files.readString(log);
  }

  private static void install(BrokerProcess broker, Class<?> plugin, Class<?>... services)
      throws IOException {
    String entry = plugin.getName().replace('.', '/') + ".class";
    Path jar = Files.createDirectories(broker.instance().resolve("lib")).resolve("plugin.jar");
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar));
        InputStream bytes = plugin.getResourceAsStream("/" + entry)) {
      out.putNextEntry(new JarEntry(entry));
      bytes.transferTo(out);
      for (Class<?> service : services) {
        out.putNextEntry(new JarEntry("META-INF/services/" + service.getName()));
        out.write(plugin.getName().getBytes(UTF_8));
      }
    }
  }
}
