package io.letomq.jdbc.internal.postgres;

import io.letomq.migrations.schema.Schema;
import io.letomq.migrations.schema.Scripts;
import io.letomq.migrations.schema.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import javax.sql.DataSource;

/** A schema in PostgreSQL, where a script is a transaction that gives way to the application's. */
public class PostgresSchema extends Schema {
  public PostgresSchema(String name) {
    this(Scripts.POSTGRESQL, name);
  }

  PostgresSchema(Scripts scripts, String name) {
    super(scripts, name);
  }

  @Override
  public Optional<String> otherOwner(Connection connection) throws SQLException {
    String query =
        "select pg_get_userbyid(relowner) from pg_class where oid = '%s.store_owner'::regclass and not pg_has_role(relowner, 'usage')";
    return Sql.text(connection, query.formatted(quoted()));
  }

  /**
   * @throws SQLException with the state 55P03 if a table was in use for more than a moment
   */
  @Override
  public void migrate(DataSource database, int version) throws SQLException {
    try (Connection connection = database.getConnection()) {
      for (int reached = 0; reached < version; ) reached = advance(connection, version);
    }
  }

  @Override
  public void prepareLease(Connection connection) throws SQLException {
    try (SchemaTransaction transaction = new SchemaTransaction(connection)) {
      transaction.execute(helper("begin.sql") + helper("before_lease.sql"));
      transaction.commit();
    }
  }

  @Override
  protected String statements(int fromVersion) {
    return helper("begin.sql") + "\n" + super.statements(fromVersion);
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
      int next = found == 0 ? target : versionAfter(found);
      runFlyway(transaction.forFlyway(), history(connection), next);
      transaction.commit();
      return next;
    }
  }

  /** A script that has no version, and so may change in any release. */
  private String helper(String file) {
    return withName(Scripts.POSTGRESQL.text(file));
  }
}
