package io.letomq.cli.internal.password;

import static java.util.Objects.requireNonNullElse;

import io.letomq.cli.internal.failure.CommandException;
import java.io.BufferedReader;
import java.io.Console;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The ways to give a command one password, in their order.
 *
 * @param option its name, such as --password. With -file appended it names a file
 * @param argument the value of the first
 * @param file the value of the second
 * @param variable the environment variable that counts if there is neither
 */
public record PasswordSource(
    String option, @Nullable String argument, @Nullable Path file, String variable) {
  /** Describes an option that names a file. */
  public static final String FILE_HELP = "Takes that password from this file's first line.";

  /** The variable for a password that is being set, and so is not that of a login. */
  public static final String NEW_PASSWORD = "LETO_NEW_PASSWORD";

  /** Whether one of the two options is there. */
  public boolean hasOption() {
    return argument != null || file != null;
  }

  /** Never asks. Call it once, since the file may be a pipe. */
  public Optional<String> find() {
    if (argument != null && file != null)
      throw CommandException.usage("Give %1$s or %1$s-file, not both.".formatted(option));
    if (argument != null) return Optional.of(argument);
    if (file != null) return Optional.of(firstLine(file));
    return Optional.ofNullable(System.getenv(variable)).filter(value -> !value.isEmpty());
  }

  /** Asks at the terminal if it is given in no other way. */
  public String require(String prompt) {
    return find().orElseGet(() -> ask(prompt));
  }

  @Override
  public String toString() {
    return option;
  }

  private static String firstLine(Path file) {
    try (BufferedReader reader = Files.newBufferedReader(file)) {
      String line = requireNonNullElse(reader.readLine(), "").replaceFirst("^\uFEFF", "");
      if (line.isEmpty())
        throw CommandException.usage(
            "The first line of %s is empty. Put the password there.".formatted(file));
      return line;
    } catch (CharacterCodingException notUtf8) {
      throw CommandException.usage(file + " is not UTF-8 text. Save it as UTF-8.");
    } catch (IOException unreadable) {
      throw new UncheckedIOException(unreadable);
    }
  }

  @SuppressWarnings("SystemConsoleNull") // On Java 17 it is null without a terminal.
  private String ask(String prompt) {
    Console console = System.console();
    char[] typed = console == null ? null : console.readPassword("%s: ", prompt);
    if (typed == null)
      throw CommandException.usage(
          "There is no terminal to ask for the password. Give it with %s-file, or in %s."
              .formatted(option, variable));
    return new String(typed);
  }
}
