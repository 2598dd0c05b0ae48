package io.letomq.mqtt.internal.state;

import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import io.letomq.core.security.User;
import io.letomq.core.store.Change;
import io.letomq.core.store.StoredRecord;
import io.letomq.mqtt.internal.codec.Packet;
import io.letomq.mqtt.internal.codec.Property;
import java.util.List;
import java.util.stream.Collectors;

/**
 * A client's last message. It is stored from the moment of connecting, because a broker that dies
 * cuts its clients off too.
 */
record Will(String key, String clientId, User user, Packet.Publish publish) {
  static final String SPACE = "mqtt.wills";

  static Will read(StoredRecord record) {
    BinaryReader in = RecordCodec.reader(record);
    String clientId = in.text();
    User user =
        new User(in.text(), in.list().stream().map(String::valueOf).collect(Collectors.toSet()));
    return new Will(record.key(), clientId, user, RecordCodec.readPublish(in));
  }

  Change.ToRecord put() {
    BinaryWriter out =
        RecordCodec.writer().text(clientId).text(user.name()).list(List.copyOf(user.roles()));
    return RecordCodec.put(SPACE, key, RecordCodec.write(out, publish));
  }

  Change.ToRecord delete() {
    return new Change.DeleteRecord(SPACE, key);
  }

  long delayMs() {
    return 1000 * publish.properties().number(Property.WILL_DELAY, 0);
  }
}
