package io.letomq.cli.internal.data;

import io.letomq.cli.internal.failure.CommandException;
import io.letomq.cli.internal.instance.InstanceCommand;
import io.letomq.cli.internal.manage.ApiCaller;
import io.letomq.cli.internal.output.Terminal;
import io.letomq.console.StoreTransfers;
import io.letomq.core.message.MessageFormats;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreContext.Purpose;
import io.letomq.core.store.StoreSnapshot;
import io.letomq.migrations.copy.Archive;
import io.letomq.migrations.copy.ContentsDigest;
import io.letomq.migrations.copy.Exporter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code leto data export}. */
@Command(
    name = "export",
    description =
        "Writes the store, as it is at one instant, into an archive that any kind of store can"
            + " import. The broker may be running.",
    footer = {
      "",
      "Examples:",
      "  leto data export orders.leto",
      "  leto data export - | gzip > orders.leto.gz"
    })
final class ExportCommand extends InstanceCommand {
  @Parameters(paramLabel = "FILE", description = "The archive to write, or - for standard output.")
  private Path file = Path.of("");

  @Option(names = "--force", description = "Replaces the file if there is one.")
  private boolean force;

  @Mixin private ApiCaller api = new ApiCaller();

  @Override
  protected void run() throws IOException {
    if (Stores.isStandardStream(file) && Terminal.isPresent())
      throw CommandException.usage("An archive is not text. Name a file, or redirect the output.");
    if (!Stores.isStandardStream(file) && Files.exists(file)) {
      if (!Files.isRegularFile(file))
        throw CommandException.usage(
            file + " is not a plain file. Name the archive to write, or - for standard output.");
      if (!force)
        throw CommandException.failed(
            file + " exists. Choose another name, or replace it with --force.");
    }
    if (api.hasBroker()) fromBroker();
    else fromStore();
  }

  private void fromStore() throws IOException {
    try (StorageManager source = Stores.open(configuration(), Purpose.READ);
        StoreSnapshot snapshot = source.snapshot().join()) {
      Stores.noteIfRetired(snapshot);
      write(Exporter.of(snapshot, new TerminalProgress()));
    }
  }

  /** Each item is checked as it passes, so only a whole archive gets its end. */
  private void fromBroker() throws IOException {
    HttpResponse<InputStream> response = api.open("POST", "/store/export");
    try (InputStream body = response.body()) {
      Archive archive = new Archive("The broker's answer", body, new MessageFormats(List.of()));
      write(new Exporter(archive, -1, new TerminalProgress()));
    } catch (UncheckedIOException broken) {
      long id = response.headers().firstValueAsLong(StoreTransfers.ID_HEADER).orElse(0);
      throw CommandException.failed(
              "The export broke off, and is no backup. " + new TransferWatch(api, id).problem())
          .causedBy(broken);
    }
  }

  private void write(Exporter exporter) throws IOException {
    if (!Stores.isStandardStream(file)) {
      Totals.print(exporter.toFile(file));
      System.out.println("Wrote and verified " + file + ".");
      return;
    }
    ContentsDigest written = new ContentsDigest();
    // System.out would hide a failure to write.
    exporter.toStream("standard output", new FileOutputStream(FileDescriptor.out), written);
    Totals.lines(written).forEach(System.err::println);
  }
}
