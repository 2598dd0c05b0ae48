package io.letomq.coreprotocol.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CoreTypesTest {
  @ParameterizedTest
  @CsvSource({"ab, 0000000200610062", "localhost, 0000000900096c6f63616c686f7374"})
  void aTextHasTheEncodingOfItsLength(String text, String hex) {
    ByteBuf buffer = Unpooled.buffer();
    CoreTypes.writeText(buffer, text);
    assertThat(ByteBufUtil.hexDump(buffer)).isEqualTo(hex);
  }

  @ParameterizedTest
  @ValueSource(ints = {4, 8, 9, 4094, 4095, 70_000})
  void aTextOfAnyLengthIsReadBack(int chars) {
    String text = "\0ü🙂" + "€".repeat(chars - 4);
    ByteBuf buffer = Unpooled.buffer();
    CoreTypes.writeText(buffer, text);
    assertThat(CoreTypes.readText(buffer)).isEqualTo(text);
    assertThat(buffer.isReadable()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, 1, 6, Integer.MAX_VALUE})
  void aNameWithAnImpossibleLengthIsRefused(int length) {
    assertThatThrownBy(() -> CoreTypes.readName(Unpooled.copyInt(length, 0)))
        .isInstanceOf(ProtocolViolation.class);
  }
}
