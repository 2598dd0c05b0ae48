package io.letomq.core.store;

import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import io.letomq.core.message.MessageFormats;
import io.letomq.core.message.RoutingType;
import io.letomq.core.settings.Settings;
import java.util.HashMap;
import java.util.Map;

/** The bytes that the stores and archives share. Stored data depends on every one. */
public final class StoredForms {
  private StoredForms() {}

  public static BinaryWriter write(BinaryWriter out, Slot slot) {
    return out.number(slot.queueId())
        .number(slot.lane())
        .number(slot.dueMs())
        .number(slot.position());
  }

  public static Slot readSlot(BinaryReader in) {
    return new Slot(in.number(), Slot.lane(in.number()), in.number(), in.number());
  }

  public static BinaryWriter write(BinaryWriter out, QueueDefinition queue) {
    return out.number(queue.id())
        .text(queue.name())
        .text(queue.address())
        .text(queue.routingType().name())
        .value(queue.filter())
        .text(queue.origin().name())
        .value(queue.user())
        .map(queue.settings().texts());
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

  public static BinaryWriter write(BinaryWriter out, PreparedBranch branch) {
    return writeContent(out.text(branch.id().toString()).number(branch.preparedAtMs()), branch);
  }

  /** All but its id and its time. */
  public static BinaryWriter writeContent(BinaryWriter out, PreparedBranch branch) {
    return out.listOf(branch.sends(), out::message)
        .listOf(branch.acks(), slot -> write(out, slot))
        .value(branch.owner());
  }

  public static PreparedBranch readBranch(BinaryReader in, MessageFormats formats) {
    return readContent(BranchId.parse(in.text()), in.number(), in, formats);
  }

  /** What release 0.1 wrote ends before the owner. */
  public static PreparedBranch readContent(
      BranchId id, long preparedAtMs, BinaryReader in, MessageFormats formats) {
    return new PreparedBranch(
        id,
        preparedAtMs,
        in.listOf(() -> in.message(formats)),
        in.listOf(() -> readSlot(in)),
        in.hasRemaining() ? in.optionalText() : null);
  }

  public static Settings readSettings(BinaryReader in) {
    Map<String, String> texts = new HashMap<>();
    in.properties().forEach((name, text) -> texts.put(name, text.toString()));
    return Settings.of(texts);
  }
}
