package io.letomq.cli.internal.data;

import io.letomq.cli.internal.failure.CommandException;
import io.letomq.cli.internal.instance.InstanceOption;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreContext.Purpose;
import io.letomq.core.store.StoreSnapshot;
import io.letomq.migrations.copy.Exporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code leto data export}. */
@Command(
    name = "export",
    description = "Writes the store into an archive that any kind of store can import.")
final class ExportCommand implements Callable<Integer> {
  @Mixin private InstanceOption instance = new InstanceOption();

  @Parameters(paramLabel = "FILE", description = "The archive to write.")
  private Path file = Path.of("");

  @Option(names = "--force", description = "Replaces the file if there is one.")
  private boolean force;

  @Override
  public Integer call() throws IOException {
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      throw CommandException.usage(file + " is not a plain file. Name the archive to write.");
    }
    if (Files.exists(file) && !force) {
      throw CommandException.failed(
          file + " exists. Choose another name, or replace it with --force.");
    }
    try (StorageManager source = Stores.open(instance.get().configuration(), Purpose.READ);
        StoreSnapshot snapshot = source.snapshot().join()) {
      Totals.print(Exporter.of(snapshot, new TerminalProgress()).toFile(file));
      Stores.noteIfRetired(snapshot);
    }
    System.out.println("Wrote and verified " + file + ".");
    return 0;
  }
}
