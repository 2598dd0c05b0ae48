package io.letomq.journal.internal.index;

import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import io.letomq.core.message.RoutingType;
import io.letomq.core.store.AddressDefinition;
import io.letomq.core.store.Origin;
import io.letomq.core.store.PreparedBranch;
import io.letomq.core.store.QueueDefinition;
import io.letomq.core.store.StoredForms;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.Set;

/**
 * Marks, addresses, queues and prepared branches as values. Their spaces start with NUL, which no
 * record's space can.
 */
public final class DefinitionCodec {
  public static final String MARK = "\0mark";
  public static final String ADDRESSES = "\0addresses";
  public static final String QUEUES = "\0queues";
  public static final String BRANCHES = "\0branches";

  private DefinitionCodec() {}

  static boolean isOwnSpace(String space) {
    return space.startsWith("\0");
  }

  /** Sorts as the ids do. */
  public static String queueKey(long queueId) {
    return HexFormat.of().toHexDigits(queueId);
  }

  public static byte[] encodeMark(long mark) {
    return new BinaryWriter(10).number(mark).toByteArray();
  }

  public static byte[] encode(AddressDefinition address) {
    var out =
        new BinaryWriter(64)
            .text(address.name())
            .text(address.origin().name())
            .number(address.routingTypes().size());
    address.routingTypes().stream().sorted().forEach(type -> out.text(type.name()));
    return out.toByteArray();
  }

  public static AddressDefinition readAddress(BinaryReader in) {
    String name = in.text();
    Origin origin = Origin.valueOf(in.text());
    Set<RoutingType> types = EnumSet.noneOf(RoutingType.class);
    for (int left = in.length(); left > 0; left--) types.add(RoutingType.valueOf(in.text()));
    return new AddressDefinition(name, types, origin);
  }

  public static byte[] encode(QueueDefinition queue) {
    return StoredForms.write(new BinaryWriter(128), queue).toByteArray();
  }

  public static byte[] encode(PreparedBranch branch) {
    return StoredForms.write(new BinaryWriter(256), branch).toByteArray();
  }
}
