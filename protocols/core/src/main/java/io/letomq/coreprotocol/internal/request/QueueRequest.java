package io.letomq.coreprotocol.internal.request;

import io.letomq.core.message.RoutingType;
import io.letomq.core.settings.QueueSettings;
import io.letomq.core.settings.Setting;
import io.letomq.core.settings.Settings;
import io.letomq.coreprotocol.internal.wire.CorePacket;
import io.letomq.coreprotocol.internal.wire.CoreTypes;
import io.netty.buffer.ByteBuf;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A request for a queue, in any of its four packets, with the names as the client wrote them.
 *
 * @param shared a subscription that several may ask for
 * @param settings the texts of the {@link QueueSettings} that the client stated, not yet checked
 */
public record QueueRequest(
    String address,
    String name,
    @Nullable String filter,
    boolean durable,
    boolean temporary,
    boolean shared,
    boolean wantsReply,
    boolean onDemand,
    @Nullable RoutingType routingType,
    Map<Setting<?>, Object> settings) {

  public static QueueRequest read(byte type, ByteBuf in) {
    String address = CoreTypes.readName(in);
    String name = CoreTypes.readName(in);
    String given = CoreTypes.readOptionalName(in);
    String filter = given == null || given.isBlank() ? null : given;
    boolean durable = in.readBoolean();
    boolean shared =
        type == CorePacket.CREATE_SHARED_QUEUE || type == CorePacket.CREATE_SHARED_QUEUE_V2;
    boolean temporary = !shared && in.readBoolean();
    RoutingType routingType =
        type == CorePacket.CREATE_SHARED_QUEUE_V2 ? CoreTypes.routingType(in.readByte()) : null;
    boolean wantsReply = in.readBoolean();
    boolean onDemand = false;
    Map<Setting<?>, Object> settings = new HashMap<>();
    if (type == CorePacket.CREATE_QUEUE_V2) {
      onDemand = in.readBoolean();
      routingType = CoreTypes.routingType(in.readByte());
      settings.put(QueueSettings.MAX_CONSUMERS, in.readInt());
      settings.put(QueueSettings.PURGE_ON_NO_CONSUMERS, in.readBoolean());
    } else if (type == CorePacket.CREATE_SHARED_QUEUE_V2) {
      QueueAttribute.read(in, QueueAttribute.LIMITS, settings);
    }
    // Clients cannot leave these two out, and send the defaults when the application said nothing.
    for (QueueAttribute limit : QueueAttribute.LIMITS)
      settings.remove(limit.setting(), Settings.NONE.get(limit.setting()));
    QueueAttribute.read(in, QueueAttribute.DISPATCH, settings);
    QueueAttribute.read(in, QueueAttribute.FURTHER, settings);
    return new QueueRequest(
        address,
        name,
        filter,
        durable,
        temporary,
        shared,
        wantsReply,
        onDemand,
        routingType,
        settings);
  }
}
