package io.letomq.migrations.copy;

import io.letomq.core.store.Change;
import java.util.function.Consumer;

/** Hears how far long work has come. */
public interface Progress {
  Progress UNWATCHED = (stage, entryCount) -> entries -> {};

  /** One pass over some contents. */
  interface Stage extends AutoCloseable {
    void advance(int entries);

    @Override
    default void close() {}
  }

  /**
   * Starts a stage.
   *
   * @param entryCount how many the stage will pass, or -1 if that is not known
   */
  Stage begin(String stage, long entryCount);

  /** Reads the contents through, as one stage. */
  default ContentsDigest digest(String name, long entryCount, Contents contents) {
    ContentsDigest digest = new ContentsDigest();
    pass(name, entryCount, contents, digest);
    return digest;
  }

  /** Streams the contents as one stage. */
  default void pass(String name, long entryCount, Contents contents, Consumer<Change> sink) {
    try (Stage stage = begin(name, entryCount)) {
      contents.streamTo(
          change -> {
            sink.accept(change);
            if (change instanceof Change.Enqueue enqueue)
              stage.advance(enqueue.placements().size());
          });
    }
  }
}
