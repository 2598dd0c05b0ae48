package io.letomq.core.store;

import io.letomq.core.message.BinaryWriter;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A value under a key, for state that is not a queue: duplicate ids, sessions, retained messages. A
 * space and a key are each at most {@link #MAX_KEY_BYTES} of UTF-8, not empty, and without NUL.
 */
@SuppressWarnings("ArrayRecordComponent") // Compared by content below.
public record StoredRecord(String space, String key, byte[] value) {
  public static final int MAX_KEY_BYTES = 1200;
  public static final int MAX_VALUE_BYTES = 16 * 1024 * 1024;

  /**
   * Messages that wait to be routed, each as {@link BinaryWriter#message}, under a key of 19
   * digits. The engine deletes a record in the commit that enqueues it. Others may add records at
   * any time, in any order of keys, and the listener then hears {@link
   * StoreListener#outboxChanged}.
   */
  public static final String OUTBOX_SPACE = "outbox";

  /** Facts about the store itself. */
  public static final String STORE_SPACE = "store";

  /** In {@link #STORE_SPACE}: the node id, as text. */
  public static final String NODE_ID_KEY = "node-id";

  /** In {@link #STORE_SPACE}: the signs of the wildcards in use, if they ever were unusual. */
  public static final String WILDCARDS_KEY = "wildcards";

  /**
   * In {@link #STORE_SPACE}: present while the store is out of service, as an unfinished copy or
   * retired. No broker of any release serves it, and applications cannot add to its outbox.
   */
  public static final String INCOMPLETE_KEY = "incomplete";

  /**
   * In {@link #STORE_SPACE}, beside {@link #INCOMPLETE_KEY}: a retired store's {@link Successor}.
   */
  public static final String SUCCESSOR_KEY = "successor";

  /**
   * In {@link #STORE_SPACE}: a migration is passing service on from this store, and applications
   * cannot write to it. Deleting {@link #INCOMPLETE_KEY}, present or not, lets them in again.
   */
  public static final String FENCED_KEY = "fenced";

  /** In {@link #STORE_SPACE}: the migrations that brought the contents here, an id on each line. */
  public static final String MOVES_KEY = "moves";

  /** Whether this tells of copies into or out of its store, and so is not itself copied. */
  public boolean isMoveMark() {
    return space.equals(STORE_SPACE)
        && List.of(INCOMPLETE_KEY, SUCCESSOR_KEY, FENCED_KEY, MOVES_KEY).contains(key);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof StoredRecord that
        && space.equals(that.space)
        && key.equals(that.key)
        && Arrays.equals(value, that.value);
  }

  @Override
  public int hashCode() {
    return Objects.hash(space, key);
  }
}
