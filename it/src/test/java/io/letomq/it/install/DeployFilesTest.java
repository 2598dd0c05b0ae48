package io.letomq.it.install;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.cli.internal.config.Configuration;
import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Wait;
import io.letomq.testkit.Commands;
import io.letomq.testkit.Ports;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestPostgres;
import jakarta.jms.Session;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Runs what a container would run, without one. */
class DeployFilesTest {
  private static final Path DEPLOY = BrokerProcess.CHECKOUT.resolve("deploy").toAbsolutePath();
  private static final String PASSWORD = "it's a $ecret";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"container/broker.yaml", "compose/etc/broker.yaml"})
  void aConfigurationIsValid(String file) throws IOException {
    Map<String, String> environment =
        Map.of("HOSTNAME", "leto-1", "LETO_ADVERTISE", "localhost:61617", "LETO_DB_PASSWORD", "x");
    byte[] content = Files.readAllBytes(DEPLOY.resolve(file));
    assertThat(Configuration.read(file, content, folder, environment).acceptors())
        .singleElement()
        .satisfies(it -> assertThat(it.advertisedAddress()).isEqualTo("localhost:61617"));
  }

  @Test
  void theKubernetesProbesPassTheLiveNodeAndItsStandby() throws Exception {
    TestDatabase database = TestPostgres.newDatabase();
    Pod first = new Pod("leto-0", database);
    Pod second = new Pod("leto-1", database);
    try (Background live = new Background(first.entry(), "The console is at");
        Background standby = new Background(second.entry(), "Standing by")) {
      assertThat(second.status("/health/ready")).isEqualTo(503);
      first.awaitProbes();
      second.awaitProbes();
      assertThat(second.scrape()).contains("leto_role{role=\"standby\"} 1");

      assertThat(live.stop()).isZero();
      Wait.until("the takeover", () -> second.status("/health/ready") == 200);
      try (var admin = Client.AMQP.factory(second.port, "").createConnection("admin", PASSWORD)) {
        Session session = admin.createSession();
        session.createProducer(session.createQueue("orders")).send(session.createMessage());
      }
      assertThat(second.scrape()).contains("leto_queue_depth{queue=\"orders\"} 1");
    }
  }

  private static JsonNode manifest(String kind) throws IOException {
    String text = Files.readString(DEPLOY.resolve("kubernetes/leto.yaml"));
    for (Object document : new Load(LoadSettings.builder().build()).loadAllFromString(text)) {
      JsonNode object = JsonMapper.shared().valueToTree(document);
      if (object.get("kind").asString().equals(kind)) return object;
    }
    throw new AssertionError("no " + kind);
  }

  private final class Pod {
    final int port = Ports.free();
    private final int httpPort = Ports.free();
    private final Map<String, String> environment = new HashMap<>();

    Pod(String name, TestDatabase database) throws IOException {
      Path config = Files.createDirectories(folder.resolve(name + "-config"));
      String yaml =
          manifest("ConfigMap")
              .at("/data/broker.yaml")
              .asString()
              .replace("0.0.0.0:61616", "127.0.0.1:" + port)
              .replace("0.0.0.0:8161", "127.0.0.1:" + httpPort);
      Files.writeString(config.resolve("broker.yaml"), yaml, UTF_8);
      environment.put("PATH", BrokerProcess.LAUNCHER.getParent() + ":" + System.getenv("PATH"));
      environment.put("JAVA_OPTS", "-XX:TieredStopAtLevel=1");
      environment.put("LETO_CONFIG", config.toString());
      environment.put("LETO_INSTANCE", folder.resolve(name).toString());
      environment.put("LETO_HTTP_PORT", String.valueOf(httpPort));
      environment.put("LETO_PASSWORD", PASSWORD);
      environment.put("LETO_METRICS_PASSWORD", "metrics-secret");
      environment.put("LETO_DB_URL", database.url());
      environment.put("LETO_DB_USER", database.user());
      environment.put("LETO_DB_PASSWORD", database.password());
      environment.put("POD_NAME", name);
      environment.put("POD_NAMESPACE", "shop");
    }

    ProcessBuilder entry() {
      return inside(DEPLOY.resolve("container/entrypoint"), "run");
    }

    void awaitProbes() throws IOException {
      JsonNode container = manifest("StatefulSet").at("/spec/template/spec/containers/0");
      for (String probe : new String[] {"startupProbe", "livenessProbe", "readinessProbe"}) {
        String path = container.get(probe).at("/httpGet/path").asString();
        Wait.until(probe, () -> status(path) == 200);
      }
      Commands.Result health =
          Commands.attempt(inside(DEPLOY.resolve("container/healthcheck")), "");
      assertThat(health.exit()).as(health.output()).isZero();
    }

    int status(String path) throws IOException {
      URI uri = URI.create("http://127.0.0.1:" + httpPort + path);
      return ((HttpURLConnection) uri.toURL().openConnection()).getResponseCode();
    }

    String scrape() throws IOException {
      URLConnection request =
          URI.create("http://127.0.0.1:" + httpPort + "/metrics").toURL().openConnection();
      String login =
          Base64.getEncoder().encodeToString("prometheus:metrics-secret".getBytes(UTF_8));
      request.setRequestProperty("Authorization", "Basic " + login);
      try (InputStream answer = request.getInputStream()) {
        return new String(answer.readAllBytes(), UTF_8);
      }
    }

    private ProcessBuilder inside(Object... words) {
      ProcessBuilder command = Commands.of(words);
      command.environment().putAll(environment);
      return command;
    }
  }
}
