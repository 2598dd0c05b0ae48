package io.letomq.core.store;

import io.letomq.core.message.Message;
import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * The messages of several queues that a store has read lately, so that the other queues need not
 * read them again. It keeps none alive, and so costs the same whatever their size. Any thread may
 * use it.
 */
public final class SharedMessages {
  private static final int SLOT_BITS = 14;

  private static final class Read extends WeakReference<Message> {
    final long key;

    Read(long key, Message message) {
      super(message);
      this.key = key;
    }
  }

  private final AtomicReferenceArray<@Nullable Read> slots =
      new AtomicReferenceArray<>(1 << SLOT_BITS);

  public @Nullable Message get(long key) {
    Read read = slots.get(slot(key));
    return read != null && read.key == key ? read.get() : null;
  }

  /** The key must never stand for another message. */
  public void put(long key, Message message) {
    slots.set(slot(key), new Read(key, message));
  }

  /** Fibonacci hashing keeps evenly spaced keys apart. */
  private static int slot(long key) {
    return (int) ((key * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - SLOT_BITS));
  }
}
