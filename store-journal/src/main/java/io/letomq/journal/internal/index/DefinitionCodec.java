package io.letomq.journal.internal.index;

import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import io.letomq.core.message.Message;
import io.letomq.core.message.MessageFormats;
import io.letomq.core.message.RoutingType;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.AddressDefinition;
import io.letomq.core.store.BranchId;
import io.letomq.core.store.Origin;
import io.letomq.core.store.PreparedBranch;
import io.letomq.core.store.QueueDefinition;
import io.letomq.core.store.Slot;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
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
    return new BinaryWriter(128)
        .number(queue.id())
        .text(queue.name())
        .text(queue.address())
        .text(queue.routingType().name())
        .value(queue.filter())
        .text(queue.origin().name())
        .value(queue.user())
        .map(queue.settings().texts())
        .toByteArray();
  }

  public static QueueDefinition readQueue(BinaryReader in) {
    return new QueueDefinition(
        in.number(),
        in.text(),
        in.text(),
        RoutingType.valueOf(in.text()),
        in.optionalText(),
        Origin.valueOf(in.text()),
        in.optionalText(),
        readSettings(in));
  }

  private static Settings readSettings(BinaryReader in) {
    Map<String, String> texts = new HashMap<>();
    in.properties().forEach((name, text) -> texts.put(name, text.toString()));
    return Settings.of(texts);
  }

  public static byte[] encode(PreparedBranch branch) {
    var out =
        new BinaryWriter(256)
            .text(branch.id().toString())
            .number(branch.preparedAtMs())
            .number(branch.sends().size());
    branch.sends().forEach(out::message);
    out.number(branch.acks().size());
    branch.acks().forEach(slot -> IndexUpdate.writeSlot(out, slot));
    return out.toByteArray();
  }

  public static PreparedBranch readBranch(BinaryReader in, MessageFormats formats) {
    BranchId id = BranchId.parse(in.text());
    long preparedAtMs = in.number();
    List<Message> sends = new ArrayList<>();
    for (int left = in.length(); left > 0; left--) sends.add(in.message(formats));
    List<Slot> acks = new ArrayList<>();
    for (int left = in.length(); left > 0; left--) acks.add(IndexUpdate.readSlot(in));
    return new PreparedBranch(id, preparedAtMs, sends, acks);
  }
}
