package io.letomq.jdbc.internal.write;

import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import io.letomq.core.message.MessageFormats;
import io.letomq.core.message.RoutingType;
import io.letomq.core.store.BranchId;
import io.letomq.core.store.Origin;
import io.letomq.core.store.PreparedBranch;
import io.letomq.core.store.QueueDefinition;
import io.letomq.core.store.StoredForms;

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

    return new QueueDefinition(
        id,
        name,
        address,
        RoutingType.valueOf(routingType),
        filter,
        Origin.valueOf(origin),
        user,
        StoredForms.readSettings(in));
  }

  static byte[] content(PreparedBranch branch) {
    return StoredForms.writeContent(new BinaryWriter(256), branch).toByteArray();
  }

  public static PreparedBranch branch(
      String xid, long preparedAtMs, byte[] content, MessageFormats formats) {
    return StoredForms.readContent(
        BranchId.parse(xid), preparedAtMs, new BinaryReader(content), formats);
  }
}
