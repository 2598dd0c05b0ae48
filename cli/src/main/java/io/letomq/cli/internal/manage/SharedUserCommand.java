package io.letomq.cli.internal.manage;

import io.letomq.cli.internal.password.PasswordSource;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code leto user shared}. */
@Command(
    name = "shared",
    description = "Edits the users in a live broker's store, which all its nodes share.")
public final class SharedUserCommand {
  @Command(description = "Lists the users of the file and of the store.")
  void list(@Mixin ApiLink api) {
    api.list(
        "/users",
        new Table("There are no users.")
            .text("NAME", "name")
            .text("SHARED", "shared")
            .text("ROLES", "roles"));
  }

  @Command(description = "Adds a shared user, or replaces the one of that name.")
  void set(
      @Parameters(paramLabel = "NAME", description = "The user's name.") String name,
      @Option(
              names = "--new-password",
              paramLabel = "PASSWORD",
              arity = "0..1",
              interactive = true,
              description = "The user's password. Without it: LETO_NEW_PASSWORD, or a prompt.")
          @Nullable String argument,
      @Option(
              names = "--new-password-file",
              paramLabel = "FILE",
              description = PasswordSource.FILE_HELP)
          @Nullable Path file,
      @Option(
              names = "--role",
              paramLabel = "ROLE",
              split = ",",
              required = true,
              description = "The user's roles.")
          List<String> roles,
      @Mixin ApiLink api) {
    String password =
        new PasswordSource("--new-password", argument, file, PasswordSource.NEW_PASSWORD)
            .require("New password of " + name);
    api.change(
        "PUT",
        "/users/" + ApiLink.encoded(name),
        Map.of("password", password, "roles", roles),
        "Stored " + name + ".");
  }

  @Command(description = "Removes a shared user.")
  void rm(
      @Parameters(paramLabel = "NAME", description = "The user's name.") String name,
      @Mixin ApiLink api) {
    api.change("DELETE", "/users/%s", name, "Removed");
  }
}
