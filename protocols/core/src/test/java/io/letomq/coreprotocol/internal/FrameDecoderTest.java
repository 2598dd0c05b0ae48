package io.letomq.coreprotocol.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.coreprotocol.internal.wire.ProtocolViolation;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FrameDecoderTest {
  private static final String PING = "000000110a0000000000000000000000000000ea60";
  private static final String START = "0000000943000000000000000a";

  @ParameterizedTest
  @ValueSource(strings = {"ARTEMIS", "HORNETQ", ""})
  void packetsDecodeTheSameWhereverTheStreamIsCut(String greeting) {
    byte[] wire =
        HexFormat.of().parseHex(HexFormat.of().formatHex(greeting.getBytes(UTF_8)) + PING + START);
    Greeting expected = greeting.equals("ARTEMIS") ? Greeting.ARTEMIS : Greeting.HORNETQ;
    for (int cut = 1; cut < wire.length; cut++) {
      assertThat(
              decode(
                  expected, Arrays.copyOf(wire, cut), Arrays.copyOfRange(wire, cut, wire.length)))
          .as("cut at byte %d", cut)
          .containsExactly("10 on 0: 000000000000ea60", "67 on 10: ");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"00000008", "00000400", "7fffffff", "ffffffff"})
  void anImpossibleLengthIsRefusedBeforeItsBytesArrive(String length) {
    assertThat(decode(Greeting.HORNETQ, HexFormat.of().parseHex(PING + length)))
        .containsExactly("10 on 0: 000000000000ea60", "refused");
  }

  private static List<String> decode(Greeting greeting, byte[]... reads) {
    List<String> events = new ArrayList<>();
    FrameDecoder decoder =
        new FrameDecoder(
            greeting,
            (type, channelId, payload) ->
                events.add(type + " on " + channelId + ": " + ByteBufUtil.hexDump(payload)));
    ByteBuf in = Unpooled.buffer();
    try {
      for (byte[] read : reads) {
        in.writeBytes(read);
        boolean progress = true;
        while (progress) progress = decoder.next(in, 1024);
      }
    } catch (ProtocolViolation violation) {
      events.add("refused");
    }
    return events;
  }
}
