package io.letomq.coreprotocol.internal.message;

import io.letomq.core.message.Header;
import io.letomq.core.message.RoutingType;
import io.letomq.coreprotocol.internal.wire.CoreTypes;
import io.letomq.coreprotocol.internal.wire.TypedValues;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A Core message's headers from the user id on, decoded. The common send and the common delivery do
 * without it (see {@link HeaderScan}); it serves whenever something has to be changed.
 *
 * @param properties may be changed
 */
record Headers(
    @Nullable UUID userId,
    byte bodyType,
    boolean durable,
    long expiresAtMs,
    long timestampMs,
    int priority,
    Map<String, @Nullable Object> properties) {

  static Headers read(ByteBuf in) {
    return new Headers(
        in.readBoolean() ? new UUID(in.readLong(), in.readLong()) : null,
        in.readByte(),
        in.readBoolean(),
        in.readLong(),
        in.readLong(),
        in.readByte(),
        TypedValues.readMap(in));
  }

  byte[] encode() {
    ByteBuf out = Unpooled.buffer();
    out.writeBoolean(userId != null);
    if (userId != null) {
      out.writeLong(userId.getMostSignificantBits()).writeLong(userId.getLeastSignificantBits());
    }
    out.writeByte(bodyType).writeBoolean(durable);
    out.writeLong(expiresAtMs).writeLong(timestampMs).writeByte(priority);
    TypedValues.writeMap(out, properties);
    return ByteBufUtil.getBytes(out);
  }

  /** With all that the broker's header says in place of what the sender said. */
  Headers overriddenBy(Header header) {
    Map<String, @Nullable Object> merged = new LinkedHashMap<>(properties);
    merged.putAll(header.notes());
    PropertyNames.IN_HEADER.forEach(merged::remove);
    PropertyNames.OF_ONE_HOP.forEach(merged::remove);
    RoutingType routingType = header.destination().routingType();
    if (routingType != null) merged.put(PropertyNames.ROUTING_TYPE, CoreTypes.code(routingType));
    if (header.groupId() != null) merged.put(PropertyNames.GROUP_ID, header.groupId());
    if (header.groupSequence() != 0)
      merged.put(PropertyNames.GROUP_SEQUENCE, header.groupSequence());
    if (header.deliverAtMs() != 0) merged.put(PropertyNames.DELIVER_AT, header.deliverAtMs());
    // The sender's own stays, since the header has lost whether it was text or bytes.
    if (header.duplicateId() == null) merged.remove(PropertyNames.DUPLICATE_ID);
    // A message's own id must not make a duplicate of the copy that a consumer sends on.
    else if (!header.duplicateId().equals(merged.get(PropertyNames.NATIVE_MESSAGE_ID)))
      merged.putIfAbsent(PropertyNames.DUPLICATE_ID, header.duplicateId());
    return new Headers(
        userId,
        bodyType,
        header.durable(),
        header.expiresAtMs(),
        timestampMs,
        header.priority(),
        merged);
  }

  Headers withProperties(Map<String, @Nullable Object> value) {
    return new Headers(userId, bodyType, durable, expiresAtMs, timestampMs, priority, value);
  }
}
