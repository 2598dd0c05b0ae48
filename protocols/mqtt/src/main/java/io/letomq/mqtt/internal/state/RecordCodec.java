package io.letomq.mqtt.internal.state;

import static java.util.concurrent.CompletableFuture.allOf;

import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import io.letomq.core.session.Session;
import io.letomq.core.store.Change;
import io.letomq.core.store.StoredRecord;
import io.letomq.mqtt.internal.codec.FieldWriter;
import io.letomq.mqtt.internal.codec.Fields;
import io.letomq.mqtt.internal.codec.Packet;
import io.letomq.mqtt.internal.codec.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** What all of MQTT's stored records have in common. */
final class RecordCodec {
  private static final int VERSION = 1;

  private RecordCodec() {}

  static BinaryWriter writer() {
    return new BinaryWriter(64).number(VERSION);
  }

  static BinaryReader reader(StoredRecord record) {
    BinaryReader in = new BinaryReader(record.value());
    long version = in.number();
    if (version != VERSION) {
      throw new IllegalStateException(
          "A record in %s has version %d, but this broker reads %d. Start the newer broker that wrote it."
              .formatted(record.space(), version, VERSION));
    }
    return in;
  }

  static Change.ToRecord put(String space, String key, BinaryWriter value) {
    return new Change.PutRecord(space, key, value.toByteArray());
  }

  static BinaryWriter write(BinaryWriter out, Packet.Publish publish) {
    FieldWriter properties = new FieldWriter();
    publish.properties().write(properties);
    return out.text(publish.topic())
        .number(publish.qos())
        .flag(publish.retain())
        .number(publish.packetId())
        .bytes(properties.toBytes())
        .bytes(publish.payload());
  }

  static Packet.Publish readPublish(BinaryReader in) {
    return new Packet.Publish(
        in.text(),
        (int) in.number(),
        in.flag(),
        (int) in.number(),
        Properties.read(new Fields(in.bytes())),
        in.bytes(),
        false);
  }

  /** Visits the records whose keys continue the prefix, a page at a time. */
  static CompletableFuture<Void> scan(
      Session session, String space, String prefix, Consumer<StoredRecord> visitor) {
    // Most sessions have a few records or none, so pages start small.
    return scan(session, space, prefix, prefix, 4, visitor);
  }

  private static CompletableFuture<Void> scan(
      Session session,
      String space,
      String prefix,
      String afterKey,
      int pageSize,
      Consumer<StoredRecord> visitor) {
    return session
        .readRecords(space, afterKey, pageSize)
        .thenCompose(
            page -> {
              for (StoredRecord record : page) {
                if (!record.key().startsWith(prefix)) return allOf();
                visitor.accept(record);
              }
              if (page.isEmpty()) return allOf();
              return scan(
                  session,
                  space,
                  prefix,
                  page.get(page.size() - 1).key(),
                  Math.min(4 * pageSize, 4096),
                  visitor);
            });
  }
}
