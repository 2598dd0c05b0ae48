package io.letomq.migrations.copy;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.letomq.core.message.MessageFormats;
import io.letomq.core.node.SwitchableStore;
import io.letomq.core.store.Change;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The source's commits that the target has yet to get: the latest in memory, and the others in a
 * file that goes with the process. The engine adds them, and the move's thread does the rest.
 */
final class CommitBacklog implements SwitchableStore.Follower, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(CommitBacklog.class);

  /** A channel copies what it is given into a direct buffer of that size, and keeps the buffer. */
  private static final int IO_BYTES = 256 * 1024;

  /**
   * Commits that follow each other, as one.
   *
   * @param last the number of the last of them, counting from 1
   */
  record Batch(List<Change> changes, long last, long bytes) {}

  private record Commit(List<Change> changes, CompletableFuture<Void> durable, long bytes) {}

  private final MoveLimits limits;
  private final Consumer<String> giveUp;
  private final MessageFormats formats = MessageFormats.installed();
  private final Path folder;
  private final FileChannel file;
  private final long mostFileBytes;
  private long readAt;
  private long writeAt;
  private long lastTaken;

  // Guarded by this.
  private final ArrayDeque<Commit> memory = new ArrayDeque<>();
  private long memoryBytes;
  private long largestBytes;
  private long added;
  private long addedWhenAsked;

  private boolean overflowed;

  CommitBacklog(Path folder, MoveLimits limits, Consumer<String> giveUp) {
    this.folder = folder;
    this.limits = limits;
    this.giveUp = giveUp;
    try {
      Files.createDirectories(folder);
      mostFileBytes =
          Math.min(limits.backlogFileBytes(), Files.getFileStore(folder).getUsableSpace() / 2);
      file =
          FileChannel.open(
              Files.createTempFile(folder, "move", ".tmp"), READ, WRITE, DELETE_ON_CLOSE);
    } catch (IOException failure) {
      throw unusable(failure);
    }
  }

  @Override
  public synchronized void add(List<Change> changes, CompletableFuture<Void> durable) {
    added++;
    if (overflowed) return;
    long bytes = 0;
    for (Change change : changes) bytes += ChangeCodec.weight(change);
    memory.add(new Commit(changes, durable, bytes));
    memoryBytes += bytes;
    // One large transaction is in the broker's memory anyway.
    largestBytes = Math.max(largestBytes, bytes);
    overflowed = memoryBytes - largestBytes > limits.backlogMemoryBytes();
    if (!overflowed) return;
    memory.clear();
    giveUp.accept(
        "The move cannot keep up with the broker's commits. Try again when there is less traffic.");
  }

  /** How many commits there have been. */
  synchronized long added() {
    return added;
  }

  /** Whether there has been a commit since this was last asked. */
  synchronized boolean hasGrown() {
    boolean grown = added > addedWhenAsked;
    addedWhenAsked = added;
    return grown;
  }

  synchronized long bytes() {
    return memoryBytes + writeAt - readAt;
  }

  /** Completes when {@link #take} may have something. */
  synchronized CompletableFuture<?> next() {
    Commit oldest = memory.peek();
    return readAt < writeAt || oldest == null ? CompletableFuture.allOf() : oldest.durable();
  }

  /**
   * The oldest commits that are durable in the source, or null.
   *
   * @param last no commit after this one is taken. It must have been the boundary of each spill
   *     since it was added
   */
  @Nullable Batch take(long last) {
    try {
      return readAt < writeAt ? takeFromFile() : takeFromMemory(last);
    } catch (IOException failure) {
      throw unusable(failure);
    }
  }

  /** Makes room in memory. No batch in the file reaches across the commit that is named. */
  void spill(long boundary) {
    while (isWorthSpilling()) {
      Batch batch = takeFromMemory(lastTaken < boundary ? boundary : Long.MAX_VALUE);
      if (batch == null) return;
      byte[] encoded = ChangeCodec.encodeCommit(batch.changes(), (int) batch.bytes());
      if (writeAt + encoded.length > mostFileBytes) {
        throw new CopyException(
            "The target cannot keep up: the commits that it has yet to get fill %d MiB in %s, which is all that they may have. Try again when there is less traffic, or with a faster target."
                .formatted(writeAt >> 20, folder));
      }
      try {
        write(
            ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(batch.last())
                .putLong(encoded.length)
                .array());
        write(encoded);
      } catch (IOException failure) {
        throw unusable(failure);
      }
    }
  }

  @Override
  public void close() {
    try {
      file.close();
    } catch (IOException failure) {
      LOG.warn("The backlog's file in {} did not close cleanly: {}", folder, failure.toString());
    }
  }

  private synchronized boolean isWorthSpilling() {
    return memoryBytes > 2 * limits.batchBytes();
  }

  private synchronized @Nullable Batch takeFromMemory(long last) {
    List<Change> changes = new ArrayList<>();
    long before = lastTaken;
    long bytes = 0;
    while (lastTaken < last
        && bytes < limits.batchBytes()
        && !memory.isEmpty()
        && memory.element().durable().isDone()) {
      Commit commit = memory.remove();
      commit.durable().join();
      changes.addAll(commit.changes());
      bytes += commit.bytes();
      lastTaken++;
    }
    memoryBytes -= bytes;
    return lastTaken == before ? null : new Batch(changes, lastTaken, bytes);
  }

  private Batch takeFromFile() throws IOException {
    ByteBuffer head = ByteBuffer.wrap(read(2 * Long.BYTES));
    long last = head.getLong();
    byte[] encoded = read((int) head.getLong());
    if (readAt == writeAt) {
      file.truncate(0);
      readAt = 0;
      writeAt = 0;
    }
    return new Batch(ChangeCodec.decodeCommit(encoded, formats), last, encoded.length);
  }

  private void write(byte[] bytes) throws IOException {
    for (int done = 0; done < bytes.length; )
      done +=
          file.write(
              ByteBuffer.wrap(bytes, done, Math.min(IO_BYTES, bytes.length - done)),
              writeAt + done);
    writeAt += bytes.length;
  }

  private byte[] read(int length) throws IOException {
    byte[] bytes = new byte[length];
    for (int done = 0; done < length; ) {
      int count =
          file.read(ByteBuffer.wrap(bytes, done, Math.min(IO_BYTES, length - done)), readAt + done);
      if (count < 0) throw new EOFException();
      done += count;
    }
    readAt += length;
    return bytes;
  }

  private CopyException unusable(IOException failure) {
    return new CopyException(
        "The move cannot keep its backlog in %s (%s). Make room there, or give this user access to it."
            .formatted(folder, failure),
        failure);
  }
}
