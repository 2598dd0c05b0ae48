package io.letomq.transport;

import io.letomq.core.settings.Limit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** What the connections of one port that have not logged in take together. Thread-safe. */
final class PreLoginLimits {
  static final long CROWDED_BYTES = 64 << 20;

  /** Enough for a TLS handshake and a login, so that a crowded port still serves those. */
  static final long ORDINARY_BYTES = 16 << 10;

  private final AtomicInteger connections = new AtomicInteger();
  private final AtomicLong bytes = new AtomicLong();

  /** Returns false if the limit leaves no place. */
  boolean enter(Limit limit) {
    if (!limit.isPassedBy(connections.incrementAndGet())) return true;
    connections.decrementAndGet();
    return false;
  }

  /** Counts more bytes of a connection, and returns whether it may stay with that total. */
  boolean received(int more, long total) {
    return bytes.addAndGet(more) <= CROWDED_BYTES || total <= ORDINARY_BYTES;
  }

  void leave(long total) {
    connections.decrementAndGet();
    bytes.addAndGet(-total);
  }
}
