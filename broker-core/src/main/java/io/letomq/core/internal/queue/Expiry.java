package io.letomq.core.internal.queue;

/**
 * Finds a queue's expired messages when no consumer comes across them. A queue with none to expire
 * costs nothing.
 */
final class Expiry {
  private final Queue queue;
  private long lastExpiryMs;
  private boolean scanning;

  Expiry(Queue queue) {
    this.queue = queue;
  }

  /** A waiting message expires at this time, or never if it is 0. */
  void note(long expiresAtMs) {
    lastExpiryMs = Math.max(lastExpiryMs, expiresAtMs);
  }

  void scan() {
    if (scanning || lastExpiryMs == 0) return;
    long nowMs = queue.context.loop().nowMs();
    if (nowMs >= lastExpiryMs || queue.counters().isSurelyEmpty()) lastExpiryMs = 0;
    scanning = true;
    QueueScan.overExpired(
        queue,
        nowMs,
        entry -> {
          queue.expire(entry);
          return true;
        },
        () -> scanning = false);
  }
}
