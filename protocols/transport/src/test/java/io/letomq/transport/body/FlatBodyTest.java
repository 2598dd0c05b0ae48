package io.letomq.transport.body;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.message.Body;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.message.NeutralFormat;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FlatBodyTest {
  @Test
  void aMapBecomesJson() {
    FlatBody body =
        flatten(
            new Body.Named(
                new TreeMap<>(Map.of("a", 1, "b", List.of("ü\"", true), "c", new byte[] {1, 2}))));
    assertThat(UTF_8.decode(body.whole()).toString())
        .isEqualTo("{\"a\":1,\"b\":[\"ü\\\"\",true],\"c\":\"AQI=\"}");
    assertThat(body.contentType(null)).isEqualTo("application/json");
    assertThat(body.isText()).isTrue();
  }

  @Test
  void aSerializedObjectStaysOpaque() {
    FlatBody body = flatten(new Body.Serialized(new byte[] {-84, -19}));
    assertThat(body.whole()).isEqualTo(ByteBuffer.wrap(new byte[] {-84, -19}));
    assertThat(body.contentType(null)).isEqualTo("application/x-java-serialized-object");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "text/plain|UTF-8",
        "Application/JSON|UTF-8",
        "application/ld+json; v=1|UTF-8",
        "text/csv; charset=\"latin1\"|ISO-8859-1",
        "text/plain;charset=nonsense|",
        "application/octet-stream|",
        "image/png|"
      })
  void aContentTypeTellsWhetherABodyIsText(String contentType, Charset expected) {
    assertThat(Texts.charsetOf(contentType)).isEqualTo(expected);
  }

  @Test
  void theStartOfALongTextMayEndWithinACharacter() {
    byte[] cut = Arrays.copyOf("a🚀".getBytes(UTF_8), 3);
    assertThat(Texts.isUtf8(cut, true)).isTrue();
    assertThat(Texts.isUtf8(cut, false)).isFalse();
  }

  private static FlatBody flatten(Body body) {
    Message message =
        NeutralFormat.message(
            Header.of(Destination.of("a", null), false), Envelope.of(Map.of()), body);
    return FlatBody.read(null, message, message.envelope().payload()).join();
  }
}
