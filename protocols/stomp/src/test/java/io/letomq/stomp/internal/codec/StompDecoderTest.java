package io.letomq.stomp.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.settings.Limits;
import io.letomq.core.settings.Settings;
import io.letomq.transport.frames.FrameInput;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class StompDecoderTest {
  private static final byte[] CONVERSATION =
      ("\n\r\nSEND\ndestination:a::q\nnote:🚀\\c\\n\\r\\\\\nnote:later\ncontent-length:3\n\na\0b\0\n"
              + "SEND\r\ndestination:b\r\nempty:\r\n\r\nline\r\n\0"
              + "DISCONNECT\n\n\0")
          .getBytes(UTF_8);

  @Test
  void aConversationDecodesToItsFrames() {
    assertThat(decode(StompVersion.V1_2, CONVERSATION))
        .containsExactly(
            "SEND{destination=a::q, note=🚀:\n\r\\, content-length=3}a\0b",
            "SEND{destination=b, empty=}line\r\n",
            "DISCONNECT{}");
  }

  @Test
  void framesDecodeTheSameWhereverTheyAreSplit() {
    List<String> whole = decode(StompVersion.V1_2, CONVERSATION);
    for (int cut = 1; cut < CONVERSATION.length; cut++) {
      assertThat(decode(StompVersion.V1_2, CONVERSATION, cut))
          .as("split at %d", cut)
          .isEqualTo(whole);
    }
    assertThat(
            decode(
                StompVersion.V1_2, CONVERSATION, IntStream.range(1, CONVERSATION.length).toArray()))
        .isEqualTo(whole);
  }

  @ParameterizedTest
  @CsvSource({
    "-1,true",
    "0,true",
    "1,true",
    "20,true",
    "-1,false",
    "0,false",
    "1,false",
    "20,false"
  })
  void aLongBodyArrivesInPiecesAndWhole(int beyondWhole, boolean counted) {
    String body = "x".repeat(FrameInput.MAX_WHOLE_BYTES + beyondWhole);
    byte[] wire =
        ("SEND\n"
                + (counted ? "content-length:" + body.length() + "\n" : "")
                + "\n"
                + body
                + "\0ACK\n\n\0")
            .getBytes(UTF_8);
    for (int cut = wire.length - 32; cut < wire.length; cut++) {
      List<String> frames = decode(StompVersion.V1_2, wire, cut);
      assertThat(
              frames.size() == 2
                  && frames.get(0).endsWith("}" + body)
                  && frames.get(1).equals("ACK{}"))
          .as("split at %d", cut)
          .isTrue();
    }
  }

  @Test
  void eachVersionHasItsOwnEscapes() {
    assertThat(decode(StompVersion.V1_0, "ACK\na: b\\t \n\n\0".getBytes(UTF_8)))
        .containsExactly("ACK{a=b\\t}");
    assertThat(decode(StompVersion.V1_1, "ACK\na: b\\c\r\n\n\0".getBytes(UTF_8)))
        .containsExactly("ACK{a= b:\r}");
    assertThat(decode(null, "CONNECT\npasscode:a\\c:\n\n\0".getBytes(UTF_8)))
        .containsExactly("CONNECT{passcode=a\\c:}");
    assertThatThrownBy(() -> decode(StompVersion.V1_1, "ACK\na:\\r\n\n\0".getBytes(UTF_8)))
        .hasMessageContaining("escape");
  }

  @ParameterizedTest
  @EnumSource(StompVersion.class)
  void noHeaderCanAddAnotherOrEndItsFrame(StompVersion version) {
    byte[] frame = new StompFrameWriter("SEND", version).header("a:\n", "1\nb:2\n\n\0").end("body");
    Input.Frame decoded = (Input.Frame) decoder(version).next(Unpooled.wrappedBuffer(frame));
    assertThat(decoded.headers()).hasSize(1);
    assertThat(decoded.body()).asString().isEqualTo("body");
  }

  static Stream<Arguments> badFrames() {
    return Stream.of(
        Arguments.of("send\n\n\0", "not a command"),
        Arguments.of("SEND\nno colon\n\n\0", "name:value"),
        Arguments.of("SEND\na:\\t\n\n\0", "escape"),
        Arguments.of("SEND\na:b\\\n\n\0", "escape"),
        Arguments.of("SEND\na:b\n\0", "blank line"),
        Arguments.of("SEND\ncontent-length:-1\n\n\0", "negative"),
        Arguments.of("SEND\ncontent-length:many\n\n\0", "whole number"),
        Arguments.of("SEND\ncontent-length:1\n\nü\0", "counts bytes"),
        Arguments.of("BEGIN\ntransaction:" + "x".repeat(1001) + "\n\n\0", "1000 characters"),
        Arguments.of("ACK\ncontent-length:2000000000\n\n", "only SEND"),
        Arguments.of("SEND\na:" + "x".repeat(5000), "max-header-size"),
        Arguments.of(
            IntStream.range(0, 17).mapToObj(i -> "\nh" + i + ":").reduce("SEND", String::concat)
                + "\n",
            "max-properties"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("badFrames")
  void aBadFrameIsRefusedWithItsCause(String frame, String cause) {
    assertThatThrownBy(() -> decode(StompVersion.V1_2, frame.getBytes(UTF_8)))
        .isInstanceOf(StompRefusal.class)
        .hasMessageContaining(cause);
  }

  @Test
  void littleIsReadBeforeLogin() {
    assertThatThrownBy(() -> decode(null, ("CONNECT\na:" + "x".repeat(1100)).getBytes(UTF_8)))
        .hasMessageContaining("max-frame-size-before-login");
    assertThatThrownBy(() -> decode(null, ("SEND\n\n" + "x".repeat(1100)).getBytes(UTF_8)))
        .hasMessageContaining("after CONNECT");
  }

  @Test
  void damagedBytesAreDecodedOrRefusedAndNothingElse() {
    Random random = new Random(7);
    int refused = 0;
    for (int round = 0; round < 20_000; round++) {
      byte[] damaged = CONVERSATION.clone();
      damaged[random.nextInt(damaged.length)] = CONVERSATION[random.nextInt(damaged.length)];
      try {
        decode(StompVersion.V1_2, damaged, random.nextInt(damaged.length));
      } catch (StompRefusal expected) {
        refused++;
      }
    }
    assertThat(refused).isBetween(1, 19_999);
  }

  private static StompDecoder decoder(StompVersion version) {
    StompDecoder decoder =
        new StompDecoder(
            Limits.of(
                Settings.of(
                    Map.of(
                        "max-frame-size-before-login",
                        "1KiB",
                        "max-header-size",
                        "4KiB",
                        "max-properties",
                        "16"))));
    if (version != null) decoder.connected(version);
    return decoder;
  }

  private static List<String> decode(StompVersion version, byte[] wire, int... cuts) {
    StompDecoder decoder = decoder(version);
    ByteBuf in = Unpooled.wrappedBuffer(wire);
    List<String> frames = new ArrayList<>();
    for (int end : IntStream.concat(IntStream.of(cuts), IntStream.of(wire.length)).toArray()) {
      in.writerIndex(end);
      for (Input input = decoder.next(in); input != null; input = decoder.next(in)) {
        if (input instanceof Input.Frame frame)
          frames.add("" + frame.command() + frame.headers() + new String(frame.body(), UTF_8));
        else
          frames.add(
              frames.remove(frames.size() - 1) + UTF_8.decode(((Input.MoreBody) input).bytes()));
      }
    }
    return frames;
  }
}
