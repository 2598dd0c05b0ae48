package io.letomq.testkit.simulation;

import io.letomq.core.message.Body;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.message.NeutralFormat;
import io.letomq.testkit.store.Samples;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A message as a client sends it. Its bytes follow from its number. A round of 0 means none. */
record Sent(
    long number,
    String address,
    boolean durable,
    int priority,
    String colour,
    String group,
    String key,
    String duplicateId,
    int dueRound,
    int expiryRound,
    int bodyBytes,
    int uploadBytes) {
  static final List<String> COLOURS =
      List.of("red", "red", "red", "green", "green", "green", "blue", "gold");

  static long numberOf(Message message) {
    return (Long) message.envelope().properties().get("number");
  }

  Destination destination() {
    return Destination.of(address, null);
  }

  Message message() {
    Header header =
        Header.of(destination(), durable)
            .withPriority(priority)
            .withGroup(group, 0)
            .withDuplicateId(duplicateId)
            .withDeliverAtMs(Rounds.justBeforeMs(dueRound))
            .withExpiresAtMs(Rounds.justBeforeMs(expiryRound));
    Map<String, Object> properties = new HashMap<>(Map.of("number", number, "colour", colour));
    if (key != null) properties.put("symbol", key);
    return NeutralFormat.message(
        header, Envelope.of(properties), new Body.Bytes(Samples.bytes(number, bodyBytes)));
  }

  long footprintBytes() {
    return bodyBytes + 400L;
  }

  byte[] upload() {
    return Samples.bytes(-number, uploadBytes);
  }

  byte[] allBytes() {
    byte[] start = message().bytes();
    return ByteBuffer.allocate(start.length + uploadBytes).put(start).put(upload()).array();
  }
}
