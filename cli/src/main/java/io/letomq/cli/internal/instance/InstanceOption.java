package io.letomq.cli.internal.instance;

import io.letomq.cli.internal.failure.CommandException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Spec;

/**
 * A mixin that gives a command its instance. The option itself belongs to the main command, so that
 * it may stand before or after a subcommand's name.
 */
@Command
public final class InstanceOption {
  public static final String NAME = "--instance";

  @Spec(Spec.Target.MIXEE)
  private @Nullable CommandSpec command;

  /** The instance, which must exist. */
  public Instance get() {
    Instance instance = named();
    if (instance.exists()) return instance;
    throw CommandException.usage(
        ("%s is no instance: it has no etc/broker.yaml. Name another with --instance, or make one"
                + " with 'leto create'.")
            .formatted(instance.folder()));
  }

  /** Whether the user chose none and ./instance is not there yet. */
  public boolean isAbsent() {
    return chosen() == null && !named().exists();
  }

  /** The instance, whether it exists or not. */
  public Instance named() {
    Path chosen = chosen();
    return new Instance(chosen == null ? Path.of("instance") : chosen);
  }

  private @Nullable Path chosen() {
    OptionSpec option =
        command == null ? null : command.commandLine().getCommandSpec().root().findOption(NAME);
    Path given = option == null ? null : option.getValue();
    String preset = System.getenv().getOrDefault("LETO_INSTANCE", "");
    return given != null || preset.isEmpty() ? given : Path.of(preset);
  }
}
