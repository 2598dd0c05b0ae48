package io.letomq.it.operations;

import static io.letomq.it.mqtt.RawMqtt.bytes;
import static io.letomq.it.mqtt.RawMqtt.string;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.sun.net.httpserver.HttpServer;
import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import io.letomq.it.mqtt.RawMqtt;
import io.letomq.it.sql.Sql;
import io.letomq.it.stomp.RawStomp;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.trace.v1.ResourceSpans;
import io.opentelemetry.proto.trace.v1.Span;
import jakarta.jms.MessageConsumer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Trace context on its way through two brokers, of which one exports spans. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class TracesTest {
  private static final String SENDERS_SPAN = "00f067aa0ba902b7";
  private static final String STATE = "shop=a:1,bank=b";

  private final List<ResourceSpans> exported = new CopyOnWriteArrayList<>();
  private volatile int collectorStatus = 200;
  private HttpServer collector;
  private BrokerProcess broker;
  private BrokerProcess plain;
  private Path loadedByPlain;

  @BeforeAll
  void start(@TempDir Path folder) throws Exception {
    collector = HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
    collector.createContext(
        "/v1/traces",
        exchange -> {
          var request = ExportTraceServiceRequest.parseFrom(exchange.getRequestBody());
          if ("secret".equals(exchange.getRequestHeaders().getFirst("api-key")))
            exported.addAll(request.getResourceSpansList());
          exchange.sendResponseHeaders(collectorStatus, -1);
          exchange.close();
        });
    collector.start();
    loadedByPlain = folder.resolve("classes");
    plain =
        BrokerProcess.on(Store.JOURNAL)
            .javaOptions("-Xlog:class+load:file=" + loadedByPlain)
            .create()
            .launch();
    broker =
        BrokerProcess.on(Store.POSTGRES)
            .environment("OTEL_EXPORTER_OTLP_ENDPOINT", endpoint())
            .environment("OTEL_EXPORTER_OTLP_HEADERS", "api-key=secret")
            .environment("OTEL_BSP_SCHEDULE_DELAY", "50")
            .yaml(
                """
                diverts:
                  - {name: on, address: first, forwarding-address: second, exclusive: true}
                addresses:
                  - {name: first, anycast: [{name: first}]}
                  - {name: second, anycast: [{name: second}]}
                address-settings:
                  - {match: second, max-delivery-attempts: 1, dead-letter-address: dead}
                bridges:
                  - {name: out, queue-name: dead, forwarding-address: far, url: 'amqp://127.0.0.1:%d', user: %s, password: %s}
                """
                    .formatted(plain.port(), BrokerProcess.USER, BrokerProcess.PASSWORD))
            .start();
    plain.awaitLive();
  }

  @AfterAll
  void stop() {
    broker.close();
    plain.close();
    collector.stop(0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"AMQP", "CORE", "OPENWIRE", "MQTT", "STOMP"})
  void theContextReachesEveryProtocol(String from) throws Exception {
    String topic = "news" + from;
    String parent = parent(newTrace(), "01");
    try (var amqp = broker.connect(Client.AMQP);
        var core = broker.connect(Client.CORE);
        var openWire = broker.connect(Client.OPENWIRE);
        var mqtt = RawMqtt.login(broker.port(), topic).connect().subscribe(topic, 1);
        var stomp = RawStomp.connect(broker.port()).subscribe("/topic/" + topic)) {
      var consumers = new ArrayList<MessageConsumer>();
      for (var connection : List.of(amqp, core, openWire)) {
        var session = connection.createSession();
        consumers.add(session.createConsumer(session.createTopic(topic)));
      }
      publish(from, topic, parent);

      for (var consumer : consumers) {
        var message = consumer.receive(Wait.PATIENCE.toMillis());
        assertThat(message.getStringProperty("traceparent")).isEqualTo(parent);
        assertThat(message.getStringProperty("tracestate")).isEqualTo(STATE);
      }
      assertThat(mqtt.take().properties())
          .containsSequence(bytes(0x26, string("traceparent"), string(parent)))
          .containsSequence(bytes(0x26, string("tracestate"), string(STATE)));
      assertContext(stomp.message(), parent);
    }
    awaitSpans(parent.substring(3, 35), "wait", 5);
  }

  @Test
  void theContextSurvivesTheOutboxADivertADeathAndABridge() throws Exception {
    String parent = parent(newTrace(), "01");
    Sql.rows(
        broker.database(),
        "select leto.send('first', 'x', '{\"traceparent\": \"%s\", \"tracestate\": \"%s\"}')"
            .formatted(parent, STATE));
    try (var near = RawStomp.connect(broker.port());
        var far = RawStomp.connect(plain.port())) {
      var diverted = near.subscribe("/queue/second", "ack:client-individual").message();
      assertContext(diverted, parent);
      near.request("NACK", "id:" + diverted.header("ack"));
      assertContext(far.subscribe("/queue/far").message(), parent);
    }
    assertThat(awaitSpans(parent.substring(3, 35), "hold", 2))
        .extracting(span -> attribute(span, "messaging.destination.name"))
        .containsExactlyInAnyOrder("second", "dead");
    assertThat(Files.readString(loadedByPlain))
        .contains("io.letomq.core.internal.intake.Intake ")
        .doesNotContain("io.opentelemetry", "intake.Interceptors", "GuardedInterceptor");
  }

  @Test
  void spansShowTheCommitTheWaitAndTheHoldOfSampledMessages() throws Exception {
    String sampled = newTrace();
    String unsampled = newTrace();
    try (var stomp = RawStomp.connect(broker.port())) {
      stomp.send("/queue/timed", "", "traceparent:" + parent(unsampled, "00"));
      stomp.send("/queue/timed", "", "traceparent:00-nonsense").send("/queue/timed", "");
      stomp.send("/queue/timed", "", "persistent:true", "traceparent:" + parent(sampled, "01"));
      Thread.sleep(100);
      stomp.subscribe("/queue/timed", "ack:client").texts(3);
      String last = stomp.message().header("ack");
      Thread.sleep(100);
      stomp.request("ACK", "id:" + last);
    }
    Span hold = awaitSpans(sampled, "hold", 1).get(0);
    Span wait = awaitSpans(sampled, "wait", 1).get(0);
    Span commit = awaitSpans(sampled, "commit", 1).get(0);
    assertThat(List.of(commit, wait, hold))
        .allSatisfy(span -> assertThat(hex(span.getParentSpanId())).isEqualTo(SENDERS_SPAN))
        .allSatisfy(
            span -> assertThat(attribute(span, "messaging.destination.name")).isEqualTo("timed"));
    assertThat(nanos(commit)).isPositive();
    assertThat(wait.getEndTimeUnixNano() - commit.getEndTimeUnixNano())
        .isGreaterThan(MILLISECONDS.toNanos(99));
    assertThat(nanos(wait)).isGreaterThan(MILLISECONDS.toNanos(99));
    assertThat(nanos(hold)).isGreaterThan(MILLISECONDS.toNanos(99));
    assertThat(hold.getStartTimeUnixNano()).isEqualTo(wait.getEndTimeUnixNano());
    assertThat(attribute(hold, "leto.outcome")).isEqualTo("acknowledged");
    assertThat(spans(unsampled, "commit")).isEmpty();
    assertThat(exported.get(0).getResource().getAttributesList())
        .anyMatch(
            pair ->
                pair.getKey().equals("service.name")
                    && pair.getValue().getStringValue().equals("leto"));
  }

  @Test
  void aCollectorThatRefusesIsLoggedAndStopsNoMessage() throws Exception {
    collectorStatus = 401;
    try (var stomp = RawStomp.connect(broker.port())) {
      stomp.send("/queue/refused", "x", "traceparent:" + parent(newTrace(), "01"));
      broker.awaitOutput("Failed to export");
      assertThat(stomp.subscribe("/queue/refused").message().text()).isEqualTo("x");
    } finally {
      collectorStatus = 200;
    }
  }

  @Test
  void aStopExportsTheLastSpans() throws Exception {
    String trace = newTrace();
    try (var other =
        BrokerProcess.on(Store.NONE)
            .environment("OTEL_EXPORTER_OTLP_ENDPOINT", endpoint())
            .environment("OTEL_EXPORTER_OTLP_HEADERS", "api-key=secret")
            .environment("OTEL_BSP_SCHEDULE_DELAY", "600000")
            .start()) {
      RawStomp.connect(other.port())
          .send("/queue/last", "x", "traceparent:" + parent(trace, "01"))
          .disconnect();
      assertThat(other.stop()).isZero();
    }
    awaitSpans(trace, "commit", 1);
  }

  @Test
  void aProtocolThatItLacksIsNamedAndTheBrokerServes() throws Exception {
    try (var other =
        BrokerProcess.on(Store.NONE)
            .environment("OTEL_EXPORTER_OTLP_ENDPOINT", endpoint())
            .environment("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc")
            .start()) {
      assertThat(other.output()).contains("the protocol must be http/protobuf");
    }
  }

  private void publish(String protocol, String topic, String parent) throws Exception {
    if (protocol.equals("MQTT")) {
      try (var mqtt = RawMqtt.login(broker.port(), "sender").connect()) {
        mqtt.publish(
            topic,
            "x",
            1,
            0,
            0x26,
            string("traceparent"),
            string(parent),
            0x26,
            string("tracestate"),
            string(STATE));
      }
    } else if (protocol.equals("STOMP")) {
      try (var stomp = RawStomp.connect(broker.port())) {
        stomp.send("/topic/" + topic, "x", "traceparent:" + parent, "tracestate:" + escaped(STATE));
      }
    } else {
      try (var connection = broker.connect(Client.valueOf(protocol))) {
        var session = connection.createSession();
        var message = session.createTextMessage("x");
        message.setStringProperty("traceparent", parent);
        message.setStringProperty("tracestate", STATE);
        session.createProducer(session.createTopic(topic)).send(message);
      }
    }
  }

  private static void assertContext(RawStomp.Frame frame, String parent) {
    assertThat(frame.headers())
        .containsEntry("traceparent", parent)
        .containsEntry("tracestate", escaped(STATE));
  }

  private List<Span> awaitSpans(String trace, String name, int count) {
    Wait.until(count + " spans named " + name, () -> spans(trace, name).size() >= count);
    return spans(trace, name);
  }

  private List<Span> spans(String trace, String name) {
    return exported.stream()
        .flatMap(resource -> resource.getScopeSpansList().stream())
        .flatMap(scope -> scope.getSpansList().stream())
        .filter(span -> hex(span.getTraceId()).equals(trace) && span.getName().equals(name))
        .toList();
  }

  private String endpoint() {
    return "http://127.0.0.1:" + collector.getAddress().getPort();
  }

  private static String attribute(Span span, String key) {
    return span.getAttributesList().stream()
        .filter(pair -> pair.getKey().equals(key))
        .findAny()
        .orElseThrow()
        .getValue()
        .getStringValue();
  }

  private static long nanos(Span span) {
    return span.getEndTimeUnixNano() - span.getStartTimeUnixNano();
  }

  private static String hex(ByteString id) {
    return HexFormat.of().formatHex(id.toByteArray());
  }

  private static String escaped(String header) {
    return header.replace(":", "\\c");
  }

  private static String newTrace() {
    return UUID.randomUUID().toString().replace("-", "");
  }

  private static String parent(String trace, String flags) {
    return String.join("-", "00", trace, SENDERS_SPAN, flags);
  }
}
