package io.letomq.jdbc.internal.mariadb;

import io.letomq.migrations.schema.Schema;
import io.letomq.migrations.schema.Scripts;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Pattern;
import javax.sql.DataSource;

/**
 * The store's tables in a database that an application may share. DDL commits at once here, so
 * every script can be run again from its start.
 */
final class MariaDbSchema extends Schema {
  static final Scripts SCRIPTS =
      new Scripts(
          MariaDbSchema.class,
          "scripts",
          List.of("V1__tables.sql", "V2__views.sql", "V3__send.sql", "V4__consume.sql"));

  private static final int FIRST_WHOLE_VERSION = 4;
  private static final Pattern CREATION =
      Pattern.compile(
          "(?m)^create (?:or replace )?(?:algorithm = \\w+ )?(table|view|procedure) (?:if not exists )?(\\w+)");

  MariaDbSchema(String database) {
    super(SCRIPTS, database);
  }

  /** What the scripts make of one kind: table, view or procedure. */
  static List<String> objects(String kind) {
    return SCRIPTS.files().stream()
        .flatMap(file -> CREATION.matcher(SCRIPTS.text(file)).results())
        .filter(creation -> creation.group(1).equals(kind))
        .map(creation -> creation.group(2))
        .distinct()
        .toList();
  }

  /** A query for the objects in this database that bear a name of the store's. */
  static String namesInUse() {
    String relations =
        String.join("', '", objects("table")) + "', '" + String.join("', '", objects("view"));
    return """
        select table_name as name from information_schema.tables where table_schema = database() and table_name in ('%s')
        union all
        select routine_name from information_schema.routines where routine_schema = database() and routine_name in ('%s')"""
        .formatted(relations, String.join("', '", objects("procedure")));
  }

  /** Flyway's usual table is the application's. */
  @Override
  public String history(Connection connection) {
    return GUEST_HISTORY;
  }

  @Override
  public boolean has(Connection connection, String table) throws SQLException {
    return MariaDbSql.number(
            connection,
            "select count(*) from information_schema.tables where table_schema = database() and table_name = ?",
            table)
        > 0;
  }

  /** A schema that a kill left half made counts as none, since no lease can be taken in it. */
  @Override
  public int version(Connection connection) throws SQLException {
    int version = super.version(connection);
    return version < FIRST_WHOLE_VERSION ? 0 : version;
  }

  @Override
  public void migrate(DataSource database, int version) throws SQLException {
    try (Connection guard = database.getConnection()) {
      String lock = "select get_lock(concat('leto.schema.', hex(crc32(database()))), 2)";
      while (MariaDbSql.number(guard, lock) != 1) {
        if (Thread.currentThread().isInterrupted())
          throw MariaDbErrors.unfit("the wait for another node's upgrade was interrupted");
      }
      if (version(guard) >= version) return;
      MariaDbSql.execute(guard, script("history.sql"));
      MariaDbSql.execute(guard, "delete from " + GUEST_HISTORY + " where not success");
      runFlyway(database, GUEST_HISTORY, version);
    }
  }

  /** Its first query fails, with "more than 1 row", rather than let an application's object go. */
  @Override
  public String ddl(int fromVersion) {
    String start = "use " + MariaDbSql.quoted(name()) + ";\n\n";
    if (fromVersion == 0) {
      start +=
          "-- This fails if the database already has something with a name of the store's.\n"
              + "set @names_are_free = (select 'yes' union all\n"
              + namesInUse()
              + ");\n\n";
    }
    return start + statements(fromVersion);
  }
}
