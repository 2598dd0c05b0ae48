package io.letomq.migrations.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.api.configuration.FluentConfiguration;

/**
 * One store's schema, or a cluster's.
 *
 * @param flavour the folder of scripts: "postgresql", "h2" or "cluster", which is for PostgreSQL
 */
public record Schema(String flavour, String name) {
  /** A store's scripts. Each has a file of this name for every kind of database. */
  private static final List<String> SCRIPTS =
      List.of(
          "V1__tables.sql",
          "V2__interface.sql",
          "V3__comments.sql",
          "V4__replica_identity.sql",
          "V5__send_gate.sql",
          "V6__send.sql",
          "V7__faster_commits.sql");

  private static final String FOLDER = "io/letomq/migrations/schema/";

  /** The table of the scripts that have been applied. */
  public static final String HISTORY = "flyway_schema_history";

  /** Takes its place in a schema that is shared with an application. */
  public static final String GUEST_HISTORY = "leto_schema_history";

  private static final Pattern NAME = Pattern.compile("[a-z_][a-z0-9_]{0,62}");

  /** The version of a store that this release reads and writes. */
  public static final int LATEST = SCRIPTS.size();

  /** The first version that has packs of messages, where the database has them at all. */
  public static final int FIRST_WITH_PACKS = 7;

  public Schema {
    name = checkedName(name);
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

  /** The name as it is written in a statement. */
  public String quoted() {
    return '"' + name + '"';
  }

  /**
   * The version in the database, or 0 if it has none. It does not load Flyway, which is slow to
   * start.
   */
  public int version(Connection connection) throws SQLException {
    // Without the first script's table, a history here is another application's.
    if (!has(connection, flavour.equals("cluster") ? "members" : "store_owner")) return 0;
    String history = history(connection);
    if (!has(connection, history)) return 0;
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(versionQuery(history))) {
      return row.next() ? row.getInt(1) : 0;
    }
  }

  /** Which of the two history tables a schema that has been made has. */
  public String history(Connection connection) throws SQLException {
    return has(connection, GUEST_HISTORY) ? GUEST_HISTORY : HISTORY;
  }

  /** The owner of a store that has been made, unless this role has its rights. */
  public Optional<String> otherOwner(Connection connection) throws SQLException {
    if (isH2()) return Optional.empty();
    String query =
        "select pg_get_userbyid(relowner) from pg_class where oid = '%s.store_owner'::regclass and not pg_has_role(relowner, 'usage')";
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(query.formatted(quoted()))) {
      return row.next() ? Optional.of(row.getString(1)) : Optional.empty();
    }
  }

  /** Gives the version of a schema that has been made on H2. */
  public String versionQuery() {
    return versionQuery(HISTORY);
  }

  /**
   * Applies the scripts up to a version. Of several processes that try at once, one does and the
   * others wait.
   *
   * @throws SQLException with the state 55P03 if a table was in use for more than a moment. The
   *     scripts before that one stay applied, and another call goes on from there
   */
  public void migrate(DataSource database, int version) throws SQLException {
    if (isH2()) {
      runFlyway(database, HISTORY, version);
      return;
    }
    try (Connection connection = database.getConnection()) {
      for (int reached = 0; reached < version; ) reached = advance(connection, version);
    }
  }

  /** Makes the one change without which an older store's lease cannot be taken. */
  public void prepareLease(Connection connection) throws SQLException {
    if (isH2()) return;
    try (SchemaTransaction transaction = new SchemaTransaction(connection)) {
      transaction.execute(helper("begin.sql") + helper("before_lease.sql"));
      transaction.commit();
    }
  }

  /** One script that takes a store from a version to the latest, as {@link #migrate} would. */
  public String ddl(int fromVersion) {
    StringJoiner ddl = new StringJoiner("\n", "begin;\n\n", "\ncommit;\n");
    if (!isH2()) ddl.add(helper("begin.sql"));
    if (fromVersion == 0) ddl.add(helper("history.sql"));
    for (int version = fromVersion + 1; version <= LATEST; version++) {
      String file = SCRIPTS.get(version - 1);
      String description =
          file.substring(file.indexOf("__") + 2, file.indexOf('.')).replace('_', ' ');
      ddl.add(withSchema(text(flavour, file)));
      ddl.add(
          helper("applied.sql")
              .replace("${version}", String.valueOf(version))
              .replace("${description}", description)
              .replace("${script}", file)
              .replace("${checksum}", String.valueOf(checksum(file))));
    }
    return ddl.toString();
  }

  /**
   * Makes the whole schema, or else applies one script, so that no script's locks are held while
   * the next one runs. Returns the version that the schema then has.
   */
  private int advance(Connection connection, int target) throws SQLException {
    try (SchemaTransaction transaction = new SchemaTransaction(connection)) {
      transaction.execute(helper("begin.sql"));
      int found = version(connection);
      if (found >= target) return found;
      if (found == 0) transaction.execute(helper("history.sql"));
      int next = found == 0 ? target : found + 1;
      runFlyway(transaction.forFlyway(), history(connection), next);
      transaction.commit();
      return next;
    }
  }

  private void runFlyway(DataSource database, String history, int version) throws SQLException {
    FluentConfiguration flyway =
        Flyway.configure(Schema.class.getClassLoader())
            .dataSource(database)
            .schemas(name)
            .table(history)
            .locations("classpath:" + FOLDER + flavour)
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

  private boolean isH2() {
    return flavour.equals("h2");
  }

  private boolean has(Connection connection, String table) throws SQLException {
    DatabaseMetaData catalogue = connection.getMetaData();
    String underscore = catalogue.getSearchStringEscape() + "_";
    try (ResultSet tables =
        catalogue.getTables(
            null, name.replace("_", underscore), table.replace("_", underscore), null)) {
      return tables.next();
    }
  }

  private String versionQuery(String history) {
    return "select max(cast(version as integer)) from %s.%s where success"
        .formatted(quoted(), history);
  }

  /** A script that has no version, and so may change in any release. */
  private String helper(String file) {
    return withSchema(text(isH2() ? "h2" : "postgresql", file));
  }

  private String withSchema(String script) {
    return script.replace("${schema}", quoted());
  }

  /** Flyway's checksum, against which it checks the scripts before a later upgrade. */
  private int checksum(String file) {
    CRC32 crc = new CRC32();
    text(flavour, file).lines().forEach(line -> crc.update(line.getBytes(UTF_8)));
    return (int) crc.getValue();
  }

  private static String text(String folder, String file) {
    try (InputStream in = Schema.class.getResourceAsStream("/" + FOLDER + folder + "/" + file)) {
      return new String(requireNonNull(in, file).readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
