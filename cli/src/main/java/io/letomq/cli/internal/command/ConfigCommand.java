package io.letomq.cli.internal.command;

import io.letomq.cli.internal.instance.InstanceCommand;
import java.io.IOException;
import picocli.CommandLine.Command;

/** {@code leto config}. */
@Command(description = "Checks the configuration.", subcommands = ConfigCommand.Check.class)
public final class ConfigCommand {
  @Command(
      name = "check",
      description =
          "Validates etc/broker.yaml and etc/users.yaml, and prints the former with variables and"
              + " defaults filled in and secrets masked.")
  static final class Check extends InstanceCommand {
    @Override
    protected void run() throws IOException {
      String resolved = configuration().resolved();
      instance().users().read();
      System.out.print(resolved);
    }
  }
}
