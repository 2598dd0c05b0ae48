package io.letomq.core.store;

import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;

/**
 * An application's committed order to remove a message that it has consumed in SQL. It is a record
 * in {@link RecordSpaces#CLAIMS} until the engine has carried it out.
 *
 * @param lane with the next two, where the entry stood when the claim was read, if it was there
 * @param user the database role that made it
 */
public record Claim(Receipt receipt, int lane, long dueMs, long movedBy, String user) {
  public static Claim of(StoredRecord record) {
    BinaryReader in = new BinaryReader(record.value());
    return new Claim(
        Receipt.ofKey(record.key()), Slot.lane(in.number()), in.number(), in.number(), in.text());
  }

  public StoredRecord toRecord() {
    return new StoredRecord(
        RecordSpaces.CLAIMS,
        receipt.key(),
        new BinaryWriter(32).number(lane).number(dueMs).number(movedBy).text(user).toByteArray());
  }

  /** Given the whole id of its queue. */
  public Slot slot(long queueId) {
    return new Slot(queueId, lane, dueMs, queueId + receipt.serial() + movedBy);
  }
}
