package io.letomq.cli.internal.failure;

import org.jspecify.annotations.Nullable;

/** Ends a command. Its text is one line that names the cause and the remedy. */
public final class CommandException extends RuntimeException {
  private final int exitStatus;

  private CommandException(int exitStatus, String message) {
    super(message);
    this.exitStatus = exitStatus;
  }

  /** The work could not be done. */
  public static CommandException failed(String message) {
    return new CommandException(Failure.FAILED, message);
  }

  /** The command line or the configuration is wrong. */
  public static CommandException usage(String message) {
    return new CommandException(Failure.USAGE, message);
  }

  /** For an option that chooses messages. An unset shell variable must not mean every one. */
  public static void refuseIfBlank(String option, @Nullable String value) {
    if (value != null && value.isBlank())
      throw usage(option + " is empty. Leave it out for all messages.");
  }

  public CommandException causedBy(Throwable cause) {
    initCause(cause);
    return this;
  }

  int exitStatus() {
    return exitStatus;
  }
}
