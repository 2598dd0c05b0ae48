package io.letomq.migrations.copy;

import io.letomq.core.node.SwitchableStore;
import io.letomq.core.store.Change;
import io.letomq.core.store.RecordSpaces;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.Successor;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Passes service from a running broker's store to the verified copy that follows it. The marks are
 * those of a {@link Cutover}, which finishes the job after a crash. The target has every commit and
 * every application's record before the source is retired, and the source takes none after that.
 */
record LiveCutover(
    SwitchableStore.Move move,
    StorageManager source,
    StorageManager target,
    Mirror mirror,
    CommitBacklog backlog,
    MoveWatch watch,
    MoveLimits limits) {
  private static final Logger LOG = LoggerFactory.getLogger(LiveCutover.class);
  private static final int ATTEMPTS = 3;
  private static final long CLAIMS_LOOK_MS = 20;

  /**
   * Returns with the broker on the target, and the future of the mark that says so.
   *
   * @param lineage tells the target of the move
   * @param lastCheck runs when applications can write no more, and may refuse the switch
   * @throws CopyException with the source in service
   */
  CompletableFuture<Void> run(Successor successor, Change lineage, Runnable lastCheck) {
    target.commit(List.of(lineage, MigrationMarks.unfinished(Long.MAX_VALUE))).join();
    for (int attempt = 1; ; attempt++) {
      // Before the fence, so that a forgotten transaction costs the other applications nothing.
      mirror.follow();
      SqlSenders.requireEnded(openAfter(limits.patienceMs()));

      carryApplicationRecords();
      mirror.catchUp();
      boolean isDecided = false;
      try {
        watch.await(move.markSource(List.of(MigrationMarks.fenced())));
        String obstacle = retireSource(successor, lastCheck);
        if (obstacle.isEmpty()) {
          watch.decide();
          isDecided = true;
          return move.switchOver(MigrationMarks.inService());
        }
        if (attempt == ATTEMPTS) throw new CopyException(obstacle);
        LOG.info("The switch to the new store will be tried again. {}", obstacle);
      } finally {
        // It follows the retirement, if that is still under way, and precedes the held commits.
        if (!isDecided) move.markSource(MigrationMarks.inService());
        move.release();
      }
    }
  }

  /** Returns what stood in the way, or "" with the source retired and its commits held. */
  private String retireSource(Successor successor, Runnable lastCheck) {
    mirror.follow();
    Set<String> open = openAfter(2 * limits.holdMs());
    if (!open.isEmpty()) return SqlSenders.refusal(open);

    awaitClaims();
    // A pass that finds nothing missing proves those before it.
    for (int pass = 1; carryApplicationRecords() > 0; pass++) {
      if (pass == ATTEMPTS)
        return "The target does not keep what applications have written in SQL. Make sure that nothing else writes to it.";
    }
    lastCheck.run();
    mirror.catchUp();
    move.hold();
    long deadlineMs = watch.nowMs() + limits.holdMs();
    boolean isRetired =
        mirror.reach(backlog.added(), deadlineMs)
            && watch.awaitUntil(move.markSource(MigrationMarks.retired(successor)), deadlineMs);
    return isRetired
        ? ""
        : "The two stores need more than %d ms for their last commits, and clients are held no longer. Try again when there is less traffic."
            .formatted(limits.holdMs());
  }

  /**
   * Gives the engine a moment to carry the last claims out. A claim names the place of its entry,
   * and only a database that takes claims finds the entry again if that has moved.
   */
  private void awaitClaims() {
    long deadlineMs = watch.nowMs() + limits.holdMs();
    while (!source.readRecords(RecordSpaces.CLAIMS, "", 1).join().isEmpty()
        && watch.nowMs() < deadlineMs) watch.pause(CLAIMS_LOOK_MS);
  }

  private Set<String> openAfter(long patienceMs) {
    return SqlSenders.openAfter(source, patienceMs, watch);
  }

  /**
   * The mirror stands still from the read of a page to its commit. Otherwise the deletion of a
   * record might reach the target before the record does, which would bring it back.
   */
  private long carryApplicationRecords() {
    mirror.reach(backlog.added(), MoveWatch.FOREVER);
    return ApplicationRecords.findMissing(
        source,
        target,
        missing -> {
          if (!missing.isEmpty()) target.commit(missing).join();
          mirror.reach(backlog.added(), MoveWatch.FOREVER);
        });
  }
}
