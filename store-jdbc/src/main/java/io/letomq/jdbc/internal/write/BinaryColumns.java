package io.letomq.jdbc.internal.write;

import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import io.letomq.core.message.Message;
import io.letomq.core.message.MessageFormats;
import io.letomq.core.message.RoutingType;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.BranchId;
import io.letomq.core.store.Origin;
import io.letomq.core.store.PreparedBranch;
import io.letomq.core.store.QueueDefinition;
import io.letomq.core.store.Slot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The binary columns that keep what the readable ones cannot keep exactly. */
public final class BinaryColumns {
  private BinaryColumns() {}

  static byte[] details(QueueDefinition queue) {
    return new BinaryWriter(64)
        .value(queue.filter())
        .value(queue.user())
        .map(queue.settings().texts())
        .toByteArray();
  }

  public static QueueDefinition queue(
      long id, String name, String address, String routingType, String origin, byte[] details) {
    BinaryReader in = new BinaryReader(details);
    String filter = in.optionalText();
    String user = in.optionalText();
    Map<String, String> settings = new HashMap<>();
    in.properties().forEach((key, value) -> settings.put(key, value.toString()));
    return new QueueDefinition(
        id,
        name,
        address,
        RoutingType.valueOf(routingType),
        filter,
        Origin.valueOf(origin),
        user,
        Settings.of(settings));
  }

  static byte[] content(PreparedBranch branch) {
    BinaryWriter out = new BinaryWriter(256).number(branch.sends().size());
    branch.sends().forEach(out::message);
    out.number(branch.acks().size());
    for (Slot slot : branch.acks())
      out.number(slot.queueId()).number(slot.lane()).number(slot.dueMs()).number(slot.position());
    return out.toByteArray();
  }

  public static PreparedBranch branch(
      String xid, long preparedAtMs, byte[] content, MessageFormats formats) {
    BinaryReader in = new BinaryReader(content);
    List<Message> sends = new ArrayList<>();
    for (int left = in.length(); left > 0; left--) sends.add(in.message(formats));
    List<Slot> acks = new ArrayList<>();
    for (int left = in.length(); left > 0; left--)
      acks.add(new Slot(in.number(), (int) in.number(), in.number(), in.number()));
    return new PreparedBranch(BranchId.parse(xid), preparedAtMs, sends, acks);
  }
}
