package io.letomq.coreprotocol.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.transport.frames.FrameInput;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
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
    for (int cut = 1; cut < wire.length; cut++) {
      assertThat(decode(Arrays.copyOf(wire, cut), Arrays.copyOfRange(wire, cut, wire.length)))
          .as("cut at byte %d", cut)
          .containsExactly("10 on 0: 000000000000ea60", "67 on 10: ", "closed");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"00000008", "00000400", "7fffffff", "ffffffff"})
  void anImpossibleLengthIsRefusedBeforeItsBytesArriveAndNothingFollows(String length) {
    assertThat(decode(HexFormat.of().parseHex(PING + length), HexFormat.of().parseHex(PING)))
        .containsExactly("10 on 0: 000000000000ea60", "abandoned", "closed");
  }

  private static List<String> decode(byte[]... reads) {
    List<String> events = new ArrayList<>();
    FrameDecoder.Sink sink =
        new FrameDecoder.Sink() {
          @Override
          public long maxFrameBytes() {
            return 1024;
          }

          @Override
          public void receive(byte type, long channelId, ByteBuf payload) {
            events.add(type + " on " + channelId + ": " + ByteBufUtil.hexDump(payload));
          }

          @Override
          public void abandon(String reason) {
            events.add("abandoned");
          }

          @Override
          public void writable() {}

          @Override
          public void socketClosed() {
            events.add("closed");
          }
        };
    EmbeddedChannel channel = new EmbeddedChannel();
    channel
        .pipeline()
        .addLast(
            new FrameInput(
                channel, paused -> {}, new FrameDecoder(EnumSet.allOf(Greeting.class), sink)));
    for (byte[] read : reads) channel.writeInbound(Unpooled.wrappedBuffer(read));
    channel.finishAndReleaseAll();
    return events;
  }
}
