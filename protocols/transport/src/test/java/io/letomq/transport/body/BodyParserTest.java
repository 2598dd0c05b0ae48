package io.letomq.transport.body;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.message.Body;
import io.letomq.core.message.BodyParser;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.message.NeutralFormat;
import io.letomq.core.message.Payload;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BodyParserTest {
  private static final String WORDS = "aü€🙂\"";

  @Test
  void textIsTheSameWhereverItIsCut() {
    byte[] utf8 = WORDS.getBytes(UTF_8);
    for (int cut = 1; cut < utf8.length; cut++) {
      BodyWriter writer = new BodyWriter(FlatBody.UNFRAMED, List.of());
      BodyParser parser =
          BodyParser.ofText(new Payload(Payload.Kind.UTF8, 0, utf8.length), UTF_8, writer);
      parser.parse(ByteBuffer.wrap(utf8, 0, cut), false);
      parser.parse(ByteBuffer.wrap(utf8, cut, utf8.length - cut), true);
      assertThat(UTF_8.decode(writer.take()).toString()).isEqualTo(WORDS);
      assertThat(parser.isFalselyCalledUtf8()).isFalse();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void aMapInPiecesGivesTheJsonOfTheWhole(int seed) {
    Random random = new Random(seed);
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    for (int i = 0; i < 20; i++) {
      byte[] bytes = new byte[random.nextInt(150_000)];
      random.nextBytes(bytes);
      values.put(
          WORDS + i,
          List.of(i, bytes, Map.of(), Map.of("text", WORDS.repeat(random.nextInt(15_000)))));
    }
    Message message =
        NeutralFormat.message(
            Header.of(Destination.of("a", null), false),
            Envelope.of(Map.of()),
            new Body.Named(values));
    BodyWriter writer = new BodyWriter(FlatBody.UNFRAMED, List.of());
    BodyParser parser = message.format().parser(message, new JsonVisitor(writer));
    byte[] stored = message.bytes();
    for (int at = (int) parser.offset(), size; at < stored.length; at += size) {
      size = Math.min(1 + random.nextInt(100_000), stored.length - at);
      parser.parse(ByteBuffer.wrap(stored, at, size), at + size == stored.length);
    }
    assertThat(writer.take())
        .isEqualTo(UTF_8.encode(Texts.json(((Body.Named) message.body()).values())));
  }
}
