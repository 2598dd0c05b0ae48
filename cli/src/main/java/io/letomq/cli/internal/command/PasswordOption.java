package io.letomq.cli.internal.command;

import io.letomq.cli.internal.failure.CommandException;
import io.letomq.cli.internal.password.PasswordSource;
import io.letomq.cli.internal.users.Account;
import io.letomq.cli.internal.users.PasswordHash;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A new password, for a user of users.yaml. */
final class PasswordOption {
  @Option(
      names = "--password",
      paramLabel = "PASSWORD",
      description =
          "The user's password. Without it: LETO_NEW_PASSWORD, or a prompt. Only its hash is stored.")
  private @Nullable String password;

  @Option(names = "--password-file", paramLabel = "FILE", description = PasswordSource.FILE_HELP)
  private @Nullable Path file;

  boolean isGiven() {
    return source().hasOption();
  }

  Account account(String name, List<String> roles) {
    return checked(name, hash(), roles);
  }

  static Account checked(String name, PasswordHash hash, List<String> roles) {
    try {
      return new Account(name, hash, roles);
    } catch (IllegalArgumentException refusal) {
      throw CommandException.usage("Nothing was changed: " + refusal.getMessage() + ".");
    }
  }

  PasswordHash hash() {
    String text = source().require("Password");
    if (text.isEmpty()) throw CommandException.usage("A password cannot be empty.");
    return PasswordHash.of(text);
  }

  private PasswordSource source() {
    return new PasswordSource("--password", password, file, PasswordSource.NEW_PASSWORD);
  }
}
