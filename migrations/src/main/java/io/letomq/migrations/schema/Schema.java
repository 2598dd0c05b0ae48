package io.letomq.migrations.schema;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.api.configuration.FluentConfiguration;

/**
 * One store's schema, and how its scripts are applied. As it stands it leaves all to Flyway. A
 * dialect extends it where its database needs more care.
 */
public class Schema {
  /** The table of the scripts that have been applied. */
  public static final String HISTORY = "flyway_schema_history";

  /** Takes its place in a schema that is shared with an application. */
  public static final String GUEST_HISTORY = "leto_schema_history";

  private static final Pattern NAME = Pattern.compile("[a-z_][a-z0-9_]{0,62}");

  private final Scripts scripts;
  private final String name;

  /**
   * @param name exactly as the database has it
   */
  public Schema(Scripts scripts, String name) {
    this.scripts = scripts;
    this.name = name;
  }

  /** Folds the name to lower case, as SQL does, and refuses one that would need escaping. */
  public static String checkedName(String text) {
    String name = text.toLowerCase(Locale.ROOT);
    if (!NAME.matcher(name).matches()) {
      throw new IllegalArgumentException(
          "expected up to 63 letters, digits and underscores, not starting with a digit");
    }
    return name;
  }

  public final String name() {
    return name;
  }

  /** The name as it is written in a statement. */
  public String quoted() {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  /** The version that this release reads and writes. */
  public final int latest() {
    return scripts.latest();
  }

  /**
   * The version in the database, or 0 if it has none. It does not load Flyway, which is slow to
   * start.
   */
  public int version(Connection connection) throws SQLException {
    // Without the first script's table, a history here is another application's.
    if (!has(connection, firstTable())) return 0;
    String history = history(connection);
    if (!has(connection, history)) return 0;
    return Sql.query(connection, versionQuery(history), row -> row.getInt(1)).get(0);
  }

  /** Gives the version of a schema that has been made. */
  public String versionQuery(String history) {
    return "select max(cast(version as decimal)) from %s.%s where success"
        .formatted(quoted(), history);
  }

  /** The name of its history table. */
  public String history(Connection connection) throws SQLException {
    return has(connection, GUEST_HISTORY) ? GUEST_HISTORY : HISTORY;
  }

  /** Whether it has a table or a view of this name, as an older version may not. */
  public boolean has(Connection connection, String table) throws SQLException {
    DatabaseMetaData catalogue = connection.getMetaData();
    String underscore = catalogue.getSearchStringEscape() + "_";
    try (ResultSet tables =
        catalogue.getTables(
            null, name.replace("_", underscore), table.replace("_", underscore), null)) {
      return tables.next();
    }
  }

  /** Who must upgrade a store that has been made, unless this role may. */
  public Optional<String> otherOwner(Connection connection) throws SQLException {
    return Optional.empty();
  }

  /** Makes any change without which an older store's lease cannot be taken. */
  public void prepareLease(Connection connection) throws SQLException {}

  /**
   * Applies the scripts up to a version. Of several processes that try at once, one does and the
   * others wait. After an error, another call goes on from the script that failed.
   */
  public void migrate(DataSource database, int version) throws SQLException {
    runFlyway(database, HISTORY, version);
  }

  /**
   * One script that takes a store from a version to the latest, as {@link #migrate} would. It needs
   * two more files beside the scripts: {@code history.sql} makes Flyway's table, and {@code
   * applied.sql} adds a row to it.
   */
  public String ddl(int fromVersion) {
    return "begin;\n\n" + statements(fromVersion) + "\ncommit;\n";
  }

  /** All of {@link #ddl} but its transaction. */
  protected String statements(int fromVersion) {
    StringJoiner ddl = new StringJoiner("\n");
    if (fromVersion == 0) ddl.add(script("history.sql"));
    int previous = fromVersion;
    for (String file : scripts.files()) {
      int version = Scripts.versionOf(file);
      if (version <= fromVersion) continue;
      ddl.add(script(file));
      ddl.add(
          script("applied.sql")
              .replace("${version}", String.valueOf(version))
              .replace("${previous}", String.valueOf(previous))
              .replace("${description}", Scripts.descriptionOf(file))
              .replace("${script}", file)
              .replace("${checksum}", String.valueOf(scripts.checksum(file))));
      previous = version;
    }
    return ddl.toString();
  }

  /** A table that the first script makes. */
  protected String firstTable() {
    return "store_owner";
  }

  /** A file of the folder, with this schema's name in it. */
  protected String script(String file) {
    return withName(scripts.text(file));
  }

  protected final String withName(String script) {
    return script.replace("${schema}", quoted());
  }

  /** The first version after this one, which is not the latest. */
  protected final int versionAfter(int version) {
    return scripts.versions().stream().filter(next -> next > version).findFirst().orElseThrow();
  }

  protected final void runFlyway(DataSource database, String history, int version)
      throws SQLException {
    FluentConfiguration flyway =
        Flyway.configure(scripts.home().getClassLoader())
            .dataSource(database)
            .schemas(name)
            .table(history)
            .locations(scripts.location())
            .placeholders(Map.of("schema", quoted()))
            .target(String.valueOf(version));
    try {
      flyway.load().migrate();
    } catch (FlywayException failure) {
      for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
        if (cause instanceof SQLException refusal) throw refusal;
      }
      throw new SQLException(failure.getMessage(), failure);
    }
  }
}
