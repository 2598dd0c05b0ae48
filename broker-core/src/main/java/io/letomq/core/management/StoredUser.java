package io.letomq.core.management;

import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import io.letomq.core.store.RecordSpaces;
import io.letomq.core.store.StoredRecord;
import java.util.List;

/** A login that is kept in the store, so that every node which serves from it knows it. */
public record StoredUser(String name, String passwordHash, List<String> roles) {
  public StoredUser {
    roles = List.copyOf(roles);
  }

  public static StoredUser of(StoredRecord record) {
    BinaryReader in = new BinaryReader(record.value());
    return new StoredUser(
        record.key(), in.text(), in.list().stream().map(String::valueOf).toList());
  }

  public StoredRecord toRecord() {
    return new StoredRecord(
        RecordSpaces.USERS,
        name,
        new BinaryWriter(128).text(passwordHash).list(roles).toByteArray());
  }

  @Override
  public String toString() {
    return name + " " + roles;
  }
}
