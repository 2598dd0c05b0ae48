package io.letomq.jdbc.internal.postgres;

import static java.util.Objects.requireNonNull;

import io.letomq.jdbc.spi.Check;
import io.letomq.jdbc.spi.Finding;
import io.letomq.migrations.schema.Schema;
import io.letomq.migrations.schema.Scripts;
import java.sql.Array;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.postgresql.util.PSQLException;

/** Looks at a PostgreSQL database as the broker's role sees it, in read-only transactions. */
final class PostgresDoctor {
  private static final Scripts CHECKS = new Scripts(PostgresDoctor.class, "doctor", List.of());
  private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{(\\w+)}");

  /** Stands in for a snapshot's age in time, where the store's commits cannot date it. */
  private static final long OLD_AGE_IN_TRANSACTIONS = 100_000;

  private static final String BEGIN =
      """
      set transaction isolation level read committed, read only;
      set local statement_timeout = '8s'; set local lock_timeout = '500ms'; set local idle_in_transaction_session_timeout = '30s';
      select set_config(name, '0', true) from pg_settings where name = 'transaction_timeout'""";

  private final Connection connection;
  private final Schema schema;
  private final Map<String, String> placeholders = new HashMap<>();

  private interface Inspection<T> {
    T run(Statement statement) throws SQLException;
  }

  /**
   * Takes the connection over; close it afterwards.
   *
   * @param pooled whether a pooler stands in between
   * @param oldSnapshotMs from when a transaction counts as old
   */
  PostgresDoctor(Connection connection, Schema schema, boolean pooled, long oldSnapshotMs)
      throws SQLException {
    this.connection = connection;
    this.schema = schema;
    connection.setAutoCommit(false);
    // Whatever keeps these from being read is a finding of its own.
    String history = read(unused -> schema.history(connection), unused -> {}).orElse("");
    int version = read(unused -> schema.version(connection), unused -> {}).orElse(-1);
    long oldAge =
        read(statement -> ageOfCommitBefore(statement, oldSnapshotMs), unused -> {})
            .orElse(OLD_AGE_IN_TRANSACTIONS);
    placeholders.put("schema", schema.name());
    placeholders.put("history", history);
    placeholders.put("version", "" + version);
    placeholders.put("latest", "" + schema.latest());
    placeholders.put("relations", relations(version == 0 ? "" : history));
    placeholders.put("unneeded", array(StoreObjects.OWNER_TABLES));
    placeholders.put("functions", array(StoreObjects.BROKER_FUNCTIONS));
    placeholders.put("pooled", "" + pooled);
    placeholders.put("old_ms", "" + oldSnapshotMs);
    placeholders.put("old_age", "" + oldAge);
  }

  List<Finding> run(Set<Check> checks) throws SQLException {
    List<Finding> findings = new ArrayList<>();
    for (Check check : Check.values()) {
      if (!checks.contains(check)) continue;
      Consumer<String> skip =
          cause ->
              findings.add(
                  new Finding(
                      check,
                      Finding.Severity.NOTE,
                      "A part of this check was skipped: %s.".formatted(cause),
                      List.of()));
      for (String query : queries(check))
        read(statement -> findings(check, statement, query), skip).ifPresent(findings::addAll);
    }
    return findings;
  }

  /**
   * Each check has a file of queries, whose rows are findings: a severity, a text and an array of
   * statements. A blank line parts them, so that one which the role may not run does not stop the
   * others.
   */
  private static List<String> queries(Check check) {
    return List.of(CHECKS.text(check + ".sql").split("\\r?\\n\\r?\\n"));
  }

  private List<Finding> findings(Check check, Statement statement, String query)
      throws SQLException {
    String filled =
        PLACEHOLDER
            .matcher(query)
            .replaceAll(
                name -> Matcher.quoteReplacement(requireNonNull(placeholders.get(name.group(1)))));
    List<Finding> findings = new ArrayList<>();
    for (ResultSet rows = statement.executeQuery(filled); rows.next(); ) {
      Array sql = rows.getArray(3);
      findings.add(
          new Finding(
              check,
              Finding.Severity.valueOf(rows.getString(1)),
              rows.getString(2),
              sql == null ? List.of() : List.of((String[]) sql.getArray())));
    }
    return findings;
  }

  /** How many transactions have begun since the store's last commit before so long ago. */
  private long ageOfCommitBefore(Statement statement, long ms) throws SQLException {
    ResultSet row =
        statement.executeQuery(
            "select least(min(age(xmin)), %d) from %s.store_commits where committed_at < now() - %d * interval '1 ms'"
                .formatted(OLD_AGE_IN_TRANSACTIONS, schema.quoted(), ms));
    row.next();
    return row.getLong(1);
  }

  /** A query for the store's rows of pg_class, each with the name that a statement would use. */
  private String relations(String history) {
    List<String> names = new ArrayList<>(StoreObjects.BROKER_TABLES);
    names.addAll(StoreObjects.BROKER_VIEWS);
    names.addAll(StoreObjects.OWNER_TABLES);
    if (!history.isEmpty()) names.add(history);
    return """
        select *, format('%%I.%%I', '%s', relname) as name from pg_class
        where relnamespace = to_regnamespace('%s') and relname = any ('%s')"""
        .formatted(schema.name(), schema.quoted(), array(names));
  }

  private static String array(List<String> names) {
    return "{" + String.join(",", names) + "}";
  }

  /** Empty if the server refuses the read, or does not finish it soon. */
  private <T> Optional<T> read(Inspection<T> read, Consumer<String> onRefusal) throws SQLException {
    Optional<T> result = Optional.empty();
    try (Statement statement = connection.createStatement()) {
      statement.execute(BEGIN);
      result = Optional.of(read.run(statement));
    } catch (PSQLException error) {
      var refusal = error.getServerErrorMessage();
      if (refusal == null || connection.isClosed() || "FATAL".equals(refusal.getSeverity()))
        throw error;
      onRefusal.accept(String.valueOf(refusal.getMessage()));
    }
    connection.rollback();
    return result;
  }
}
