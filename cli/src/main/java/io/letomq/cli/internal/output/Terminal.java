package io.letomq.cli.internal.output;

import java.io.Console;

/** The terminal at which somebody may have typed the command. */
@SuppressWarnings("SystemConsoleNull") // On Java 17 it is null without a terminal.
public final class Terminal {
  private Terminal() {}

  public static boolean isPresent() {
    return System.console() != null;
  }

  /** Anything but a yes is a no, and so is the lack of a terminal. */
  public static boolean isAffirmed(String question) {
    Console console = System.console();
    String answer = console == null ? null : console.readLine("%s [y/N] ", question);
    return answer != null && answer.strip().matches("(?i)y|yes");
  }
}
