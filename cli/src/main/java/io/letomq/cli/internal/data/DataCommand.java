package io.letomq.cli.internal.data;

import picocli.CommandLine.Command;

/** {@code leto data}. */
@Command(
    description = "Backs up, restores, moves, lists and checks a broker's store.",
    subcommands = {
      PrintCommand.class,
      CheckCommand.class,
      MigrateCommand.class,
      ReinstateCommand.class,
      ExportCommand.class,
      ImportCommand.class,
      SalvageCommand.class
    })
public final class DataCommand {}
