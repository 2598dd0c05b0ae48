package io.letomq.migrations.copy;

import static java.util.Objects.requireNonNull;

import io.letomq.core.message.MessageFormats;
import io.letomq.core.store.Change;
import io.letomq.core.store.Folders;
import io.letomq.core.store.StoreSnapshot;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.function.Consumer;

/**
 * Writes contents as an {@link Archive}.
 *
 * @param entryCount how many entries they have, or -1 if that is not known
 */
public record Exporter(Contents contents, long entryCount, Progress progress) {
  /** Refuses an unfinished copy. The caller closes the snapshot. */
  public static Exporter of(StoreSnapshot snapshot, Progress progress) {
    StoreScan scan = new StoreScan(snapshot).requireWhole();
    return new Exporter(scan, scan.entryCount(), progress);
  }

  /**
   * The file, which only its owner may read, gets its name once it is whole, synced and verified.
   * It replaces one of that name.
   */
  public ContentsDigest toFile(Path file) throws IOException {
    Path folder = requireNonNull(file.toAbsolutePath().getParent()).toRealPath();
    Path partial = Files.createTempFile(folder, file.getFileName() + ".", ".partial");
    partial.toFile().deleteOnExit();
    try {
      ContentsDigest written = new ContentsDigest();
      try (FileChannel channel = FileChannel.open(partial, StandardOpenOption.WRITE)) {
        toStream(file.toString(), Channels.newOutputStream(channel), written);
        channel.force(true);
      }
      Archive archive = new Archive(partial, new MessageFormats(List.of()));
      written.requireEqual(progress.digest("Verifying", written.entryCount(), archive));
      Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
      Folders.sync(folder);
      return written;
    } finally {
      Files.deleteIfExists(partial);
    }
  }

  /**
   * The archive gets its end only if all went well. The stream stays open.
   *
   * @param name of the stream, for errors
   * @param observer hears of everything that is written
   */
  public void toStream(String name, OutputStream out, Consumer<Change> observer)
      throws IOException {
    ArchiveWriter writer = new ArchiveWriter(name, out);
    progress.pass("Writing", entryCount, contents, observer.andThen(writer));
    writer.finish();
  }
}
