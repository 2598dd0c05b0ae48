package io.letomq.cli.internal.data;

import io.letomq.cli.internal.config.Configuration;
import io.letomq.cli.internal.failure.CommandException;
import io.letomq.cli.internal.instance.InstanceCommand;
import io.letomq.cli.internal.logging.Logging;
import io.letomq.core.store.StoreContext.Purpose;
import io.letomq.core.store.StoreListener;
import io.letomq.journal.JournalTools;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code leto data salvage}. */
@Command(
    name = "salvage",
    description =
        "Writes what is readable of a damaged journal into a new one, and lists what is not. The"
            + " damaged journal stays as it is.")
final class SalvageCommand extends InstanceCommand {
  @Option(
      names = "--to",
      required = true,
      paramLabel = "DIR",
      description = "A new folder for the new journal.")
  private Path to = Path.of("");

  @Override
  protected void run() throws IOException {
    Configuration configuration = configuration();
    if (!Stores.isJournal(configuration)) {
      throw CommandException.usage(
          "Only a journal can be salvaged. Restore a database from its own backup.");
    }
    JournalTools.Salvaged salvaged =
        JournalTools.salvage(
            configuration.storeContext(Purpose.READ, new StoreListener() {}), to.toAbsolutePath());
    salvaged.losses().forEach(loss -> System.out.println("Lost: " + Logging.oneLine(loss)));
    System.out.printf(
        "Kept %s messages. To use them, put this into %s:%n%n%s",
        salvaged.messagesKept(), instance().configFile(), Stores.yaml(Stores.journalKeys(to)));
  }
}
