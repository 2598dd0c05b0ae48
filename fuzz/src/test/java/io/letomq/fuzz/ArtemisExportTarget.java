package io.letomq.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.core.settings.Wildcards;
import io.letomq.core.store.Change;
import io.letomq.migrations.artemis.ArtemisExport;
import io.letomq.migrations.copy.Copier;
import io.letomq.migrations.copy.CopyException;
import io.letomq.migrations.copy.Progress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;

/** An export of Artemis is refused in words, or gives messages that every consumer can read. */
final class ArtemisExportTarget implements Target {
  private static final String EXPORT =
      """
      <activemq-journal><bindings>
      <address-binding routing-types="MULTICAST, ANYCAST" name="a" id="1"/>
      <queue-binding address="a" filter-string="n &gt; 1" name="q" id="2" routing-type="ANYCAST"/>
      </bindings><messages>
      <message id="7" priority="7" expiration="9000000" timestamp="5" type="%s" user-id="0a-0b">
      <properties>%s</properties><queues><queue name="q"/></queues><body><![CDATA[%s]]></body>
      </message></messages></activemq-journal>
      """;

  private final Path file = Stores.scratchFile();

  @Override
  public List<byte[]> seeds() {
    return List.of(
        export("text", "01 00000004 6800 4904", "JMSReplyTo simple-string topic://back"),
        export("text", "789c63000000010001", "_AMQ_LARGE_COMPRESSED boolean true"),
        export(
            "bytes", "fbff01", "JMSCorrelationID bytes CQg=", "_AMQ_SCHED_DELIVERY long 2000000"),
        export("default", "", "_AMQ_GROUP_ID string g", "_AMQ_GROUP_SEQUENCE integer 2"),
        export("object", "00000002 aced", "JMS_AMQP_MA_x-opt-zone short 3", "ratio float 0.5"),
        export(
            "map",
            "01 00000002 00000002 6900 06 00000001 00000002 7300 0a 00000002 7800",
            "_AMQ_ROUTING_TYPE byte 1"),
        export(
            "stream",
            "07 0000000000000002 0a 01 00000001 0078 0a 00 0b 0079 02 ff",
            "_AMQ_DUPL_ID bytes _AMQ_NULL"));
  }

  @Override
  public void run(byte[] input) throws IOException {
    ArtemisExport export =
        new ArtemisExport(Files.write(file, input), Messages.NOW_MS, true, Wildcards.DEFAULT);
    try {
      new Copier(Progress.UNWATCHED)
          .load(sink -> export.streamTo(sink.andThen(ArtemisExportTarget::read)), Stores.empty());
    } catch (CopyException refusal) {
      // That is an answer.
    }
  }

  private static void read(Change change) {
    if (change instanceof Change.Enqueue enqueue && enqueue.message().largeBody() == null)
      Messages.readInEveryWay(enqueue.message());
  }

  private static byte[] export(String type, String bodyHex, String... properties) {
    StringBuilder xml = new StringBuilder();
    for (String property : properties)
      xml.append(
          "<property name=\"%s\" type=\"%s\" value=\"%s\"/>"
              .formatted((Object[]) property.split(" ")));
    byte[] body = HexFormat.of().parseHex(bodyHex.replace(" ", ""));
    return EXPORT.formatted(type, xml, Base64.getUrlEncoder().encodeToString(body)).getBytes(UTF_8);
  }
}
