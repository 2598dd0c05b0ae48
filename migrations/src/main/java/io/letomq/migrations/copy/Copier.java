package io.letomq.migrations.copy;

import io.letomq.core.store.Change;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreException;
import io.letomq.core.store.Successor;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Copies contents into a store or an archive, and proves each copy by reading it back. */
public record Copier(Progress progress) {
  /** Opens the same store each time, for writing. */
  public interface TargetOpener {
    StorageManager open();
  }

  private static final int REOPEN_ATTEMPTS = 60;
  private static final Duration REOPEN_PAUSE = Duration.ofMillis(500);

  /**
   * Moves the contents of a store that has just been opened, and retires it. After a crash at any
   * step, the same call finishes the move.
   *
   * @param targetName what the retired store names as its successor, so without any secret
   */
  public ContentsDigest migrate(StorageManager source, TargetOpener target, String targetName) {
    StoreScan contents = StoreScan.ofWhole(source);
    Optional<Successor> successor = contents.marks().successor();
    if (successor.isPresent()) return resume(source, successor.get(), target);
    ContentsDigest written =
        fill(contents, contents.entryCount(), target, contents.marks()::descendsFrom);
    try (StorageManager copy = reopen(target)) {
      verify(written, new StoreScan(copy));
      Cutover cutover = new Cutover(source, copy);
      cutover.retireSource(targetName);
      cutover.finish(written);
    }
    return written;
  }

  /** Reads the contents through once before it opens the target, so a bad file changes nothing. */
  public ContentsDigest load(Contents contents, TargetOpener target) {
    long entryCount = progress.digest("Checking", -1, contents).entryCount();
    ContentsDigest written = fill(contents, entryCount, target, retirement -> false);
    try (StorageManager copy = reopen(target)) {
      verify(written, new StoreScan(copy));
      copy.commit(MigrationMarks.inService()).join();
    }
    return written;
  }

  private ContentsDigest resume(StorageManager source, Successor successor, TargetOpener target) {
    try (StorageManager copy = target.open()) {
      StoreScan found = new StoreScan(copy);
      if (!found.marks().descendsFrom(successor) || found.marks().successor().isPresent()) {
        throw new CopyException(
            successor.notice()
                + " Nothing was changed. Migrate from the store that has them now, or first take this one back into use with 'leto data reinstate'.");
      }
      if (found.marks().isUnfinished()) new Cutover(source, copy).finish(row -> {});
      else source.commit(List.of(MigrationMarks.unfenced())).join();

      return progress.digest("Checking", found.entryCount(), found);
    }
  }

  private ContentsDigest fill(
      Contents contents, long entryCount, TargetOpener target, Predicate<Successor> isSuperseded) {
    ContentsDigest written = new ContentsDigest();
    try (StorageManager store = target.open()) {
      StoreLoader loader = StoreLoader.of(store, isSuperseded);
      Consumer<Change> sink = new Renumbering(loader.offset(), written.andThen(loader));
      progress.pass("Copying", entryCount, contents, sink);
      loader.flush();
    }
    return written;
  }

  /**
   * Opened anew, the store can answer only from what it made durable. A broker that is being
   * restarted may take the store in the moment that it is free. It finds the store marked as
   * incomplete, changes nothing and leaves, so it is waited out.
   */
  private static StorageManager reopen(TargetOpener target) {
    for (int attempt = 1; ; attempt++) {
      try {
        return target.open();
      } catch (StoreException refusal) {
        if (refusal.problem() != StoreException.Problem.IN_USE || attempt == REOPEN_ATTEMPTS)
          throw refusal;
        LockSupport.parkNanos(REOPEN_PAUSE.toNanos());
      }
    }
  }

  private void verify(ContentsDigest written, Contents copy) {
    written.requireEqual(progress.digest("Verifying", written.entryCount(), copy));
  }
}
