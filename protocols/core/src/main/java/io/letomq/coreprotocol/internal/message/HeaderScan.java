package io.letomq.coreprotocol.internal.message;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.letomq.core.message.Destination;
import io.letomq.core.message.Header;
import io.letomq.core.message.RoutingType;
import io.letomq.coreprotocol.internal.wire.CoreTypes;
import io.letomq.coreprotocol.internal.wire.TypedValues;
import io.netty.buffer.ByteBuf;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Checks a message's headers from the user id on, and picks out what the broker's {@link Header}
 * holds. The other properties are passed over undecoded.
 */
final class HeaderScan {
  private static final int UUID_BYTES = 16;

  private final boolean durable;
  private final long expiresAtMs;
  private final int priority;
  private final int propertyCount;
  private @Nullable RoutingType routingType;
  private long deliverAtMs;
  private @Nullable String groupId;
  private int groupSequence;
  private @Nullable String duplicateId;
  private boolean describesOneHop;

  /** Leaves the buffer just after the headers. */
  HeaderScan(ByteBuf in) {
    if (in.readBoolean()) in.skipBytes(UUID_BYTES);
    in.skipBytes(1); // The body type.
    durable = in.readBoolean();
    expiresAtMs = in.readLong();
    in.skipBytes(Long.BYTES); // The timestamp.
    priority = in.readByte();
    propertyCount = TypedValues.readMapSize(in);
    for (int left = propertyCount; left > 0; left--) scanProperty(in);
  }

  int propertyCount() {
    return propertyCount;
  }

  /** Whether one of {@link PropertyNames#OF_ONE_HOP} is among the properties. */
  boolean describesOneHop() {
    return describesOneHop;
  }

  /** A routing type among the properties counts where the destination has none. */
  Header header(Destination destination) {
    Destination typed =
        routingType == null || destination.routingType() != null
            ? destination
            : new Destination(destination.name(), routingType, destination.temporary());
    return new Header(
        typed,
        durable,
        priority,
        expiresAtMs,
        deliverAtMs,
        groupId,
        groupSequence,
        duplicateId,
        Map.of());
  }

  /** Whether the bytes can go to a consumer as they are. */
  boolean agreesWith(Header header) {
    return header.notes().isEmpty()
        && !describesOneHop
        && durable == header.durable()
        && expiresAtMs == header.expiresAtMs()
        && priority == header.priority()
        && routingType == header.destination().routingType()
        && deliverAtMs == header.deliverAtMs()
        && groupSequence == header.groupSequence()
        && Objects.equals(groupId, header.groupId())
        && Objects.equals(duplicateId, header.duplicateId());
  }

  private void scanProperty(ByteBuf in) {
    int length = CoreTypes.readNameLength(in);
    int name = in.readerIndex();
    in.skipBytes(length);
    if (CoreTypes.isName(in, name, length, PropertyNames.ROUTING_TYPE)) {
      routingType =
          TypedValues.read(in) instanceof Number code
              ? CoreTypes.routingType(code.intValue())
              : null;
    } else if (CoreTypes.isName(in, name, length, PropertyNames.DELIVER_AT)) {
      deliverAtMs = TypedValues.read(in) instanceof Number time ? time.longValue() : 0;
    } else if (CoreTypes.isName(in, name, length, PropertyNames.GROUP_ID)) {
      groupId = text(TypedValues.read(in));
    } else if (CoreTypes.isName(in, name, length, PropertyNames.GROUP_SEQUENCE)) {
      groupSequence = TypedValues.read(in) instanceof Number sequence ? sequence.intValue() : 0;
    } else if (CoreTypes.isName(in, name, length, PropertyNames.DUPLICATE_ID)) {
      duplicateId = text(TypedValues.read(in));
    } else {
      for (int i = 0; i < PropertyNames.OF_ONE_HOP.size(); i++) {
        describesOneHop |= CoreTypes.isName(in, name, length, PropertyNames.OF_ONE_HOP.get(i));
      }
      TypedValues.skip(in);
    }
  }

  private static @Nullable String text(@Nullable Object value) {
    if (value instanceof byte[] bytes) return new String(bytes, ISO_8859_1);
    return value == null ? null : value.toString();
  }
}
