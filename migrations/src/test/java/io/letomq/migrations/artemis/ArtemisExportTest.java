package io.letomq.migrations.artemis;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.memory.MemoryState;
import io.letomq.core.memory.MemoryStore;
import io.letomq.core.message.Body;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.message.Notes;
import io.letomq.core.message.Payload;
import io.letomq.core.message.RoutingType;
import io.letomq.core.settings.Wildcards;
import io.letomq.core.store.AddressDefinition;
import io.letomq.core.store.Entry;
import io.letomq.core.store.Origin;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreListener;
import io.letomq.migrations.copy.Copier;
import io.letomq.migrations.copy.CopyException;
import io.letomq.migrations.copy.Progress;
import io.letomq.testkit.store.StoreContents;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.DeflaterInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ArtemisExportTest {
  private static final long NOW_MS = 1_000_000;
  private static final String BINDINGS =
      """
      <address-binding routing-types="MULTICAST, ANYCAST" name="news" id="1"/>
      <address-binding routing-types="MULTICAST" name="activemq.notifications" id="2"/>
      <queue-binding address="q" filter-string="" name="q" id="3" routing-type="ANYCAST"/>
      <queue-binding address="news" filter-string="size &gt; 1" name="app.big" id="4" routing-type="MULTICAST"/>
      <queue-binding address="#" filter-string="" name="app.all" id="5" routing-type="MULTICAST"/>
      <queue-binding address="$sys.mqtt.queue.qos2.a" filter-string="" name="$sys.mqtt.queue.qos2.a" id="6" routing-type="ANYCAST"/>
      """;

  @TempDir Path folder;
  private final MemoryState state = new MemoryState();
  private List<String> warnings;

  @Test
  void bindingsBecomeDefinitionsAndAMessageGoesOnceIntoTheQueuesNamed() throws IOException {
    StoreContents store = load(export(message("default", "", "", "app.all", "app.big")));
    assertThat(store.queues())
        .extracting(queue -> queue.name() + " " + queue.routingType() + " " + queue.filter())
        .containsExactlyInAnyOrder(
            "q ANYCAST null", "app.big MULTICAST size > 1", "app.all MULTICAST null");
    assertThat(store.addresses())
        .hasSize(3)
        .contains(new AddressDefinition("news", Set.of(RoutingType.values()), Origin.EXPLICIT));
    assertThat(store.entries()).hasSize(2);
    assertThat(store.entries().get(0).message()).isEqualTo(store.entries().get(1).message());
    assertThat(store.entries().get(0).message().header().address()).isEqualTo("news");
    assertThat(store.entries()).allMatch(entry -> entry.slot().position() <= store.mark());
    assertThat(warnings).isEmpty();
  }

  @Test
  void headersAreSortedOutOfTheProperties() throws IOException {
    String properties =
        property("NATIVE_MESSAGE_ID", "simple-string", "ID:sender-1")
            + property("JMSCorrelationID", "bytes", "CQg=")
            + property("JMSType", "simple-string", "invoice")
            + property("JMSReplyTo", "simple-string", "topic://back")
            + property("_AMQ_GROUP_ID", "simple-string", "g")
            + property("_AMQ_GROUP_SEQUENCE", "integer", "2")
            + property("_AMQ_SCHED_DELIVERY", "long", "2000000")
            + property("_AMQ_ORIG_QUEUE", "simple-string", "first")
            + property("_AMQ_ROUTING_TYPE", "byte", "1")
            + property("JMS_AMQP_HEADER", "boolean", "true")
            + property("JMS_AMQP_MA_x-opt-jms-dest", "byte", "0")
            + property("JMS_AMQP_MA_x-opt-zone", "short", "3")
            + property("absent", "bytes", "_AMQ_NULL")
            + property("ratio", "float", "0.5")
            + property("lines", "string", "a\r\n\tb\u0001\0 &lt;&quot;😀");
    Entry entry = load(export(message("default", properties, "", "q"))).entries().get(0);

    assertThat(entry.slot().dueMs()).isEqualTo(2_000_000);
    assertThat(entry.message().header())
        .isEqualTo(
            new Header(
                Destination.of("q", RoutingType.ANYCAST),
                true,
                7,
                9_000_000,
                2_000_000,
                "g",
                2,
                null,
                Map.of(Notes.ORIG_QUEUE, "first")));
    assertThat(entry.message().envelope())
        .usingRecursiveComparison()
        .isEqualTo(
            new Envelope(
                "ID:sender-1",
                new byte[] {9, 8},
                Destination.of("back", RoutingType.MULTICAST),
                "invoice",
                null,
                500,
                Map.of("ratio", 0.5f, "lines", "a\r\n\tb\u0001\0 <\"😀"),
                Map.of("x-opt-zone", (short) 3),
                Payload.NONE));
  }

  @Test
  void aMessageThatIsAlreadyDueKeepsItsTurn() throws IOException {
    String due = message("default", property("_AMQ_SCHED_DELIVERY", "long", "5"), "", "q");
    assertThat(load(export(due)).entries().get(0).slot().lane()).isEqualTo(7);
  }

  static Stream<Object[]> bodies() {
    return Stream.of(
        new Object[] {"text", "01 00000004 6800 4904", new Body.Text("hщ")},
        new Object[] {"text", "00", new Body.Text(null)},
        new Object[] {"bytes", "fbff01", new Body.Bytes(new byte[] {-5, -1, 1})},
        new Object[] {"default", "", new Body.Empty()},
        new Object[] {"default", "07", new Body.Bytes(new byte[] {7})},
        new Object[] {"object", "00000002 aced", new Body.Serialized(new byte[] {-84, -19})},
        new Object[] {
          "map",
          "01 00000002 00000002 6900 06 00000001 00000002 7300 0a 00000002 7800",
          new Body.Named(Map.of("i", 1, "s", "x"))
        },
        new Object[] {
          "stream",
          "07 0000000000000002 0a 01 00000001 0078 0a 00 0a 01 00000009 0009 616263646566676869 0b 0079 02 ff",
          new Body.Sequence(Arrays.asList(2L, "x", null, "abcdefghi", 'y', true))
        });
  }

  @ParameterizedTest
  @MethodSource("bodies")
  void eachKindOfBodyIsDecoded(String type, String hex, Body expected) throws IOException {
    String body = sections(HexFormat.of().parseHex(hex.replace(" ", "")), 1000);
    Message message = load(export(message(type, "", body, "q"))).entries().get(0).message();
    assertThat(message.body())
        .isInstanceOf(expected.getClass())
        .usingRecursiveComparison()
        .isEqualTo(expected);
    assertThat(message.envelope().messageId()).isEqualTo("ID:0a-0b");
  }

  @ParameterizedTest(name = "sections of {0} bytes, compressed: {1}")
  @CsvSource({"1000, false", "9999999, false", "1000, true"})
  void aLargeTextIsStreamedIntoChunks(int sectionBytes, boolean compressed) throws IOException {
    String text = "я" + "😀".repeat(400_000);
    byte[] utf16 = text.getBytes(UTF_16LE);
    byte[] encoded =
        ByteBuffer.allocate(5 + utf16.length).put((byte) 1).putInt(utf16.length).put(utf16).array();
    if (compressed)
      encoded = new DeflaterInputStream(new ByteArrayInputStream(encoded)).readAllBytes();
    String flag = property("_AMQ_LARGE_COMPRESSED", "boolean", String.valueOf(compressed));
    Message message =
        load(export(message("text", flag, sections(encoded, sectionBytes), "q")))
            .entries()
            .get(0)
            .message();

    ByteArrayOutputStream whole = new ByteArrayOutputStream();
    whole.write(message.bytes());
    try (StorageManager store = open()) {
      for (int i = 0; i < message.largeBody().chunkCount(); i++)
        whole.write(store.readChunk(message.largeBody().id(), i).join().orElseThrow());
    }
    assertThat(message.withContent(whole.toByteArray(), null).body().equals(new Body.Text(text)))
        .isTrue();
    assertThat(message.envelope().properties()).isEmpty();
  }

  @Test
  void whatLetoCannotActOnIsKeptAndMentioned() throws IOException {
    StoreContents store =
        load(
            export(
                message("bytes", "", "", "$sys.mqtt.queue.qos2.a")
                    + message("bytes", "", "", "app.all")));
    assertThat(store.entries()).hasSize(2);
    assertThat(String.join("\n", warnings))
        .contains("'$sys.mqtt.queue.qos2.a' was Artemis's own", "'app.all' carry its wildcard");
  }

  @Test
  void namesLoseThePrefixesOfHornetQ() throws IOException {
    String origin = property("_AMQ_ORIG_QUEUE", "simple-string", "jms.queue.first");
    StoreContents store =
        load(export(message("bytes", origin, "", "q")).replace("\"q\"", "\"jms.queue.q\""));
    assertThat(store.queues())
        .extracting(queue -> queue.name() + " on " + queue.address())
        .contains("q on q")
        .noneMatch(name -> name.contains("jms.queue"));
    assertThat(store.entries())
        .singleElement()
        .satisfies(
            entry ->
                assertThat(entry.message().header().notes())
                    .containsEntry("_AMQ_ORIG_QUEUE", "first"));
    assertThat(warnings).singleElement().asString().contains("HornetQ");
  }

  static Stream<Object[]> faults() {
    String sound = export(message("text", "", "AA==", "q"));
    return Stream.of(
        new Object[] {
          export(message("text", "", "", "nowhere")), "message 17: it waits in queue 'nowhere'"
        },
        new Object[] {export(message("hologram", "", "", "q")), "'hologram' is unknown"},
        new Object[] {
          export(message("text", property("p", "decimal", "1"), "", "q")), "unknown type 'decimal'"
        },
        new Object[] {export(message("text", "", "AQAAAARo", "q")), "its body is cut short"},
        new Object[] {export(message("bytes", "", "AQA", "q")), "middle of a group"},
        new Object[] {
          sound.replace("size &gt; 1", "XPATH '/a'"), "queue 'app.big': invalid selector"
        },
        new Object[] {sound.replace("</messages>", ""), "damaged or cut short"},
        new Object[] {sound + sound, "damaged or cut short"},
        new Object[] {
          "<!DOCTYPE a [<!ENTITY e SYSTEM 'absent.txt'>]>" + sound, "neither a Leto archive"
        },
        new Object[] {"", "neither a Leto archive"});
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("faults")
  void whatCannotBePlacedStopsTheImportBeforeAnythingIsWritten(String xml, String cause) {
    assertThatThrownBy(() -> load(xml))
        .isInstanceOf(CopyException.class)
        .hasMessageContaining("export.xml")
        .hasMessageContaining(cause);
    assertThat(open().recover().mark()).isZero();
  }

  @Test
  void aByteOrderMarkAndWindowsLineEndsChangeNothing() throws IOException {
    String xml =
        "\uFEFF"
            + export(message("bytes", "", sections(new byte[] {1, 2, 3}, 2), "q"))
                .replace("\n", "\r\n");
    assertThat(((Body.Bytes) load(xml).entries().get(0).message().body()).bytes())
        .containsExactly(1, 2, 3);
  }

  private StoreContents load(String xml) throws IOException {
    ArtemisExport export =
        new ArtemisExport(
            Files.writeString(folder.resolve("export.xml"), xml), NOW_MS, true, Wildcards.DEFAULT);
    new Copier(Progress.UNWATCHED).load(export, this::open);
    warnings = export.warnings();
    try (StorageManager store = open()) {
      return StoreContents.of(store);
    }
  }

  private StorageManager open() {
    return new MemoryStore(state, new StoreListener() {});
  }

  private static String export(String messages) {
    return "\n<activemq-journal>\n<bindings>"
        + BINDINGS
        + "</bindings>\n<messages>"
        + messages
        + "</messages>\n</activemq-journal>";
  }

  private static String message(String type, String properties, String body, String... queues) {
    return """
        <message id="17" priority="7" expiration="9000000" timestamp="500" type="%s" user-id="0a-0b">
          <properties>%s</properties>
          <queues>%s</queues>
          <body>%s
          </body>
        </message>
        """
        .formatted(
            type,
            properties,
            Stream.of(queues)
                .map(name -> "<queue name=\"" + name + "\"/>")
                .collect(Collectors.joining()),
            body);
  }

  private static String property(String name, String type, String value) {
    return "<property name=\"%s\" value=\"%s\" type=\"%s\"/>".formatted(name, value, type);
  }

  private static String sections(byte[] bytes, int sectionBytes) {
    StringBuilder text = new StringBuilder();
    for (int start = 0; start < bytes.length; start += sectionBytes) {
      byte[] section =
          Arrays.copyOfRange(bytes, start, Math.min(bytes.length, start + sectionBytes));
      text.append("\n  <![CDATA[")
          .append(Base64.getUrlEncoder().encodeToString(section))
          .append("]]>");
    }
    return text.toString();
  }
}
