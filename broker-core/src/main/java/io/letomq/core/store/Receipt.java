package io.letomq.core.store;

import io.letomq.core.message.Message;
import io.letomq.core.message.Notes;
import java.util.HexFormat;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Names one message in one queue. It stays the same when a delay gives the entry a new position,
 * and when a migration adds a multiple of {@link #QUEUE_KEYS} to every id and position.
 * PostgreSQL's script V8 computes the same.
 *
 * @param queueKey the low 32 bits of the queue's id
 * @param serial the entry's first position, less the queue's id
 */
public record Receipt(long queueKey, long serial) {
  public static final long QUEUE_KEYS = 1L << Integer.SIZE;

  /** Makes negative serials sort first as text. */
  private static final long BIAS = 1L << 62;

  private static final HexFormat HEX = HexFormat.of();

  public static Receipt of(long queueId, long firstPosition) {
    return new Receipt(queueId % QUEUE_KEYS, firstPosition - queueId);
  }

  /**
   * How far delays have moved a message from its first position. It is null if they have not,
   * unless the message is likely to be looked up by its receipt.
   */
  public static @Nullable Long movedBy(Message message) {
    return message.header().notes().get(Notes.MOVED_BY) instanceof Long positions
        ? positions
        : null;
  }

  public static Receipt ofKey(String key) {
    return new Receipt(
        HexFormat.fromHexDigitsToLong(key, 0, 8),
        HexFormat.fromHexDigitsToLong(key, 9, key.length()) - BIAS);
  }

  /** As the key of a record. Keys sort by queue, then by serial. */
  public String key() {
    return HEX.toHexDigits((int) queueKey) + "-" + HEX.toHexDigits(serial + BIAS);
  }

  /** As applications see it. The node's id tells it from the receipts of other stores. */
  public String text(UUID nodeId) {
    return HEX.toHexDigits((int) (nodeId.getMostSignificantBits() >>> Integer.SIZE)) + "-" + key();
  }
}
