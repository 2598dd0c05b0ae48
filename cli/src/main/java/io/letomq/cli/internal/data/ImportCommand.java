package io.letomq.cli.internal.data;

import io.letomq.cli.internal.artemis.HornetQNames;
import io.letomq.cli.internal.config.Configuration;
import io.letomq.cli.internal.failure.CommandException;
import io.letomq.cli.internal.instance.InstanceCommand;
import io.letomq.cli.internal.logging.Logging;
import io.letomq.core.message.MessageFormats;
import io.letomq.core.store.StoreContext.Purpose;
import io.letomq.migrations.artemis.ArtemisExport;
import io.letomq.migrations.copy.Archive;
import io.letomq.migrations.copy.Contents;
import io.letomq.migrations.copy.Copier;
import io.letomq.mqtt.MqttRecords;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code leto data import}. */
@Command(
    name = "import",
    description =
        "Fills this instance's empty store from an archive, or from the XML of 'artemis data exp', and"
            + " verifies it. If it is interrupted, run it again.")
final class ImportCommand extends InstanceCommand {
  @Parameters(paramLabel = "FILE", description = "The archive or the XML.")
  private Path file = Path.of("");

  @Override
  protected void run() throws IOException {
    Configuration target = configuration();
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      throw CommandException.usage(
          file + " is not a plain file. It is read twice, so name a file and not a pipe.");
    }
    if (Archive.isOne(file)) load(new Archive(file, MessageFormats.installed()), target);
    else {
      long nowMs = System.currentTimeMillis();
      var export =
          new ArtemisExport(
              file, nowMs, !HornetQNames.areKeptIn(target.broker()), target.broker().wildcards());
      var withMqtt = new MqttImport(export, new MqttRecords(target.broker().wildcards(), nowMs));
      load(withMqtt, target);
      Stream.concat(export.warnings().stream(), withMqtt.warnings().stream())
          .forEach(warning -> System.out.println("Note: " + Logging.oneLine(warning)));
    }
    System.out.println("Imported and verified " + file + ".");
  }

  private static void load(Contents contents, Configuration target) {
    Totals.print(
        new Copier(new TerminalProgress())
            .load(contents, () -> Stores.open(target, Purpose.WRITE)));
  }
}
