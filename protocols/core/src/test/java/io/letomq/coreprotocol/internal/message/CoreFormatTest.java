package io.letomq.coreprotocol.internal.message;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.message.Body;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.Header;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.Message;
import io.letomq.core.message.NeutralFormat;
import io.letomq.core.message.Notes;
import io.letomq.core.message.Payload;
import io.letomq.core.message.RoutingType;
import io.letomq.core.settings.Limits;
import io.letomq.coreprotocol.internal.wire.Version;
import io.netty.buffer.Unpooled;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CoreFormatTest {
  private static final Version ARTEMIS = new Version(136);
  private static final Version HORNETQ = new Version(124);
  private static final Destination ORDERS = Destination.of("orders", RoutingType.ANYCAST);
  private static final Map<String, Object> VALUES =
      Map.of(
          "flag",
          true,
          "byte",
          (byte) -1,
          "short",
          (short) 2,
          "int",
          3,
          "long",
          4L,
          "float",
          0.5f,
          "double",
          0.25,
          "char",
          'ü',
          "text",
          "Grüße 🙂",
          "bytes",
          new byte[] {0, 1});
  private static final Envelope ENVELOPE =
      new Envelope(
          "ID:" + new UUID(1, 2),
          "order-17",
          new Destination("replies", RoutingType.MULTICAST, true),
          "invoice",
          "text/plain",
          99,
          VALUES,
          Map.of(),
          Payload.NONE);
  private static final Header HEADER =
      new Header(ORDERS, true, 7, 1000, 500, "eu", 3, null, Map.of());

  static Stream<Body> bodies() {
    return Stream.of(
        new Body.Empty(),
        new Body.Text(null),
        new Body.Text(""),
        new Body.Text("Grüße 🙂"),
        new Body.Bytes(new byte[] {1}),
        new Body.Serialized(new byte[0]),
        new Body.Serialized(new byte[] {1, 2}),
        new Body.Named(new LinkedHashMap<>(VALUES)),
        new Body.Sequence(Arrays.asList("a", null, 1, 'c', new byte[] {1})));
  }

  /** Stores hold these bytes, so every later release must read them. */
  @Test
  void theStoredFormStaysAsItIs() {
    byte[] stored =
        HexFormat.of()
            .parseHex(
                "00000024"
                    + "00"
                    + "03"
                    + "01"
                    + "0000000000000000"
                    + "0000000000000063"
                    + "04"
                    + "01"
                    + "00000001"
                    + "000000026e00"
                    + "0600000007"
                    + "010000000468006900");
    Message message = Message.of(CoreFormat.INSTANCE, HEADER, stored);
    assertThat(message.envelope().properties()).isEqualTo(Map.of("n", 7));
    assertThat(message.envelope().payload()).isEqualTo(new Payload(Payload.Kind.UTF16LE, 45, 4));
    assertThat(message.body()).isEqualTo(new Body.Text("hi"));
    assertThat(
            receive(
                    OutgoingMessage.of(
                        message.withHeader(Header.of(Destination.of("orders", null), true)),
                        ARTEMIS),
                    ARTEMIS)
                .bytes())
        .isEqualTo(stored);
  }

  @ParameterizedTest
  @MethodSource("bodies")
  void aForeignMessageKeepsItsMeaningThroughEitherClient(Body body) {
    for (Version version : List.of(ARTEMIS, HORNETQ)) {
      Message resent =
          receive(
              OutgoingMessage.of(NeutralFormat.message(HEADER, ENVELOPE, body), version), version);
      assertThat(resent.header()).isEqualTo(HEADER);
      assertThat(resent.envelope())
          .usingRecursiveComparison()
          .ignoringFields("payload")
          .isEqualTo(ENVELOPE);
      assertThat(resent.body()).usingRecursiveComparison().withStrictTypeChecking().isEqualTo(body);
    }
  }

  @Test
  void anUnchangedMessageIsNotEncodedAgain() {
    Message message = coreMessage(new Body.Text("a"));
    OutgoingMessage outgoing = OutgoingMessage.of(message, ARTEMIS);
    assertThat(outgoing.headers().array()).isSameAs(message.bytes());
    assertThat(outgoing.body().array()).isSameAs(message.bytes());
  }

  @Test
  void theBrokersHeaderAndNotesWinOverTheBytes() {
    Header changed = Header.of(ORDERS, false).plusNotes(Map.of(Notes.ORIG_QUEUE, "q", "int", 8));
    Message resent =
        receive(
            OutgoingMessage.of(coreMessage(new Body.Empty()).withHeader(changed), ARTEMIS),
            ARTEMIS);
    assertThat(resent.header()).isEqualTo(Header.of(ORDERS, false));
    assertThat(resent.envelope().properties())
        .containsEntry(Notes.ORIG_QUEUE, "q")
        .containsEntry("int", 8);
  }

  @Test
  void aSenderCannotPassItsMessageOffAsTheEndOfAQueue() {
    assertThat(receive(OutgoingMessage.forcedDeliveryMarker(0), ARTEMIS).envelope().properties())
        .isEmpty();
  }

  @Test
  void aNestedBodyBecomesJson() {
    Message arrived = coreMessage(new Body.Sequence(List.of(List.of(1))));
    assertThat(arrived.body()).isEqualTo(new Body.Text("[[1]]"));
    assertThat(arrived.envelope().contentType()).isEqualTo("application/json");
  }

  @ParameterizedTest
  @MethodSource("bodies")
  void damagedBytesAreReadOrCalledMalformed(Body body) {
    Message sound = coreMessage(body);
    Random random = new Random(11);
    int malformed = 0;
    for (int round = 0; round < 500; round++) {
      byte[] bytes = Arrays.copyOf(sound.bytes(), sound.bytes().length - random.nextInt(3));
      bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
      Message damaged = sound.withContent(bytes, null);
      try {
        damaged.envelope();
        damaged.body();
        OutgoingMessage.of(damaged, HORNETQ);
      } catch (MalformedMessageException expected) {
        malformed++;
      }
    }
    assertThat(malformed).isPositive();
  }

  private static Message coreMessage(Body body) {
    return receive(
        OutgoingMessage.of(NeutralFormat.message(HEADER, ENVELOPE, body), ARTEMIS), ARTEMIS);
  }

  /** As the broker takes the message when its consumer sends it on. */
  private static Message receive(OutgoingMessage outgoing, Version version) {
    IncomingMessage incoming =
        IncomingMessage.read(Unpooled.wrappedBuffer(outgoing.headers()), version, Limits.DEFAULT);
    return incoming.toMessage(incoming.header(ORDERS), Unpooled.wrappedBuffer(outgoing.body()));
  }
}
