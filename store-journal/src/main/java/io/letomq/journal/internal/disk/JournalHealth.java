package io.letomq.journal.internal.disk;

import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoreListener;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Whether the journal still serves. Any failure stops it for good: a sync that is retried can
 * report success for lost data.
 */
public final class JournalHealth {
  /** Work on the disk. */
  public interface Task {
    void run() throws IOException;
  }

  private final Disk disk;
  private final StoreListener listener;
  private final CompletableFuture<StoreException> stopped = new CompletableFuture<>();

  public JournalHealth(Disk disk, StoreListener listener) {
    this.disk = disk;
    this.listener = listener;
  }

  public static StoreException explain(Disk disk, Throwable cause) {
    if (cause instanceof StoreException explained) return explained;
    String text =
        cause instanceof DamagedFileException
            ? "The journal is damaged in %s. Nothing was deleted. Restore the folder from a backup, or see the extent with 'leto data check' and keep what is readable with 'leto data salvage'."
                .formatted(cause.getMessage())
            : "The journal in %s has stopped (%s). Check the disk, then start the broker again."
                .formatted(disk.folder(), cause);
    return new StoreException(StoreException.Problem.FAILED, text, cause);
  }

  /** Why it has stopped, or null while it serves. */
  public @Nullable StoreException failure() {
    return stopped.getNow(null);
  }

  public void whenStopped(Consumer<StoreException> action) {
    stopped.thenAccept(action);
  }

  /** The task, skipped once the journal has stopped, and stopping it if it fails. */
  public Runnable guarded(Task task) {
    return () -> {
      try {
        if (!stopped.isDone()) task.run();
      } catch (IOException | RuntimeException | Error cause) {
        fail(cause);
      }
    };
  }

  public void fail(Throwable cause) {
    StoreException failure = explain(disk, cause);
    if (stopped.complete(failure)) listener.lost(failure);
  }

  public StoreException closed() {
    return new StoreException(
        StoreException.Problem.FAILED, "The journal in %s is closed.".formatted(disk.folder()));
  }

  public void close() {
    stopped.complete(closed());
  }
}
