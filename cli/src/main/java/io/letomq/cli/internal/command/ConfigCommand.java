package io.letomq.cli.internal.command;

import io.letomq.cli.internal.instance.Instance;
import io.letomq.cli.internal.instance.InstanceOption;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code leto config}. */
@Command(description = "Checks the configuration.", subcommands = ConfigCommand.Check.class)
public final class ConfigCommand {
  @Command(
      name = "check",
      description =
          "Validates etc/broker.yaml and etc/users.yaml, and prints the former with variables and"
              + " defaults filled in and secrets masked.")
  static final class Check implements Callable<Integer> {
    @Mixin private InstanceOption instanceOption = new InstanceOption();

    @Override
    public Integer call() throws IOException {
      Instance instance = instanceOption.get();
      String resolved = instance.configuration().resolved();
      instance.users().read();
      System.out.print(resolved);
      return 0;
    }
  }
}
