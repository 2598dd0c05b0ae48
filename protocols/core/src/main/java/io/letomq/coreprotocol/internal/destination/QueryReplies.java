package io.letomq.coreprotocol.internal.destination;

import io.letomq.core.message.Destination;
import io.letomq.core.message.RoutingType;
import io.letomq.core.session.AddressInfo;
import io.letomq.core.session.Lifetime;
import io.letomq.core.session.QueueInfo;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.QueueSettings;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.Origin;
import io.letomq.core.store.QueueDefinition;
import io.letomq.coreprotocol.internal.request.QueueAttribute;
import io.letomq.coreprotocol.internal.session.ClientAddress;
import io.letomq.coreprotocol.internal.session.ClientNames;
import io.letomq.coreprotocol.internal.wire.CorePacket;
import io.letomq.coreprotocol.internal.wire.CoreTypes;
import io.letomq.coreprotocol.internal.wire.Version;
import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/** Writes what a client is told of a queue or an address, in the form of its version. */
public final class QueryReplies {
  private QueryReplies() {}

  /**
   * Writes the answer to a query for a queue.
   *
   * @param askedAddress the address that the session last asked about
   * @param queue null if there is none
   * @param addressSettings they tell the client what it may make on demand
   */
  public static void writeQueue(
      ByteBuf out,
      Version version,
      String askedName,
      @Nullable ClientAddress askedAddress,
      @Nullable QueueInfo queue,
      Settings addressSettings) {
    QueueDefinition definition = queue == null ? null : queue.definition();
    boolean temporary = queue != null && queue.lifetime() == Lifetime.CONNECTION;
    out.writeBoolean(queue != null);
    out.writeBoolean(queue != null && queue.lifetime() == Lifetime.DURABLE);
    out.writeBoolean(temporary);
    out.writeInt(queue == null ? 0 : queue.consumers());
    out.writeLong(queue == null ? 0 : queue.depth());
    CoreTypes.writeOptionalName(out, definition == null ? null : definition.filter());
    CoreTypes.writeOptionalName(
        out, definition == null ? null : addressOf(definition, askedAddress, temporary, version));
    CoreTypes.writeOptionalName(
        out, definition == null || version.isLegacy() ? askedName : definition.name());
    byte type = version.queueInfoPacket();
    if (type == CorePacket.QUEUE_INFO) return;
    out.writeBoolean(addressSettings.get(AddressSettings.AUTO_CREATE_QUEUES));
    if (type == CorePacket.QUEUE_INFO_V2) return;

    Settings settings = definition == null ? Settings.NONE : definition.settings();
    out.writeBoolean(definition != null && definition.origin() == Origin.ON_DEMAND);
    out.writeBoolean(settings.get(QueueSettings.PURGE_ON_NO_CONSUMERS));
    out.writeByte(
        CoreTypes.code(definition == null ? RoutingType.MULTICAST : definition.routingType()));
    out.writeInt(settings.get(QueueSettings.MAX_CONSUMERS));
    QueueAttribute.write(out, QueueAttribute.DISPATCH, settings);
    long windowBytes = addressSettings.get(AddressSettings.DEFAULT_CONSUMER_WINDOW_SIZE);
    out.writeBoolean(true).writeInt((int) Math.min(windowBytes, Integer.MAX_VALUE));
    QueueAttribute.write(out, QueueAttribute.FURTHER, settings);
    out.writeBoolean(true)
        .writeBoolean(definition != null && definition.origin() == Origin.CONFIGURED);
  }

  static void writeAddress(ByteBuf out, Version version, AddressInfo address) {
    Settings settings = address.settings();
    out.writeBoolean(address.exists()).writeInt(address.queues().size());
    address.queues().forEach(queue -> CoreTypes.writeName(out, queue));
    byte type = version.addressInfoPacket();
    if (type == CorePacket.ADDRESS_INFO) return;
    out.writeBoolean(settings.get(AddressSettings.AUTO_CREATE_QUEUES));
    if (type == CorePacket.ADDRESS_INFO_V2) return;
    out.writeBoolean(settings.get(AddressSettings.AUTO_CREATE_ADDRESSES));
    if (type == CorePacket.ADDRESS_INFO_V3) return;

    out.writeBoolean(settings.get(AddressSettings.DEFAULT_PURGE_ON_NO_CONSUMERS));
    out.writeInt(settings.get(AddressSettings.DEFAULT_MAX_CONSUMERS));
    out.writeBoolean(true).writeBoolean(settings.get(AddressSettings.DEFAULT_EXCLUSIVE_QUEUE));
    out.writeBoolean(true).writeBoolean(settings.get(AddressSettings.DEFAULT_LAST_VALUE_QUEUE));
    String lastValueKey = settings.get(AddressSettings.DEFAULT_LAST_VALUE_KEY);
    CoreTypes.writeOptionalName(out, lastValueKey.isEmpty() ? null : lastValueKey);
    out.writeBoolean(true).writeBoolean(settings.get(AddressSettings.DEFAULT_NON_DESTRUCTIVE));
    out.writeBoolean(true)
        .writeInt(settings.get(AddressSettings.DEFAULT_CONSUMERS_BEFORE_DISPATCH));
    out.writeBoolean(true).writeLong(settings.get(AddressSettings.DEFAULT_DELAY_BEFORE_DISPATCH));
    if (type == CorePacket.ADDRESS_INFO_V4) return;
    out.writeBoolean(address.routingTypes().contains(RoutingType.MULTICAST));
    out.writeBoolean(address.routingTypes().contains(RoutingType.ANYCAST));
  }

  /**
   * A client deletes a durable subscription, messages and all, unless its address is exactly the
   * topic's name, prefix included. It has asked about that topic just before.
   */
  private static String addressOf(
      QueueDefinition queue, @Nullable ClientAddress asked, boolean temporary, Version version) {
    if (asked != null && asked.destination().name().equals(queue.address()))
      return asked.clientName();
    boolean addressIsTemporary = temporary && queue.name().equals(queue.address());
    return ClientNames.toClient(
        new Destination(queue.address(), queue.routingType(), addressIsTemporary), version);
  }
}
