package io.letomq.mqtt.internal.state;

import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.store.Change;
import io.letomq.core.store.StoredRecord;
import io.letomq.mqtt.internal.message.MqttFormat;
import io.letomq.mqtt.internal.message.Topics;

/**
 * The message that a topic keeps for later subscribers. It lives in the store alone.
 *
 * @param publisher the client identifier, for subscriptions with no-local
 */
public record Retained(String publisher, Message message) {
  static final String SPACE = "mqtt.retained";

  /** Ends each key, so that a topic sorts among those below it: "a/#" matches "a" too. */
  private static final String KEY_END = "/#";

  static String keyOf(String topic) {
    return topic + KEY_END;
  }

  static String topicOf(String key) {
    return key.substring(0, key.length() - KEY_END.length());
  }

  String topic() {
    return Topics.ofAddress(message.header().address(), MqttFormat.wildcards(message.bytes()));
  }

  static Retained read(StoredRecord record) {
    BinaryReader in = RecordCodec.reader(record);
    String publisher = in.text();
    long expiresAtMs = in.number();
    byte[] bytes = in.bytes();
    Header header =
        Header.of(Topics.destination(topicOf(record.key()), MqttFormat.wildcards(bytes)), false)
            .withExpiresAtMs(expiresAtMs);
    // Transaction.writeCopy has put them there.
    if (in.hasRemaining()) header = header.plusNotes(in.properties());
    return new Retained(publisher, Message.of(MqttFormat.INSTANCE, header, bytes));
  }

  Change.ToRecord put(String key) {
    return RecordCodec.put(
        SPACE,
        key,
        RecordCodec.writer()
            .text(publisher)
            .number(message.header().expiresAtMs())
            .bytes(message.bytes()));
  }
}
