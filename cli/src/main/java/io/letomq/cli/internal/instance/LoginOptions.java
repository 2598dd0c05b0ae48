package io.letomq.cli.internal.instance;

import io.letomq.cli.internal.failure.CommandException;
import io.letomq.cli.internal.password.PasswordSource;
import io.letomq.core.security.Credentials;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** A mixin that says who a command logs in as. */
@Command
public final class LoginOptions {
  @Option(
      names = "--user",
      paramLabel = "USER",
      description = "Logs in as this user. The instance's owner needs no login.")
  private @Nullable String user;

  @Option(
      names = "--password",
      paramLabel = "PASSWORD",
      description = "That user's password. Without it: LETO_PASSWORD, or a prompt.")
  private @Nullable String password;

  @Option(names = "--password-file", paramLabel = "FILE", description = PasswordSource.FILE_HELP)
  private @Nullable Path file;

  private Credentials.@Nullable Password login;

  /** The login that was given, if any. It asks for a missing password once. */
  public synchronized Optional<Credentials.Password> given() {
    PasswordSource source = new PasswordSource("--password", password, file, "LETO_PASSWORD");
    if (user == null && source.hasOption())
      throw CommandException.usage("A password needs a user. Add --user.");
    if (user != null && login == null)
      login = new Credentials.Password(user, source.require("Password of " + user));
    return Optional.ofNullable(login);
  }
}
