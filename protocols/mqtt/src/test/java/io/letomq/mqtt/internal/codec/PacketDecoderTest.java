package io.letomq.mqtt.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.transport.frames.FrameInput;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PacketDecoderTest {
  private static final String CONNECT_3 = "10 0d 0004 4d515454 04 02 003c 0001 61";
  private static final String CONNECT_5 = "10 0e 0004 4d515454 05 02 003c 00 0001 61";

  /** CONNECT with a will and a login, then one of every other packet. */
  private static final byte[] CONVERSATION =
      hex(
          "10 27 0004 4d515454 05 ee 003c 05 11 0000012c 0001 61 05 18 00000005 0001 77 0002 6279 0001 75 0002 7077"
              + "35 1a 0006 612f f09f9a80 0007 0c 23 0001 26 0001 6b 0003 e4b896 00ff00"
              + "40 02 0001  50 03 0002 80  62 04 0003 00 00  70 02 0004"
              + "82 0e 0009 03 0b 8001 0001 23 2d 0001 2b 00  a2 06 000a 00 0001 23  c0 00  e0 07 04 05 11 00000000");

  @Test
  void aConversationDecodesToItsFields() {
    assertThat(decode(CONVERSATION))
        .containsExactly(
            "V5 a true 60 300 password of u w 1 true 0 [] 6279",
            "a/🚀 2 true 7 [Pair[name=k, value=世]] 00ff00",
            "Acknowledgement[type=PUBACK, packetId=1, failure=false]",
            "Acknowledgement[type=PUBREC, packetId=2, failure=true]",
            "Acknowledgement[type=PUBREL, packetId=3, failure=false]",
            "Acknowledgement[type=PUBCOMP, packetId=4, failure=false]",
            "Subscribe[packetId=9, subscriptions=[Subscription[filter=#, options=45, identifier=128], Subscription[filter=+, options=0, identifier=128]]]",
            "Unsubscribe[packetId=10, filters=[#]]",
            "Ping[]",
            "false 0");
  }

  @Test
  void packetsDecodeTheSameWhereverTheyAreSplit() {
    List<String> whole = decode(CONVERSATION);
    for (int cut = 1; cut < CONVERSATION.length; cut++)
      assertThat(decode(CONVERSATION, cut)).as("split at %d", cut).isEqualTo(whole);
    assertThat(decode(CONVERSATION, IntStream.range(1, CONVERSATION.length).toArray()))
        .isEqualTo(whole);
  }

  @Test
  void aLongPayloadArrivesInPiecesAndWhole() {
    byte[] payload = new byte[FrameInput.MAX_WHOLE_BYTES + 40];
    new Random(1).nextBytes(payload);
    Packet.Publish publish = new Packet.Publish("t", 1, false, 5, Properties.NONE, payload, false);
    byte[] head =
        PacketEncoder.of(MqttVersion.V5, Properties.NONE)
            .publishHead(publish, false, payload.length);
    byte[] wire =
        ByteBufUtil.getBytes(Unpooled.wrappedBuffer(hex(CONNECT_5), head, payload, hex("c000")));
    for (int cut = wire.length - 60; cut < wire.length; cut++) {
      assertThat(decode(wire, cut).subList(1, 3).equals(List.of(describe(publish), "Ping[]")))
          .as("split at %d", cut)
          .isTrue();
    }
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      value = {
        "QoS 3|36 06 0001 61 0001 00|MALFORMED_PACKET",
        "DUP at QoS 0|38 04 0001 61 00|MALFORMED_PACKET",
        "broken UTF-8|30 05 0002 c328 00|MALFORMED_PACKET",
        "a surrogate|30 06 0003 eda080 00|MALFORMED_PACKET",
        "NUL in a topic|30 05 0002 6100 00|MALFORMED_PACKET",
        "packet identifier 0|32 06 0001 61 0000 00|PROTOCOL_ERROR",
        "a length of five bytes|30 ffffffff01|MALFORMED_PACKET",
        "a string past the end|30 03 0009 61|MALFORMED_PACKET",
        "a property of another packet|30 09 0001 61 05 11 00000001|MALFORMED_PACKET",
        "a property twice|30 08 0001 61 04 0101 0101|PROTOCOL_ERROR",
        "a flag of 2|30 06 0001 61 02 0102|PROTOCOL_ERROR",
        "a subscription identifier in PUBLISH|30 06 0001 61 02 0b01|PROTOCOL_ERROR",
        "subscription identifier 0|82 09 0001 02 0b00 0001 61 00|PROTOCOL_ERROR",
        "SUBSCRIBE without its flags|80 07 0001 00 0001 61 00|MALFORMED_PACKET",
        "reserved options|82 07 0001 00 0001 61 40|MALFORMED_PACKET",
        "no filter|82 03 0001 00|PROTOCOL_ERROR",
        "a PINGREQ with a body|c0 01 00|MALFORMED_PACKET",
        "a server's packet|d0 00|PROTOCOL_ERROR",
        "AUTH|f0 00|PROTOCOL_ERROR",
        "a second CONNECT|" + CONNECT_5 + "|PROTOCOL_ERROR",
        "a huge announcement|30 ffffff7f|PACKET_TOO_LARGE"
      })
  void aBadPacketIsRefusedWithItsReason(String what, String packet, Reason reason) {
    assertRefused(CONNECT_5 + packet, reason);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      value = {
        "another packet first|c0 00|PROTOCOL_ERROR",
        "level 6|10 0d 0004 4d515454 06 02 003c 0001 61|UNSUPPORTED_VERSION",
        "the reserved flag|10 0d 0004 4d515454 04 03 003c 0001 61|MALFORMED_PACKET",
        "will QoS without a will|10 0d 0004 4d515454 04 0a 003c 0001 61|MALFORMED_PACKET",
        "a password alone before version 5|10 0f 0004 4d515454 04 42 003c 0001 61 0000|MALFORMED_PACKET",
        "receive maximum 0|10 11 0004 4d515454 05 02 003c 03 210000 0001 61|PROTOCOL_ERROR",
        "too long before login|10 ff7f|PACKET_TOO_LARGE"
      })
  void aBadConnectIsRefusedWithItsReason(String what, String packet, Reason reason) {
    assertRefused(packet, reason);
  }

  @Test
  void optionsOfVersionFiveAreReservedBeforeIt() {
    assertRefused(CONNECT_3 + "82 06 0001 0001 61 04", Reason.MALFORMED_PACKET);
  }

  @Test
  void damagedBytesAreDecodedOrRefusedAndNothingElse() {
    Random random = new Random(7);
    int refused = 0;
    for (int round = 0; round < 20_000; round++) {
      byte[] damaged = CONVERSATION.clone();
      for (int hits = 1 + random.nextInt(3); hits > 0; hits--)
        damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();
      try {
        decode(damaged);
      } catch (Violation expected) {
        refused++;
      }
    }
    assertThat(refused).isBetween(1, 19_999);
  }

  private static void assertRefused(String bytes, Reason reason) {
    assertThatThrownBy(() -> decode(hex(bytes)))
        .isInstanceOfSatisfying(Violation.class, why -> assertThat(why.reason()).isEqualTo(reason));
  }

  private static List<String> decode(byte[] wire, int... cuts) {
    PacketDecoder decoder = new PacketDecoder(1024, 1 << 20);
    ByteBuf in = Unpooled.wrappedBuffer(wire);
    List<String> packets = new ArrayList<>();
    for (int end : IntStream.concat(IntStream.of(cuts), IntStream.of(wire.length)).toArray()) {
      in.writerIndex(end);
      for (Packet packet = decoder.next(in); packet != null; packet = decoder.next(in)) {
        if (packet instanceof Packet.MorePayload more) {
          packets.add(
              packets.remove(packets.size() - 1)
                  + ByteBufUtil.hexDump(Unpooled.wrappedBuffer(more.bytes())));
        } else {
          packets.add(describe(packet));
        }
      }
    }
    return packets;
  }

  private static String describe(Packet packet) {
    if (packet instanceof Packet.Connect c) {
      return words(
          c.version(),
          c.clientId(),
          c.cleanStart(),
          c.keepAliveSeconds(),
          c.properties().number(Property.SESSION_EXPIRY, -1),
          c.credentials(),
          describe(c.will()));
    }
    if (packet instanceof Packet.Publish p) {
      return words(
          p.topic(),
          p.qos(),
          p.retain(),
          p.packetId(),
          p.properties().pairs(),
          HexFormat.of().formatHex(p.payload()));
    }
    if (packet instanceof Packet.Disconnect d)
      return words(d.normal(), d.properties().number(Property.SESSION_EXPIRY, -1));
    return String.valueOf(packet);
  }

  private static String words(Object... values) {
    return Stream.of(values).map(String::valueOf).collect(Collectors.joining(" "));
  }

  private static byte[] hex(String text) {
    return HexFormat.of().parseHex(text.replace(" ", ""));
  }
}
