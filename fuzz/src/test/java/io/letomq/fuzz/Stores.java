package io.letomq.fuzz;

import io.letomq.core.memory.MemoryState;
import io.letomq.core.memory.MemoryStore;
import io.letomq.core.message.LargeBody;
import io.letomq.core.store.BranchId;
import io.letomq.core.store.Change;
import io.letomq.core.store.PreparedBranch;
import io.letomq.core.store.StoreListener;
import io.letomq.migrations.copy.Copier;
import io.letomq.testkit.store.Samples;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What the targets that read a store's files share. */
public final class Stores {
  private Stores() {}

  /** One of each thing that a store can hold. */
  public static List<Change> contents() {
    return List.of(
        new Change.RaiseMark(9),
        Samples.address(Samples.ADDRESS),
        Samples.queue(1, "q"),
        new Change.PutChunk(2, 0, new byte[] {7}),
        Samples.enqueue(Samples.large(3, new LargeBody(2, 1)), Samples.slot(1, 3)),
        Samples.enqueue(Messages.samples().get(4).withIdentity(6, 5), Samples.slot(1, 6)),
        new Change.Prepare(
            new PreparedBranch(
                new BranchId(1, "aa", ""),
                5,
                List.of(Samples.message(4)),
                List.of(Samples.slot(1, 3)))),
        new Change.PutRecord(Samples.record("s", "k", "v")));
  }

  static Copier.TargetOpener empty() {
    MemoryState state = new MemoryState();
    return () -> new MemoryStore(state, new StoreListener() {});
  }

  static Path scratchFile() {
    try {
      Path file = Files.createTempFile("leto-fuzz", "");
      file.toFile().deleteOnExit();
      return file;
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
