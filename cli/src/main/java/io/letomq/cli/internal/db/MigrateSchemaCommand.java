package io.letomq.cli.internal.db;

import io.letomq.cli.internal.failure.CommandException;
import io.letomq.cli.internal.instance.InstanceCommand;
import io.letomq.cli.internal.output.Terminal;
import io.letomq.cli.internal.password.PasswordSource;
import io.letomq.core.store.StoreException;
import io.letomq.jdbc.admin.JdbcAdmin;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code leto db migrate}. */
@Command(
    name = "migrate",
    description = "Makes the schema, or upgrades it if no broker is using it.")
final class MigrateSchemaCommand extends InstanceCommand {
  private static final String VARIABLE = "LETO_DB_OWNER_PASSWORD";

  @Option(
      names = "--user",
      paramLabel = "ROLE",
      description = "Logs in as this role, the schema's owner, instead of store.user.")
  private @Nullable String user;

  @Option(
      names = "--password",
      paramLabel = "PASSWORD",
      description = "That role's password. Without it: " + VARIABLE + ", or a prompt.")
  private @Nullable String password;

  @Option(names = "--password-file", paramLabel = "FILE", description = PasswordSource.FILE_HELP)
  private @Nullable Path passwordFile;

  @Override
  protected void run() throws IOException, InterruptedException {
    PasswordSource source = new PasswordSource("--password", password, passwordFile, VARIABLE);
    if (user == null ? source.hasOption() : user.isEmpty())
      throw CommandException.usage("Name the role to log in as with --user.");
    JdbcAdmin admin = DbCommand.admin(instance());
    if (user != null) admin = logIn(admin, user, source);

    int before = admin.migrate();
    JdbcAdmin.Status after = admin.status();
    System.out.printf(
        "Schema %s of %s is %s at version %d.%n",
        after.schema(),
        after.database(),
        before == after.version() ? "already" : "now",
        after.version());
  }

  private static JdbcAdmin logIn(JdbcAdmin admin, String role, PasswordSource source) {
    // A server may let the role in by its address or its certificate.
    String secret =
        Terminal.isPresent() ? source.require("Password of " + role) : source.find().orElse("");
    JdbcAdmin owner = admin.as(role, secret);
    try {
      owner.status();
    } catch (StoreException failure) {
      if (failure.problem() != StoreException.Problem.MISCONFIGURED
          || !(failure.getCause() instanceof SQLException refusal)) throw failure;
      throw CommandException.usage(
              "The database refused %s (%s). Check --user, and the password in --password-file or %s."
                  .formatted(
                      role,
                      String.valueOf(refusal.getMessage()).lines().findFirst().orElse(""),
                      VARIABLE))
          .causedBy(failure);
    }
    return owner;
  }
}
