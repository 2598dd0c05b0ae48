package io.letomq.amqpcodec.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.amqpcodec.types.DecodeException;
import io.letomq.amqpcodec.types.ProtonValues;
import io.letomq.core.message.Body;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.Header;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.Message;
import io.letomq.core.message.MessageEdit;
import io.letomq.core.message.NeutralFormat;
import io.letomq.core.message.Notes;
import io.letomq.core.message.Payload;
import io.letomq.core.message.RoutingType;
import io.letomq.core.settings.Limits;
import io.netty.buffer.ByteBufUtil;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.qpid.proton.amqp.Binary;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.UnsignedInteger;
import org.apache.qpid.proton.amqp.UnsignedLong;
import org.apache.qpid.proton.amqp.messaging.*;
import org.apache.qpid.proton.amqp.messaging.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class MessageTest {
  private static final long NOW_MS = 1_000_000;
  private static final Destination ORDERS = Destination.of("orders", RoutingType.ANYCAST);

  private static Message arrive(byte[] bytes) {
    var scan = new IncomingScan(bytes, false, Limits.DEFAULT, NOW_MS);
    scan.checkBody();
    return Message.of(new AmqpFormat(), scan.header(ORDERS), bytes);
  }

  private static byte[] depart(Message message) {
    OutgoingBytes outgoing = OutgoingBytes.of(message, null, 2, NOW_MS);
    return ByteBufUtil.getBytes(
        outgoing
            .head()
            .writeBytes(message.bytes(), (int) outgoing.offset(), (int) outgoing.length()));
  }

  private static org.apache.qpid.proton.message.Message parse(byte[] bytes) {
    var message = org.apache.qpid.proton.message.Message.Factory.create();
    message.decode(bytes, 0, bytes.length);
    return message;
  }

  private static byte[] everySection() {
    var header = new org.apache.qpid.proton.amqp.messaging.Header();
    header.setDurable(true);
    header.setTtl(UnsignedInteger.valueOf(500));
    var properties = new Properties();
    properties.setMessageId(UnsignedLong.valueOf(7));
    properties.setCorrelationId(new Binary(new byte[] {1}));
    properties.setReplyTo("answers");
    properties.setAbsoluteExpiryTime(new Date(NOW_MS + 900));
    properties.setGroupId("group");
    properties.setGroupSequence(UnsignedInteger.MAX_VALUE);
    return ProtonValues.encode(
        header,
        new MessageAnnotations(
            Map.of(
                Symbol.valueOf("x-opt-delivery-delay"),
                30,
                Symbol.valueOf("x-opt-jms-reply-to"),
                (byte) 3,
                Symbol.valueOf("x-opt-ORIG-QUEUE"),
                "forged")),
        properties,
        new ApplicationProperties(Map.of("_AMQ_DUPL_ID", "once", "count", UnsignedInteger.ONE)),
        new AmqpValue(Map.of("lines", List.of(1, "two"))),
        new Footer(Map.of()));
  }

  @Test
  void theHeaderAndTheEnvelopeAreReadFromTheSections() {
    Message message = arrive(everySection());
    assertThat(message.header())
        .isEqualTo(
            new Header(ORDERS, true, 4, NOW_MS + 900, NOW_MS + 30, "group", -1, "once", Map.of()));
    Envelope envelope = message.envelope();
    assertThat(envelope.messageId()).isEqualTo("ID:AMQP_ULONG:7");
    assertThat(envelope.correlationId()).isEqualTo(new byte[] {1});
    assertThat(envelope.replyTo())
        .isEqualTo(new Destination("answers", RoutingType.MULTICAST, true));
    assertThat(envelope.properties()).containsEntry("count", 1L);
    assertThat(message.body()).isEqualTo(new Body.Named(Map.of("lines", List.of(1, "two"))));
  }

  @Test
  void aMovedMessageCarriesTheBrokersNotesAndNoOldExpiry() {
    Message sent = arrive(everySection());
    var moved =
        parse(
            depart(
                sent.withHeader(
                    sent.header()
                        .withExpiresAtMs(0)
                        .withNotes(Map.of(Notes.ORIG_QUEUE, "orders", "first", true)))));
    assertThat(moved.getMessageAnnotations().getValue())
        .containsEntry(Symbol.valueOf("x-opt-ORIG-QUEUE"), "orders")
        .hasSize(3);
    assertThat(moved.getApplicationProperties().getValue()).containsEntry("first", true).hasSize(3);
    assertThat(List.of(moved.getExpiryTime(), moved.getTtl(), moved.getDeliveryCount()))
        .containsExactly(0L, 0L, 2L);
    assertThat(moved.getGroupId()).isEqualTo("group");
  }

  @ParameterizedTest
  @CsvSource({
    "application/json, UTF8",
    "'text/plain; charset=UTF-8', UTF8",
    "text/plain;charset=latin1, BYTES",
    "image/png, BYTES",
    "application/x-java-serialized-object, SERIALIZED"
  })
  void aDataSectionIsReadByItsContentType(String contentType, Payload.Kind kind) {
    var properties = new Properties();
    properties.setContentType(Symbol.valueOf(contentType));
    Message message =
        arrive(
            ProtonValues.encode(
                properties, new Data(new Binary("{}".getBytes(UTF_8))), new Footer(Map.of())));
    Payload payload = message.envelope().payload();
    assertThat(payload.kind()).isEqualTo(kind);
    assertThat(new String(message.bytes(), (int) payload.offset(), (int) payload.length(), UTF_8))
        .isEqualTo("{}");
  }

  @Test
  void severalDataSectionsAreOneBody() {
    Message message =
        arrive(
            ProtonValues.encode(
                new Data(new Binary(new byte[] {1})), new Data(new Binary(new byte[] {2}))));
    assertThat(message.envelope().payload()).isEqualTo(Payload.STRUCTURED);
    assertThat(((Body.Bytes) message.body()).bytes()).containsExactly(1, 2);
  }

  @Test
  void aMapsKeysBecomeTextIfTheyAreSimple() {
    assertThat(arrive(ProtonValues.encode(new AmqpValue(Map.of(1, 2)))).body())
        .isEqualTo(new Body.Named(Map.of("1", 2)));
    assertThatThrownBy(arrive(ProtonValues.encode(new AmqpValue(Map.of(List.of(), 2))))::body)
        .isInstanceOf(MalformedMessageException.class);
  }

  @Test
  void anEditKeepsTheTypesAndSectionsThatOnlyAmqpHas() {
    var properties = new Properties();
    properties.setUserId(new Binary(new byte[] {7}));
    properties.setContentType(Symbol.valueOf("application/json"));
    UUID order = new UUID(1, 2);
    Map<Symbol, Object> footer = Map.of(Symbol.valueOf("x-sum"), 3);
    Message sent =
        arrive(
            ProtonValues.encode(
                properties,
                new ApplicationProperties(Map.of("order", order, "n", UnsignedInteger.ONE, "x", 1)),
                new Data(new Binary("{".getBytes(UTF_8))),
                new Data(new Binary("]".getBytes(UTF_8))),
                new Footer(footer)));

    var edit = new MessageEdit(Map.of("y", (short) 2), Set.of("x"), new Body.Text("{}"));
    var edited = parse(depart(edit.applyTo(sent)));

    assertThat(edited.getApplicationProperties().getValue())
        .isEqualTo(Map.of("order", order, "n", UnsignedInteger.ONE, "y", (short) 2));
    assertThat(edited.getUserId()).containsExactly(7);
    assertThat(((Data) edited.getBody()).getValue()).isEqualTo(new Binary("{}".getBytes(UTF_8)));
    assertThat(edited.getFooter().getValue()).isEqualTo(footer);
    assertThat(new MessageEdit(Map.of(), Set.of("x"), null).applyTo(sent).body())
        .isEqualTo(new Body.Text("{]"));
  }

  static List<Body> bodies() {
    return List.of(
        new Body.Empty(),
        new Body.Text(null),
        new Body.Text("Grüße 🚀"),
        new Body.Bytes(new byte[] {0, -1}),
        new Body.Serialized(new byte[] {1}),
        new Body.Serialized(new byte[0]),
        new Body.Named(Map.of("letter", 'x', "raw", new byte[] {1}, "inner", Map.of("a", 1L))),
        new Body.Sequence(Arrays.asList(1.5f, null)));
  }

  @ParameterizedTest
  @MethodSource("bodies")
  void anotherFormatsMessageMeansTheSameInAmqp(Body body) {
    var header = new Header(ORDERS, true, 7, NOW_MS + 5, NOW_MS + 1, "group", 3, null, Map.of());
    var envelope =
        new Envelope(
            "ID:AMQP_UUID:" + new UUID(1, 2),
            "order-17",
            Destination.of("answers", RoutingType.MULTICAST),
            "invoice",
            null,
            42,
            Map.of("tiny", (byte) 1, "raw", new byte[] {9}),
            Map.of(),
            Payload.NONE);
    Message converted = arrive(depart(NeutralFormat.message(header, envelope, body)));
    assertThat(converted.header()).isEqualTo(header);
    assertThat(converted.body())
        .usingRecursiveComparison()
        .withStrictTypeChecking()
        .ignoringFields("values")
        .isEqualTo(body);
    assertThat(converted.body()).usingRecursiveComparison().isEqualTo(body);
    assertThat(converted.envelope())
        .usingRecursiveComparison()
        .ignoringFields("annotations", "payload", "contentType")
        .isEqualTo(envelope);
  }

  @Property(seed = "5", tries = 5000)
  void aDamagedMessageIsRefusedOrCanBeSelectedAndDelivered(@ForAll long seed) {
    var random = new Random(seed);
    byte[] bytes = everySection();
    bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
    Message message;
    try {
      message = arrive(bytes);
    } catch (DecodeException refused) {
      return;
    }
    Message moved =
        message.withHeader(
            message.header().withExpiresAtMs(0).withNotes(Map.of(Notes.ORIG_QUEUE, "orders")));
    assertThat(arrive(depart(moved)).envelope().properties().keySet())
        .isEqualTo(message.envelope().properties().keySet());
  }
}
