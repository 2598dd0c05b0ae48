package io.letomq.cli.internal.data;

import io.letomq.cli.internal.config.Configuration;
import io.letomq.cli.internal.failure.CommandException;
import io.letomq.cli.internal.instance.InstanceOption;
import io.letomq.cli.internal.logging.Logging;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreContext.Purpose;
import io.letomq.core.store.StoreListener;
import io.letomq.journal.JournalTools;
import io.letomq.migrations.copy.ContentsDigest;
import io.letomq.migrations.copy.StoreScan;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code leto data check}. */
@Command(
    name = "check",
    description = "Reads the whole store and names any damage. It changes nothing.")
final class CheckCommand implements Callable<Integer> {
  @Mixin private InstanceOption instance = new InstanceOption();
  private long findings;

  @Override
  public Integer call() throws IOException {
    Configuration configuration = instance.get().configuration();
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
    return 0;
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
