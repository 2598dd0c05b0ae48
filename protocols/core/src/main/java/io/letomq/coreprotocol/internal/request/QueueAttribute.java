package io.letomq.coreprotocol.internal.request;

import io.letomq.core.settings.QueueSettings;
import io.letomq.core.settings.Setting;
import io.letomq.core.settings.Settings;
import io.letomq.coreprotocol.internal.wire.CoreTypes;
import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.Map;

/** A queue setting as an optional field. Packets hold runs of these, always in the same order. */
public record QueueAttribute(Setting<?> setting, Kind kind) {
  enum Kind {
    FLAG,
    INT,
    LONG,
    NAME
  }

  static final List<QueueAttribute> LIMITS =
      List.of(
          new QueueAttribute(QueueSettings.MAX_CONSUMERS, Kind.INT),
          new QueueAttribute(QueueSettings.PURGE_ON_NO_CONSUMERS, Kind.FLAG));

  public static final List<QueueAttribute> DISPATCH =
      List.of(
          new QueueAttribute(QueueSettings.EXCLUSIVE, Kind.FLAG),
          new QueueAttribute(QueueSettings.LAST_VALUE, Kind.FLAG));

  public static final List<QueueAttribute> FURTHER =
      List.of(
          new QueueAttribute(QueueSettings.LAST_VALUE_KEY, Kind.NAME),
          new QueueAttribute(QueueSettings.NON_DESTRUCTIVE, Kind.FLAG),
          new QueueAttribute(QueueSettings.CONSUMERS_BEFORE_DISPATCH, Kind.INT),
          new QueueAttribute(QueueSettings.DELAY_BEFORE_DISPATCH, Kind.LONG),
          new QueueAttribute(QueueSettings.GROUP_REBALANCE, Kind.FLAG),
          new QueueAttribute(QueueSettings.GROUP_BUCKETS, Kind.INT),
          new QueueAttribute(QueueSettings.AUTO_DELETE, Kind.FLAG),
          new QueueAttribute(QueueSettings.AUTO_DELETE_DELAY, Kind.LONG),
          new QueueAttribute(QueueSettings.AUTO_DELETE_MESSAGE_COUNT, Kind.LONG),
          new QueueAttribute(QueueSettings.GROUP_FIRST_KEY, Kind.NAME),
          new QueueAttribute(QueueSettings.RING_SIZE, Kind.LONG),
          new QueueAttribute(QueueSettings.ENABLED, Kind.FLAG),
          new QueueAttribute(QueueSettings.GROUP_REBALANCE_PAUSE_DISPATCH, Kind.FLAG));

  /** Older clients stop early. */
  static void read(ByteBuf in, List<QueueAttribute> run, Map<Setting<?>, Object> values) {
    for (QueueAttribute attribute : run) {
      if (in.isReadable() && in.readBoolean())
        values.put(attribute.setting, attribute.readValue(in));
    }
  }

  public static void write(ByteBuf out, List<QueueAttribute> run, Settings settings) {
    for (QueueAttribute attribute : run) {
      Object value = settings.find(attribute.setting).orElse(null);
      boolean stated = value != null && !value.equals("");
      out.writeBoolean(stated);
      if (value != null && stated) attribute.writeValue(out, value);
    }
  }

  private Object readValue(ByteBuf in) {
    return switch (kind) {
      case FLAG -> in.readBoolean();
      case INT -> in.readInt();
      case LONG -> in.readLong();
      case NAME -> CoreTypes.readName(in);
    };
  }

  private void writeValue(ByteBuf out, Object value) {
    switch (kind) {
      case FLAG -> out.writeBoolean((Boolean) value);
      case INT -> out.writeInt(((Number) value).intValue());
      case LONG -> out.writeLong(((Number) value).longValue());
      case NAME -> CoreTypes.writeName(out, (String) value);
    }
  }
}
