package io.letomq.jdbc.internal.write;

import io.letomq.core.store.StoreException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The commits that wait to be sent. Adding one only notes it; the committer's threads encode them,
 * in order, into groups of a bounded size.
 */
final class GroupQueue {
  private static final long GROUP_BYTES = 4 * 1024 * 1024;

  private record Submitted(Consumer<CommitGroup> changes, CompletableFuture<Void> durable) {}

  private final Supplier<CommitGroup> newGroup;
  private final Queue<Submitted> submitted = new ConcurrentLinkedQueue<>();

  /** Guards itself, and is never locked by those who add. The last group is open to more. */
  private final Deque<CommitGroup> encoded = new ArrayDeque<>();

  private volatile boolean closed;

  GroupQueue(Supplier<CommitGroup> newGroup) {
    this.newGroup = newGroup;
  }

  /** False once it is closed. */
  synchronized boolean add(Consumer<CommitGroup> changes, CompletableFuture<Void> durable) {
    return !closed && submitted.add(new Submitted(changes, durable));
  }

  synchronized void close() {
    closed = true;
  }

  boolean isClosed() {
    return closed;
  }

  boolean isEmpty() {
    synchronized (encoded) {
      return encoded.isEmpty() && submitted.isEmpty();
    }
  }

  void encodeAll() {
    while (encodeNext()) {}
  }

  /** The next group, which takes no more changes, or null. */
  @Nullable CommitGroup take() {
    synchronized (encoded) {
      fillFirstGroup();
      return encoded.poll();
    }
  }

  /** How many bytes the next group holds, or 0 if it should not wait for more. */
  long gathered() {
    synchronized (encoded) {
      fillFirstGroup();
      return closed || encoded.size() != 1 ? 0 : encoded.getFirst().bytes();
    }
  }

  void fail(StoreException cause) {
    close();
    List<CommitGroup> groups;
    List<Submitted> rest;
    synchronized (encoded) {
      groups = List.copyOf(encoded);
      rest = List.copyOf(submitted);
      encoded.clear();
      submitted.clear();
    }
    groups.forEach(group -> group.fail(cause));
    rest.forEach(commit -> commit.durable().completeExceptionally(cause));
  }

  private void fillFirstGroup() {
    while (encoded.size() < 2 && encodeNext()) {}
  }

  private boolean encodeNext() {
    synchronized (encoded) {
      Submitted commit = submitted.poll();
      if (commit == null) return false;
      if (encoded.isEmpty() || encoded.getLast().bytes() >= GROUP_BYTES)
        encoded.add(newGroup.get());
      encoded.getLast().add(commit.changes(), commit.durable());
      return true;
    }
  }
}
