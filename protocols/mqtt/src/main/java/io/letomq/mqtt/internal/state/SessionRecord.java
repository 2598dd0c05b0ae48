package io.letomq.mqtt.internal.state;

import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import io.letomq.core.store.Change;
import io.letomq.core.store.StoredRecord;
import java.util.List;

/**
 * A session that outlives its connections.
 *
 * @param leftAtMs 0 while its client is connected
 * @param loans the QoS 1 messages that were unacknowledged when it left, so that they keep their
 *     packet identifiers
 */
record SessionRecord(String user, long expirySeconds, long leftAtMs, List<InFlightMessage> loans) {
  static final String SPACE = "mqtt.sessions";

  /** As its user: the first one to resume it owns it. */
  static final String UNOWNED = "";

  static SessionRecord read(StoredRecord record) {
    BinaryReader in = RecordCodec.reader(record);
    return new SessionRecord(
        in.text(), in.number(), in.number(), in.listOf(() -> InFlightMessage.read(in)));
  }

  Change.ToRecord put(String clientId) {
    BinaryWriter out = RecordCodec.writer().text(user).number(expirySeconds).number(leftAtMs);
    return RecordCodec.put(SPACE, clientId, out.listOf(loans, loan -> loan.write(out)));
  }

  long endsAtMs() {
    return expirySeconds == ConnectRequest.NEVER_EXPIRES
        ? Long.MAX_VALUE
        : leftAtMs + 1000 * expirySeconds;
  }
}
