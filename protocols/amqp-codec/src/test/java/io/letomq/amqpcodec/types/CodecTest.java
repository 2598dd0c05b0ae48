package io.letomq.amqpcodec.types;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CodecTest {
  private static Decoder decoder(byte[] bytes) {
    return Decoder.of(bytes, 0, bytes.length);
  }

  private static byte[] encode(Object value) {
    ByteBuf out = Unpooled.buffer();
    new Encoder(out).value(value);
    return ByteBufUtil.getBytes(out);
  }

  @Property(seed = "1")
  void whatProtonWritesIsReadCheckedAndSkippedAlike(@ForAll long seed) {
    ProtonValues.Pair value = ProtonValues.any(new Random(seed), 3);
    byte[] bytes = ProtonValues.encode(new Object[] {value.proton()});
    assertThat(decoder(bytes).value()).isEqualTo(value.ours());
    Decoder checked = decoder(bytes);
    checked.check();
    Decoder skipped = decoder(bytes);
    skipped.skip();
    assertThat(List.of(checked.position(), skipped.position())).containsOnly(bytes.length);
  }

  @Property(seed = "2")
  void protonReadsWhatWeWriteAsItReadsItsOwn(@ForAll long seed) {
    ProtonValues.Pair value = ProtonValues.any(new Random(seed), 3);
    // Proton's arrays and described types do not compare by content, so its encodings are compared.
    byte[] viaProton =
        ProtonValues.encode(new Object[] {ProtonValues.decode(encode(value.ours()))});
    assertThat(decoder(viaProton).value()).isEqualTo(value.ours());
  }

  @Property(seed = "3", tries = 200)
  void aValueCutAnywhereIsRefused(@ForAll long seed) {
    byte[] bytes = encode(ProtonValues.any(new Random(seed), 2).ours());
    for (int length = 0; length < bytes.length; length++) {
      assertThatThrownBy(Decoder.of(bytes, 0, length)::check).isInstanceOf(DecodeException.class);
    }
  }

  @Property(seed = "4", tries = 3000)
  void aDamagedValueThatPassesTheCheckCanBeReadAndWrittenAgain(@ForAll long seed) {
    var random = new Random(seed);
    byte[] bytes = encode(ProtonValues.any(random, 3).ours());
    bytes[random.nextInt(Math.min(bytes.length, 40))] = (byte) random.nextInt();
    try {
      decoder(bytes).check();
    } catch (DecodeException refused) {
      assertThatThrownBy(decoder(bytes)::value).isInstanceOf(DecodeException.class);
      return;
    }
    Object value = decoder(bytes).value();
    assertThat(decoder(encode(value)).value()).isEqualTo(value);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "b07fffffff00",
        "d0000000047fffffff",
        "c1020140",
        "c003014040",
        "c000",
        "a102c328",
        "e0020570",
        "01"
      })
  void aMalformedValueIsRefused(String hex) {
    byte[] bytes = HexFormat.of().parseHex(hex);
    assertThatThrownBy(decoder(bytes)::check).isInstanceOf(DecodeException.class);
    assertThatThrownBy(decoder(bytes)::value).isInstanceOf(DecodeException.class);
  }

  @Test
  void nestingPastTheLimitIsRefusedAndNamesTheSetting() {
    Object lists = List.of();
    for (int depth = 0; depth < Decoder.DEPTH_CEILING; depth++) lists = List.of(lists);
    for (byte[] bytes : List.of(encode(lists), new byte[1_000_000])) {
      assertThatThrownBy(decoder(bytes)::check).hasMessageContaining("limits.max-nesting-depth");
      assertThatThrownBy(decoder(bytes)::value).hasMessageContaining("limits.max-nesting-depth");
    }
  }

  @Test
  void aBillionElementsOfNoWidthTakeNoRoom() {
    byte[] bytes = HexFormat.of().parseHex("f0000000054000000041");
    decoder(bytes).check();
    assertThat(encode(decoder(bytes).value())).isEqualTo(bytes);
  }
}
