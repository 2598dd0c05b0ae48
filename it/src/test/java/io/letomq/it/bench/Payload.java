package io.letomq.it.bench;

import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** What a message holds: two long properties, and a body of JSON that is mostly random text. */
final class Payload {
  static final Payload STANDARD = new Payload(1024);

  private static final int MAX_BODIES = 8191;

  /** The producer's index in the upper half, and its sequence number in the lower. */
  static final String ID = "id";

  static final String SENT_NANOS = "sentNanos";

  final int size;

  /** They seldom repeat, so compressing a batch gains little more than compressing one. */
  private final byte[][] bodies;

  Payload(int size) {
    this.size = size;
    int count = Math.min(MAX_BODIES, (8 << 20) / size + 2);
    bodies = IntStream.range(0, count).mapToObj(this::make).toArray(byte[][]::new);
  }

  static long id(int producer, int sequence) {
    return (long) producer << 32 | sequence;
  }

  static int producer(long id) {
    return (int) (id >>> 32);
  }

  static int sequence(long id) {
    return (int) id;
  }

  /** Producers start far apart, so that they do not send the same body at the same time. */
  byte[] body(long id) {
    return bodies[Math.floorMod(producer(id) * 251 + sequence(id), bodies.length)];
  }

  private byte[] make(int seed) {
    SplittableRandom random = new SplittableRandom(seed);
    StringBuilder json = new StringBuilder("{\"order\":" + random.nextLong(Long.MAX_VALUE));
    byte[] noise = new byte[90];
    for (int field = 0; json.length() < size; field++) {
      random.nextBytes(noise);
      json.append(",\"f")
          .append(field)
          .append("\":\"")
          .append(Base64.getEncoder().encodeToString(noise))
          .append('"');
    }
    json.setLength(size - 2);
    return json.append("\"}").toString().getBytes(StandardCharsets.US_ASCII);
  }
}
