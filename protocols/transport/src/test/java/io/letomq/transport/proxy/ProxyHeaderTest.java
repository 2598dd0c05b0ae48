package io.letomq.transport.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import java.net.InetSocketAddress;
import java.util.HexFormat;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ProxyHeaderTest {
  private static final String THE_SOCKETS_OWN = "embedded";
  private static final String GOOD = "PROXY TCP4 192.0.2.7 192.0.2.1 4711 61616\r\n";

  static Stream<Arguments> headers() {
    String v6 = "20010db8" + "00".repeat(11);
    return Stream.of(
        Arguments.of(GOOD, "192.0.2.7:4711"),
        Arguments.of("PROXY TCP6 2001:db8::7 2001:db8::1 4711 61616\r\n", "[2001:db8::7]:4711"),
        Arguments.of("PROXY UNKNOWN\r\n", THE_SOCKETS_OWN),
        Arguments.of(version2("2111000c" + "c0000207c0000201" + "1267f0b0"), "192.0.2.7:4711"),
        Arguments.of(
            version2("21110011" + "c0000207c0000201" + "1267f0b0" + "ea00020102"),
            "192.0.2.7:4711"),
        Arguments.of(
            version2("21210024" + v6 + "07" + v6 + "01" + "1267f0b0"), "[2001:db8::7]:4711"),
        Arguments.of(version2("20000000"), THE_SOCKETS_OWN));
  }

  @ParameterizedTest(name = "{index}: {1}")
  @MethodSource("headers")
  void aHeaderNamesTheClientWhereverItIsSplit(String header, String client) {
    String wire = header + "AMQP";
    for (int cut = 0; cut < wire.length(); cut++) {
      EmbeddedChannel channel = receiving(wire.substring(0, cut), wire.substring(cut));
      assertThat(passedOn(channel)).as("split at %d", cut).isEqualTo("AMQP");
      assertThat(RemoteAddress.of(channel)).isEqualTo(client);
      assertThat(channel.pipeline().toMap()).isEmpty();
    }
  }

  @Test
  void aSecondHeaderIsOnlyData() {
    String second = "PROXY TCP4 192.0.2.9 192.0.2.1 1 2\r\n";
    EmbeddedChannel channel = receiving(GOOD + second);
    assertThat(passedOn(channel)).isEqualTo(second);
    assertThat(RemoteAddress.of(channel)).isEqualTo("192.0.2.7:4711");
  }

  static Stream<String> faults() {
    return Stream.of(
        "AMQP",
        "PROXY TCP4 example.org 192.0.2.1 4711 61616\r\n" + GOOD + "AMQP",
        "PROXY TCP4 192.0.2.7 192.0.2.1 99999 61616\r\nAMQP",
        "PROXY " + "x".repeat(200),
        version2("3111000c" + "00".repeat(12)),
        version2("21110004" + "00".repeat(8)),
        version2("2111ffff" + "00".repeat(5000)));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("faults")
  void anythingElseClosesTheSocketAtOnce(String wire) {
    EmbeddedChannel channel = receiving(wire);
    assertThat(channel.isOpen()).isFalse();
    assertThat(passedOn(channel)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "10.0.0.0/8, 10.255.0.1, true",
    "10.0.0.0/8, 11.0.0.1, false",
    "192.0.2.7, 192.0.2.7, true",
    "192.0.2.7, 192.0.2.6, false",
    "0.0.0.0/0, 192.0.2.7, true",
    "0.0.0.0/0, 2001:db8::7, false",
    "::/0, fd00::7, true",
    "fd00::/8, fd12::7, true",
    "fd00::/8, fe80::7, false",
    "::1, ::1, true",
    "::1, ::2, false"
  })
  void aNetworkHoldsItsAddresses(String network, String address, boolean held) {
    assertThat(
            ProxySettings.TRUSTED.parse(network).get(0).matches(new InetSocketAddress(address, 1)))
        .isEqualTo(held);
  }

  @ParameterizedTest
  @ValueSource(strings = {"localhost", "10.0.0.0/33", "10.0.0.0/", "10.0.0", "*"})
  void whatIsNoNetworkIsRefused(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ProxySettings.TRUSTED.parse(text))
        .withMessageContaining("trusted cannot be");
  }

  private static String version2(String hex) {
    return "\r\n\r\n\0\r\nQUIT\n" + new String(HexFormat.of().parseHex(hex), ISO_8859_1);
  }

  private static EmbeddedChannel receiving(String... pieces) {
    EmbeddedChannel channel = new EmbeddedChannel();
    ProxyHeader.require(channel.pipeline());
    for (String piece : pieces) channel.writeInbound(Unpooled.copiedBuffer(piece, ISO_8859_1));
    return channel;
  }

  private static String passedOn(EmbeddedChannel channel) {
    StringBuilder text = new StringBuilder();
    for (ByteBuf bytes = channel.readInbound(); bytes != null; bytes = channel.readInbound()) {
      text.append(bytes.toString(ISO_8859_1));
      bytes.release();
    }
    return text.toString();
  }
}
