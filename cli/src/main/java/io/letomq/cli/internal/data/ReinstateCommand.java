package io.letomq.cli.internal.data;

import io.letomq.cli.internal.failure.CommandException;
import io.letomq.cli.internal.instance.InstanceCommand;
import io.letomq.cli.internal.logging.Logging;
import io.letomq.cli.internal.output.Terminal;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreContext.Purpose;
import io.letomq.core.store.Successor;
import io.letomq.migrations.copy.MigrationMarks;
import io.letomq.migrations.copy.StoreScan;
import java.io.IOException;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code leto data reinstate}. */
@Command(
    name = "reinstate",
    description =
        "Takes a store that a migration retired back into use, as it was then. To keep what has"
            + " happened since, migrate back instead.")
final class ReinstateCommand extends InstanceCommand {
  @Option(
      names = {"-y", "--yes"},
      description = "Does not ask first. It asks only in a terminal.")
  private boolean yes;

  @Override
  protected void run() throws IOException {
    try (StorageManager store = Stores.open(configuration(), Purpose.UPDATE)) {
      Optional<Successor> successor = StoreScan.ofWhole(store).marks().successor();
      if (successor.isEmpty()) {
        System.out.println("The store is not retired. Nothing was changed.");
        return;
      }
      System.out.println(Logging.oneLine(successor.get().notice()));
      System.out.println(
          "What was sent there since stays there, and what was consumed there is delivered again.");
      confirm();
      store.commit(MigrationMarks.inService()).join();
    }
    System.out.println("The store is in service again. Run no broker on its successor.");
  }

  private void confirm() {
    if (!yes && Terminal.isPresent() && !Terminal.isAffirmed("Reinstate this store?"))
      throw CommandException.failed("Nothing was changed.");
  }
}
