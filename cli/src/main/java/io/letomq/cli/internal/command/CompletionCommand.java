package io.letomq.cli.internal.command;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code leto completion}. */
@Command(
    description = "Prints a script that completes Leto's commands in bash and zsh.",
    footer = {"", "Example:", "  source <(leto completion)"})
public final class CompletionCommand implements Runnable {
  public static final String NAME = "completion";

  @Spec private @Nullable CommandSpec command;

  @Override
  public void run() {
    System.out.print(AutoComplete.bash("leto", requireNonNull(command).root().commandLine()));
  }
}
