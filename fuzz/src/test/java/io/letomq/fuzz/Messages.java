package io.letomq.fuzz;

import io.letomq.amqpcodec.message.OutgoingBytes;
import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import io.letomq.core.message.Body;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.Header;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.Message;
import io.letomq.core.message.MessageFormats;
import io.letomq.core.message.NeutralFormat;
import io.letomq.core.message.Payload;
import io.letomq.core.message.RoutingType;
import io.letomq.core.selector.MessageFields;
import io.letomq.core.selector.Selector;
import io.letomq.core.settings.Wildcards;
import io.letomq.coreprotocol.internal.message.OutgoingMessage;
import io.letomq.coreprotocol.internal.wire.Version;
import io.letomq.mqtt.internal.codec.Subscription;
import io.letomq.mqtt.internal.message.Publication;
import io.letomq.stomp.internal.codec.StompFrameWriter;
import io.letomq.stomp.internal.message.OutgoingHeaders;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;

/** Messages of every kind, and everything that may read one once it has been let in. */
final class Messages {
  static final Destination QUEUE = Destination.of("q", RoutingType.ANYCAST);
  static final long NOW_MS = 1_000_000;

  private static final MessageFormats FORMATS = MessageFormats.installed();
  private static final Selector SELECTOR =
      Selector.parse("s LIKE '%x%' OR i > 1 OR JMSCorrelationID = JMSMessageID OR JMSType = 't'");

  private Messages() {}

  static List<Message> samples() {
    Map<String, Object> values =
        new TreeMap<>(
            Map.of(
                "s",
                "текст",
                "i",
                1,
                "l",
                1L << 40,
                "d",
                0.5,
                "f",
                0.5f,
                "b",
                true,
                "c",
                'c',
                "y",
                (byte) 1,
                "h",
                (short) 2,
                "bytes",
                new byte[] {1, 2}));
    Header header = new Header(QUEUE, true, 7, 2 * NOW_MS, 2 * NOW_MS, "g", 1, "once", Map.of());
    Envelope envelope =
        new Envelope(
            "ID:1", "c", QUEUE, "t", "text/plain", 5, values, Map.of("x-opt-a", 1), Payload.NONE);
    return Stream.of(
            new Body.Empty(),
            new Body.Text("текст"),
            new Body.Bytes(new byte[] {1, 2, 3}),
            new Body.Serialized(new byte[] {-84, -19}),
            new Body.Named(values),
            new Body.Sequence(Arrays.asList(1L, "x", null, 'y', new byte[] {1})))
        .map(body -> NeutralFormat.message(header, envelope, body))
        .toList();
  }

  /** Only a body may turn out to be unreadable, and only a conversion may be refused. */
  static void readInEveryWay(Message message) {
    message.envelope();
    SELECTOR.matches(new MessageFields(message));
    new BinaryReader(new BinaryWriter(0).message(message).toByteArray()).message(FORMATS);
    unlessMalformed(message::body);
    convert(message);
    convert(message.withHeader(message.header().withPriority(1).plusNotes(Map.of("note", 1))));
  }

  private static void convert(Message message) {
    unlessMalformed(() -> OutgoingBytes.of(message, null, 1, NOW_MS));
    unlessMalformed(() -> OutgoingMessage.of(message, new Version(Version.NEWEST)));
    unlessMalformed(() -> OutgoingMessage.of(message, new Version(Version.OLDEST)));
    unlessMalformed(() -> OpenWireMessageTarget.encode(message));
    unlessMalformed(
        () -> {
          OutgoingHeaders stomp = new OutgoingHeaders(message);
          var frame =
              new StompFrameWriter("MESSAGE", io.letomq.stomp.internal.codec.StompVersion.V1_2);
          stomp.describe(frame, stomp.body(null).join()).head();
        });
    unlessMalformed(
        () -> {
          Publication mqtt = new Publication(message, Wildcards.DEFAULT);
          mqtt.packet(new Subscription("#", 1, 0), false, 1, mqtt.body(null).join(), NOW_MS);
        });
  }

  private static void unlessMalformed(Runnable reading) {
    try {
      reading.run();
    } catch (MalformedMessageException | CompletionException refusal) {
      if (refusal instanceof CompletionException
          && !(refusal.getCause() instanceof MalformedMessageException)) throw refusal;
    }
  }
}
