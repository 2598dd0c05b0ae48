package io.letomq.core.internal.queue;

/**
 * Finds a queue's expired messages when no consumer comes across them. A queue with none to expire
 * costs nothing.
 */
final class Expiry {
  private final Queue queue;
  private long firstExpiryMs = Long.MAX_VALUE;
  private long lastExpiryMs;
  private boolean scanning;

  Expiry(Queue queue) {
    this.queue = queue;
  }

  /** A waiting message expires at this time, or never if it is 0. */
  void note(long expiresAtMs) {
    if (expiresAtMs == 0) return;
    firstExpiryMs = Math.min(firstExpiryMs, expiresAtMs);
    lastExpiryMs = Math.max(lastExpiryMs, expiresAtMs);
  }

  /** Of what the store held at the start, only the last time is known. */
  void noteRecovered(long lastMs) {
    note(lastMs);
    if (lastMs != 0) firstExpiryMs = 0;
  }

  void scan() {
    if (scanning || lastExpiryMs == 0) return;
    long nowMs = queue.context.loop().nowMs();
    if (nowMs < firstExpiryMs) return;
    if (nowMs >= lastExpiryMs || queue.counters().isSurelyEmpty()) {
      firstExpiryMs = Long.MAX_VALUE;
      lastExpiryMs = 0;
    }
    scanning = true;
    QueueScan.overExpired(
        queue,
        nowMs,
        entry -> {
          if (entry.isExpiredAt(nowMs)) queue.expire(entry, null);
          return true;
        },
        () -> scanning = false);
  }
}
