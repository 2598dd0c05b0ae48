package io.letomq.core.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.UUID;

/**
 * The store that took a retired one's contents.
 *
 * @param moveId names the migration. The successor keeps it, and so can prove that it is the one.
 * @param name for people, without any secret
 */
public record Successor(UUID moveId, String name) {
  /** Reads the value of {@link StoredRecord#SUCCESSOR_KEY}. */
  public static Successor decode(byte[] value) {
    String[] parts = new String(value, UTF_8).split(" ", 2);
    return new Successor(UUID.fromString(parts[0]), parts[1]);
  }

  /** Text, since the SQL function send() quotes the name too. */
  public StoredRecord toRecord() {
    return new StoredRecord(
        StoredRecord.STORE_SPACE,
        StoredRecord.SUCCESSOR_KEY,
        (moveId + " " + name).getBytes(UTF_8));
  }

  /** The sentence with which each refusal and notice begins. */
  public String notice() {
    return "This store is retired: 'leto data migrate' moved its contents to " + name + ".";
  }
}
