package io.letomq.migrations.copy;

import io.letomq.core.store.StorageManager;
import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;

/** Repeats the source's commits in the target, as far as it is told to. Commits count from 1. */
final class Mirror {
  private static final int COMMITS_UNDER_WAY = 2;

  private record Sent(CompletableFuture<Void> durable, long last, long atMs) {}

  private final CommitBacklog backlog;
  private final StorageManager target;
  private final MoveWatch watch;
  private final MoveLimits limits;
  private final ArrayDeque<Sent> underWay = new ArrayDeque<>();
  private long limit;
  private long lastSent;
  private long lastDurable;

  Mirror(CommitBacklog backlog, StorageManager target, MoveWatch watch, MoveLimits limits) {
    this.backlog = backlog;
    this.target = target;
    this.watch = watch;
    this.limits = limits;
  }

  /** Does what can be done without waiting. */
  void advance() {
    while (!underWay.isEmpty() && underWay.element().durable().isDone()) {
      Sent sent = underWay.remove();
      sent.durable().join();
      lastDurable = sent.last();
    }
    if (!underWay.isEmpty() && watch.nowMs() - underWay.element().atMs() > limits.patienceMs())
      throw tooSlow();
    while (underWay.size() < COMMITS_UNDER_WAY && lastSent < limit) {
      CommitBacklog.Batch batch = backlog.take(limit);
      if (batch == null) break;
      lastSent = batch.last();
      underWay.add(new Sent(target.commit(batch.changes()), lastSent, watch.nowMs()));
    }
    backlog.spill(limit);
  }

  /** From now on every commit goes to the target, during whatever the move waits for. */
  void follow() {
    limit = Long.MAX_VALUE;
  }

  /**
   * Brings the target to exactly that commit, which must be the latest or have been so since the
   * last wait, and stops there.
   *
   * @return false if the deadline came first
   */
  boolean reach(long commit, long deadlineMs) {
    limit = commit;
    long leastBytes = Long.MAX_VALUE;
    long gainedAtMs = watch.nowMs();
    for (advance(); lastDurable < commit; advance()) {
      if (!watch.awaitUntil(
          underWay.isEmpty() ? backlog.next() : underWay.element().durable(), deadlineMs))
        return false;
      if (backlog.bytes() < leastBytes) gainedAtMs = watch.nowMs();
      leastBytes = Math.min(leastBytes, backlog.bytes());
      if (watch.nowMs() - gainedAtMs > limits.patienceMs()) throw tooSlow();
    }
    return true;
  }

  /** Returns when the target is so close behind that a hold would be short, and stops there. */
  void catchUp() {
    long shortestMs = Long.MAX_VALUE;
    long gainedAtMs = watch.nowMs();
    while (shortestMs > limits.holdMs() / 4) {
      if (watch.nowMs() - gainedAtMs > limits.patienceMs()) throw tooSlow();
      long beganMs = watch.nowMs();
      reach(backlog.added(), MoveWatch.FOREVER);
      long tookMs = watch.nowMs() - beganMs;
      if (tookMs < shortestMs - shortestMs / 10) gainedAtMs = watch.nowMs();
      shortestMs = Math.min(shortestMs, tookMs);
    }
  }

  private static CopyException tooSlow() {
    return new CopyException(
        "The target cannot keep up with the broker's commits. Try again when there is less traffic, or with a faster target.");
  }
}
