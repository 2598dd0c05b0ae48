package io.letomq.journal;

import io.letomq.core.settings.Settings;
import io.letomq.core.store.StoreContext;
import io.letomq.core.store.StoreException;
import io.letomq.journal.internal.Journal;
import io.letomq.journal.internal.disk.JournalHealth;
import io.letomq.journal.internal.disk.JournalSettings;
import io.letomq.journal.internal.disk.LocalDisk;
import io.letomq.journal.internal.repair.Inspection;
import io.letomq.journal.internal.repair.Salvage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * Public API: looks after a journal that no broker has open. Each method takes the context that
 * would open the journal, with the purpose READ, and leaves the journal as it is.
 */
public final class JournalTools {
  /**
   * What a salvage came to.
   *
   * @param messagesKept a message counts once for each queue that it waits in
   * @param losses a line for each thing that could not be kept, or not as it was
   */
  public record Salvaged(long messagesKept, List<String> losses) {}

  private JournalTools() {}

  /**
   * Verifies every checksum, and returns a line for each damage, with its file and offset.
   *
   * @throws StoreException if the journal is absent, in use or too new
   */
  public static List<String> check(StoreContext context) {
    LocalDisk disk = openToRead(context);
    try (disk) {
      return Inspection.check(disk);
    } catch (IOException failure) {
      throw JournalHealth.explain(disk, failure);
    }
  }

  /**
   * Makes a new journal of all that is still readable.
   *
   * @throws StoreException if the journal is absent, in use or too new, or if the new folder is not
   *     empty
   */
  public static Salvaged salvage(StoreContext source, Path newFolder) {
    LocalDisk disk = openToRead(source);
    try (disk) {
      var inspection = new Inspection(disk);
      requireEmpty(newFolder);
      Settings settings =
          source.settings().with(JournalSettings.DIRECTORY, newFolder.toAbsolutePath());
      try (Journal target =
          JournalProvider.openJournal(
              StoreContext.of(StoreContext.Purpose.WRITE, settings, source.instance()))) {
        var salvage = new Salvage(inspection, source.formats(), target);
        List<String> losses = salvage.run();
        return new Salvaged(salvage.messagesKept(), losses);
      }
    } catch (IOException failure) {
      throw JournalHealth.explain(disk, failure);
    }
  }

  private static LocalDisk openToRead(StoreContext context) {
    return LocalDisk.open(
        StoreContext.of(StoreContext.Purpose.READ, context.settings(), context.instance()));
  }

  private static void requireEmpty(Path folder) throws IOException {
    if (!Files.exists(folder)) return;
    if (Files.isDirectory(folder)) {
      try (Stream<Path> files = Files.list(folder)) {
        if (files.findAny().isEmpty()) return;
      }
    }
    throw new StoreException(
        StoreException.Problem.MISCONFIGURED,
        "%s is not an empty folder. Name a new one for the salvaged journal.".formatted(folder));
  }
}
