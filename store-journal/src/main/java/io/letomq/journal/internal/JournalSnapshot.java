package io.letomq.journal.internal;

import io.letomq.core.store.Depth;
import io.letomq.core.store.Entry;
import io.letomq.core.store.Page;
import io.letomq.core.store.Recovered;
import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoreSnapshot;
import io.letomq.core.store.StoredRecord;
import io.letomq.journal.internal.index.Index;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Reads through a frozen index. The journal keeps its segments until it is released. */
final class JournalSnapshot implements StoreSnapshot {
  private final Journal journal;
  private final Index index;
  private final JournalReader reader;
  private final Recovered summary;
  private final AtomicBoolean closed = new AtomicBoolean();

  /** On the reader's thread. */
  private @Nullable StoreException ended;

  /** On the reader's thread. */
  JournalSnapshot(Journal journal, Index index, JournalReader reader) throws IOException {
    this.journal = journal;
    this.index = index;
    this.reader = reader;
    summary = reader.recovered();
  }

  @Override
  public Recovered summary() {
    return summary;
  }

  @Override
  public Set<Long> stagedBodies() {
    return index.bodies().unreferenced();
  }

  @Override
  public CompletableFuture<Map<Long, Depth>> census() {
    return answer(() -> index.entries().census());
  }

  @Override
  public CompletableFuture<List<Entry>> read(Page page) {
    return answer(() -> reader.entries(page));
  }

  @Override
  public CompletableFuture<Optional<byte[]>> readChunk(long largeBodyId, int number) {
    return answer(() -> reader.chunk(largeBodyId, number));
  }

  @Override
  public CompletableFuture<List<StoredRecord>> readRecords(
      String space, String afterKey, int maxCount) {
    return answer(() -> reader.records(space, afterKey, maxCount));
  }

  @Override
  public void close() {
    if (!closed.getAndSet(true)) journal.closeSnapshot();
  }

  /** On the reader's thread. No segment is read after this. */
  void end(StoreException cause) throws IOException {
    ended = cause;
    reader.close();
  }

  /** Damage that only a copy has met need not stop the journal. */
  private <T> CompletableFuture<T> answer(Journal.Read<T> read) {
    return journal
        .<CompletableFuture<T>>onReader(
            () -> {
              if (ended != null) return CompletableFuture.failedFuture(ended);
              try {
                return CompletableFuture.completedFuture(read.run());
              } catch (IOException failure) {
                return CompletableFuture.failedFuture(journal.explain(failure));
              }
            })
        .thenCompose(result -> result);
  }
}
