package io.letomq.cli.internal.db;

import io.letomq.cli.internal.config.Configuration;
import io.letomq.cli.internal.failure.CommandException;
import io.letomq.cli.internal.instance.Instance;
import io.letomq.cli.internal.instance.InstanceCommand;
import io.letomq.jdbc.admin.JdbcAdmin;
import io.letomq.jdbc.spi.QueryResult;
import java.io.IOException;
import java.sql.SQLException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.json.JsonMapper;

/** {@code leto db}. */
@Command(
    description = "Sets up, checks and queries the JDBC store's database.",
    subcommands = {
      DbCommand.Query.class,
      DbCommand.Status.class,
      DbCommand.Sql.class,
      MigrateSchemaCommand.class,
      GrantsCommand.class,
      DoctorCommand.class
    })
public final class DbCommand {
  static JdbcAdmin admin(Instance instance) throws IOException {
    Configuration configuration = instance.configuration();
    String type = configuration.storeProvider().type();
    if (!type.equals("jdbc")) {
      throw CommandException.usage(
          "This instance's store.type is %s, and 'leto db' needs jdbc. 'leto data' works on every store."
              .formatted(type));
    }
    return new JdbcAdmin(configuration.store(), instance.folder());
  }

  @Command(
      name = "query",
      description =
          "Runs a read-only query and prints its rows. The views are messages, history, queues, addresses, nodes and prepared_transactions.",
      footer = {"", "  leto db query \"select name, depth from queues order by depth desc\""})
  static final class Query extends InstanceCommand {
    @Parameters(paramLabel = "SQL", description = "One SELECT.")
    private String query = "";

    @Option(
        names = "--max-rows",
        paramLabel = "N",
        description = "Stops after this many rows (1000).")
    private int maxRows = 1000;

    @Option(
        names = "--json",
        description = "Prints an array of objects, with every value as whole text.")
    private boolean json;

    @Override
    protected void run() throws IOException {
      if (maxRows < 1) throw CommandException.usage("--max-rows must be at least 1.");
      QueryResult result;
      try {
        result = admin(instance()).query(query, maxRows);
      } catch (SQLException refusal) {
        throw CommandException.failed(
            "The database refused the query: %s. Give one SELECT; docs/sql.md lists the views."
                .formatted(refusal.getMessage()));
      }
      System.out.print(json ? ResultText.json(result) : ResultText.table(result));
      if (!result.complete())
        System.err.println("More rows follow. Narrow the query, or raise --max-rows.");
    }
  }

  @Command(name = "status", description = "Reports the schema's version.")
  static final class Status extends InstanceCommand {
    @Option(names = "--json", description = "Prints an object.")
    private boolean json;

    @Override
    protected void run() throws IOException {
      JdbcAdmin.Status status = admin(instance()).status();
      System.out.println(
          json
              ? JsonMapper.shared().writeValueAsString(status)
              : "Schema %s of %s %s"
                  .formatted(
                      status.schema(),
                      status.database(),
                      verdict(status.version(), status.latestVersion())));
    }

    private static String verdict(int version, int latest) {
      if (version == 0)
        return "has not been made. 'leto db migrate' makes it, and so does a broker that may.";
      if (version == latest) return "is at version %d, the latest.".formatted(version);
      if (version < latest)
        return "is at version %d. 'leto db migrate' upgrades it to %d.".formatted(version, latest);
      return "is at version %d, but this release knows only up to %d.".formatted(version, latest);
    }
  }

  @Command(
      name = "sql",
      description = "Prints the schema's DDL, for a DBA to review or apply. It does not connect.")
  static final class Sql extends InstanceCommand {
    @Option(
        names = "--from",
        paramLabel = "VERSION",
        description =
            "Prints only the upgrade from this version. Stop the brokers before applying it.")
    private int fromVersion;

    @Override
    protected void run() throws IOException {
      JdbcAdmin admin = admin(instance());
      if (fromVersion < 0 || fromVersion > admin.latestVersion())
        throw CommandException.usage(
            "--from must be 0 to %d. 'leto db status' shows the version."
                .formatted(admin.latestVersion()));
      System.out.print(admin.ddl(fromVersion));
    }
  }
}
