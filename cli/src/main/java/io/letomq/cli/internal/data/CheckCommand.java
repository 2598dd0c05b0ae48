package io.letomq.cli.internal.data;

import io.letomq.cli.internal.config.Configuration;
import io.letomq.cli.internal.failure.CommandException;
import io.letomq.cli.internal.instance.InstanceCommand;
import io.letomq.cli.internal.logging.Logging;
import io.letomq.core.message.MessageFormats;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreContext.Purpose;
import io.letomq.core.store.StoreListener;
import io.letomq.journal.JournalTools;
import io.letomq.migrations.copy.Archive;
import io.letomq.migrations.copy.ContentsDigest;
import io.letomq.migrations.copy.StoreScan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code leto data check}. */
@Command(
    name = "check",
    description =
        "Reads a whole archive, or else a stopped broker's store, and names any damage. It changes nothing.")
final class CheckCommand extends InstanceCommand {
  @Parameters(
      arity = "0..1",
      paramLabel = "FILE",
      description = "An archive, or - for standard input.")
  private @Nullable Path file;

  private long findings;

  @Override
  protected void run() throws IOException {
    if (file == null) checkStore();
    else checkArchive(file);
  }

  private static void checkArchive(Path file) {
    MessageFormats formats = MessageFormats.installed();
    if (Files.isDirectory(file))
      throw CommandException.usage(
          file + " is a folder. Name an archive, or an instance with --instance.");
    Archive archive =
        Stores.isStandardStream(file)
            ? new Archive("The input", System.in, formats)
            : new Archive(file, formats);
    ContentsDigest tally = new ContentsDigest();
    new TerminalProgress().pass("Checking", -1, archive, tally);
    Totals.print(tally);
    System.out.println("The archive is sound.");
  }

  private void checkStore() throws IOException {
    Configuration configuration = configuration();
    if (Stores.isJournal(configuration)) {
      JournalTools.check(configuration.storeContext(Purpose.READ, new StoreListener() {}))
          .forEach(this::report);
      requireNoFindings("Restore a backup, or keep what is readable with 'leto data salvage'.");
    }
    try (StorageManager store = Stores.open(configuration, Purpose.READ)) {
      StoreScan scan = StoreScan.ofWhole(store);
      Stores.noteIfRetired(store);
      ContentsDigest tally = new ContentsDigest();
      new TerminalProgress()
          .pass("Checking", scan.entryCount(), sink -> scan.streamTo(sink, this::report), tally);
      Totals.print(tally);
    }
    requireNoFindings("Restore a backup, or delete the messages named.");
    System.out.println("The store is sound.");
  }

  private void report(String damage) {
    findings++;
    System.out.println("Damage: " + Logging.oneLine(damage));
  }

  private void requireNoFindings(String remedy) {
    if (findings > 0)
      throw CommandException.failed(
          "The store is damaged, as listed. Nothing was changed. " + remedy);
  }
}
