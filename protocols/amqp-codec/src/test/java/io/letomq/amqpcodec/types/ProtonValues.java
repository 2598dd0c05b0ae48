package io.letomq.amqpcodec.types;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.qpid.proton.amqp.*;
import org.apache.qpid.proton.codec.*;

/**
 * Generates values of every type in both proton-j's classes and ours, and runs proton-j's codec.
 */
public final class ProtonValues {
  /** One value in both models. */
  public record Pair(Object proton, Object ours) {}

  private ProtonValues() {}

  public static byte[] encode(Object... values) {
    var decoder = new DecoderImpl();
    var encoder = new EncoderImpl(decoder);
    AMQPDefinedTypes.registerAllTypes(decoder, encoder);
    ByteBuffer out = ByteBuffer.allocate(256 * 1024);
    encoder.setByteBuffer(out);
    for (Object value : values) encoder.writeObject(value);
    return Arrays.copyOf(out.array(), out.position());
  }

  public static Object decode(byte[] bytes) {
    var decoder = new DecoderImpl();
    AMQPDefinedTypes.registerAllTypes(decoder, new EncoderImpl(decoder));
    decoder.setByteBuffer(ByteBuffer.wrap(bytes));
    return decoder.readObject();
  }

  public static Pair any(Random random, int depth) {
    // Shifted, so that zero and the one-byte encodings come up often.
    long bits =
        random.nextLong() >> (random.nextBoolean() ? 56 + random.nextInt(8) : random.nextInt(56));
    return switch (random.nextInt(depth == 0 ? 19 : 24)) {
      case 0 -> same(null);
      case 1 -> same(random.nextBoolean());
      case 2 -> same((byte) bits);
      case 3 -> same((short) bits);
      case 4 -> same((int) bits);
      case 5 -> same(bits);
      case 6 -> same(random.nextFloat());
      case 7 -> same(random.nextGaussian());
      case 8 -> same(new UUID(bits, random.nextLong()));
      case 9 -> same(text(random, 0x1f700));
      case 10 ->
          new Pair(UnsignedByte.valueOf((byte) bits), new Unsigned(Codes.UBYTE, bits & 0xff));
      case 11 ->
          new Pair(UnsignedShort.valueOf((short) bits), new Unsigned(Codes.USHORT, bits & 0xffff));
      case 12 -> new Pair(UnsignedInteger.valueOf((int) bits), Unsigned.uint(bits & 0xffff_ffffL));
      case 13 -> new Pair(UnsignedLong.valueOf(bits), Unsigned.ulong(bits));
      case 14 -> new Pair(new Date(bits), Instant.ofEpochMilli(bits));
      case 15 -> new Pair((char) bits, new Char((char) bits));
      case 16 ->
          new Pair(
              new Decimal64(bits),
              new Decimal(new Binary(ByteBuffer.allocate(8).putLong(bits).array())));
      case 17 -> symbol(text(random, 0x7f));
      case 18 -> binary(text(random, 0xff).getBytes(UTF_8));
      case 19, 20 -> list(random, depth - 1);
      case 21 -> map(random, depth - 1);
      case 22 -> described(any(random, depth - 1));
      default -> array(random);
    };
  }

  private static Pair same(Object value) {
    return new Pair(value, value);
  }

  private static String text(Random random, int codePointBound) {
    var text = new StringBuilder();
    random
        .ints(random.nextInt(random.nextBoolean() ? 8 : 300), 0, codePointBound)
        .filter(point -> Character.getType(point) != Character.SURROGATE)
        .forEach(text::appendCodePoint);
    return text.toString();
  }

  private static Pair symbol(String name) {
    return new Pair(org.apache.qpid.proton.amqp.Symbol.valueOf(name), new Symbol(name));
  }

  private static Pair binary(byte[] bytes) {
    return new Pair(new org.apache.qpid.proton.amqp.Binary(bytes), new Binary(bytes));
  }

  private static Pair list(Random random, int depth) {
    List<Pair> elements =
        Stream.generate(() -> any(random, depth)).limit(random.nextInt(6)).toList();
    return new Pair(
        elements.stream().map(Pair::proton).toList(), elements.stream().map(Pair::ours).toList());
  }

  private static Pair map(Random random, int depth) {
    var proton = new LinkedHashMap<>();
    var ours = new LinkedHashMap<>();
    for (int i = random.nextInt(6); i > 0; i--) {
      Pair key = any(random, 0);
      Pair value = any(random, depth);
      proton.put(key.proton(), value.proton());
      ours.put(key.ours(), value.ours());
    }
    return new Pair(proton, ours);
  }

  private static Pair described(Pair value) {
    Pair descriptor = symbol("example:thing");
    return new Pair(
        new UnknownDescribedType(descriptor.proton(), value.proton()),
        new Described(descriptor.ours(), value.ours()));
  }

  private static Pair array(Random random) {
    List<UUID> ids =
        random.longs(1 + random.nextInt(30)).mapToObj(bits -> new UUID(bits, 1)).toList();
    return new Pair(ids.toArray(UUID[]::new), new ValueArray(List.of(), Codes.UUID_128, ids));
  }
}
