package io.letomq.amqpcodec.frame;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.amqpcodec.types.Binary;
import io.letomq.amqpcodec.types.Decoder;
import io.letomq.amqpcodec.types.Descriptor;
import io.letomq.amqpcodec.types.Encoder;
import io.letomq.amqpcodec.types.ProtonValues;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class FrameReaderTest {
  private static final AmqpError ERROR =
      new AmqpError(AmqpError.NOT_FOUND, "gone", Map.of("why", 7));
  private static final Binary ID = new Binary(new byte[] {1, 2});
  private static final TerminusNode NODE =
      new TerminusNode("orders", 2, "never", 5, true, Map.of("key", "value"));
  private static final SourceTerminus SOURCE =
      new SourceTerminus(
          NODE,
          "copy",
          Map.of("s", Descriptor.SELECTOR_FILTER.describe("a = 1")),
          new DeliveryState.Modified(true, true, Map.of("x-note", 1L)),
          List.of("amqp:accepted:list"),
          List.of("queue", "shared"));
  private static final List<Performative> ALL =
      List.of(
          new Performative.SaslMechanisms(List.of("PLAIN", "ANONYMOUS")),
          new Performative.SaslInit("PLAIN", ID),
          new Performative.SaslChallenge(ID),
          new Performative.SaslResponse(ID),
          new Performative.SaslOutcome(4),
          new Performative.Open(
              "id",
              "host",
              4096,
              9,
              30_000,
              List.of("a"),
              List.of("b", "c"),
              Map.of("product", "Leto")),
          new Performative.Begin(3, 0xffff_fffeL, 100, 200, 7),
          new Performative.Attach(
              "link",
              1,
              true,
              SenderSettleMode.SETTLED,
              true,
              SOURCE,
              new TargetTerminus.Messages(NODE, List.of("topic")),
              5,
              1L << 33,
              List.of("a"),
              List.of("b"),
              Map.of("priority", 1)),
          new Performative.Attach(
              "txn",
              300,
              false,
              SenderSettleMode.MIXED,
              false,
              null,
              new TargetTerminus.Coordinator(List.of("amqp:local-transactions")),
              0,
              0,
              List.of(),
              List.of(),
              Map.of()),
          new Performative.Flow(1, 2, 3, 4, 5, 6, 7, true, true, Map.of("txn-id", ID)),
          new Performative.Flow(-1, 2, 3, 4, -1, -1, -1, false, false, Map.of()),
          new Performative.Transfer(
              1, 70_000, 0, true, true, new DeliveryState.Transactional(ID, null), true),
          new Performative.Transfer(0, 0, 0, false, false, null, false),
          new Performative.Disposition(
              true, 1, 9, true, new DeliveryState.Transactional(ID, DeliveryState.Plain.ACCEPTED)),
          new Performative.Disposition(false, 1, 1, false, new DeliveryState.Rejected(ERROR)),
          new Performative.Disposition(true, 1, 1, true, new DeliveryState.Declared(ID)),
          new Performative.Disposition(true, 1, 1, false, new DeliveryState.Received(1, 2)),
          new Performative.Detach(1, true, ERROR),
          new Performative.End(null),
          new Performative.Close(ERROR));

  private static List<Object> read(byte[] wire, int cut) {
    var seen = new ArrayList<Object>();
    var reader =
        new FrameReader(
            new FrameReader.Listener() {
              @Override
              public void onProtocolHeader(long header) {
                seen.add(header);
              }

              @Override
              public void onFrame(
                  int channel, Performative performative, ByteBuf buffer, int from, int to) {
                seen.add(List.of(channel, performative, buffer.toString(from, to - from, UTF_8)));
              }
            },
            1024,
            16);
    ByteBuf in = Unpooled.buffer();
    for (byte[] piece :
        List.of(Arrays.copyOf(wire, cut), Arrays.copyOfRange(wire, cut, wire.length))) {
      in.writeBytes(piece);
      while (reader.read(in)) in.discardReadBytes();
    }
    return seen;
  }

  static List<Performative> all() {
    return ALL;
  }

  @Test
  void framesDecodeTheSameWhereverTheyAreSplit() {
    ByteBuf out = Unpooled.buffer().writeLong(Frames.AMQP_HEADER);
    var expected = new ArrayList<Object>(List.of(Frames.AMQP_HEADER));
    for (Performative performative : ALL) {
      Frames.write(out, 40_000, performative, 7);
      Frames.writeEmpty(out.writeBytes("payload".getBytes(UTF_8)));
      expected.add(List.of(40_000, performative, "payload"));
    }
    byte[] wire = ByteBufUtil.getBytes(out);
    for (int cut = 0; cut <= wire.length; cut++) {
      assertThat(read(wire, cut)).as("split at byte %d", cut).isEqualTo(expected);
    }
  }

  @ParameterizedTest
  @MethodSource("all")
  void aPerformativeSurvivesProtonsReadingAndWriting(Performative performative) {
    ByteBuf out = Unpooled.buffer();
    performative.encode(new Encoder(out));
    byte[] rewritten = ProtonValues.encode(ProtonValues.decode(ByteBufUtil.getBytes(out)));
    assertThat(Performative.decode(Decoder.of(rewritten, 0, rewritten.length)))
        .isEqualTo(performative);
  }

  @Test
  void aPerformativeMayBeNamedByItsSymbol() {
    byte[] bytes =
        ("\0\u00a3\ramqp:end:list\u0045").getBytes(java.nio.charset.StandardCharsets.ISO_8859_1);
    assertThat(Performative.decode(Decoder.of(bytes, 0, bytes.length)))
        .isEqualTo(new Performative.End(null));
  }
}
