package io.letomq.jdbc.internal.postgres;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.letomq.jdbc.spi.Dialect;
import io.letomq.jdbc.spi.Jdbc;
import io.letomq.jdbc.spi.LockControl;
import io.letomq.jdbc.spi.Vacuuming;
import io.letomq.migrations.schema.Schema;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Looks at the server's sessions, and ends stalled ones. A managed database may withhold any of
 * this, so the store does without what it is refused, and says so once.
 */
public final class PostgresSessions implements LockControl, Vacuuming {
  private static final Logger LOG = LoggerFactory.getLogger(PostgresSessions.class);

  /** insufficient_privilege, undefined_function, undefined_table, feature_not_supported. */
  private static final Set<String> WITHHELD = Set.of("42501", "42883", "42P01", "0A000");

  /**
   * After ALTER ROLE … SET role, the server shows and ends the login's sessions only for the login
   * itself. The statements of one string share a transaction, which this does not outlast.
   */
  private static final String AS_LOGIN = "select set_config('role', 'none', true);";

  private static final String NO_GIVING_WAY = "cannot see who waits for an export or a move";
  private static final String NO_SNAPSHOT_WARNING = "cannot name every holder of an old snapshot";

  private static final List<String> SNAPSHOT_HOLDERS =
      List.of(
          """
          select format('the session with pid %s (role %s, application "%s")', pid, usename, application_name), coalesce(backend_xmin, backend_xid)
          from pg_stat_activity
          where pid <> pg_backend_pid() and usename is not null and (datname is null or datname = current_database())
            and pid not in (select pid from pg_stat_progress_vacuum)""",
          "select format('the replication slot %s', slot_name), xmin from pg_replication_slots",
          "select format('the prepared transaction %L', gid), transaction from pg_prepared_xacts where database = current_database()");

  private final Schema schema;
  private final Set<String> reported = ConcurrentHashMap.newKeySet();

  /** Not asked again, since each refusal is a line in the server's log. */
  private final Set<String> withheldHolders = ConcurrentHashMap.newKeySet();

  public PostgresSessions(Schema schema) {
    this.schema = schema;
  }

  /** A pooler makes up the process id that it greets with. */
  public boolean isPooled(Connection connection) throws SQLException {
    int greetedWith = connection.unwrap(PGConnection.class).getBackendPID();
    return ask(connection, "select 1 where pg_backend_pid() = " + greetedWith, "assumes a pooler")
        .isEmpty();
  }

  /**
   * A tight limit may have been chosen to fit what a pair of nodes cannot do without. The functions
   * are those with which a commit awaits its turn.
   */
  boolean allowsOverlap(Connection connection) throws SQLException {
    String roomy =
        """
        select 1 from pg_roles r, pg_database d where r.rolname = session_user and d.datname = current_database()
          and least(nullif(r.rolconnlimit, -1), nullif(d.datconnlimit, -1), current_setting('max_connections')::integer) >= 32
          and has_function_privilege('pg_advisory_xact_lock(bigint)', 'execute')
          and has_function_privilege('pg_advisory_xact_lock_shared(bigint)', 'execute')
          and has_function_privilege('pg_sleep(double precision)', 'execute')""";
    return !ask(connection, roomy, "sends one commit at a time").isEmpty();
  }

  /** See {@link Dialect#sessionOf}. The connection must not be pooled. */
  @Nullable String nameOf(Connection connection) throws SQLException {
    String own =
        "select pid || '/' || extract(epoch from backend_start) from pg_stat_get_activity(pg_backend_pid())";
    List<String> names =
        ask(connection, AS_LOGIN + own, "is replaced only after ha.lease if it is killed");
    return names.isEmpty() ? null : names.get(0);
  }

  /**
   * One that waits for a synchronous replica is left out: it is not stalled, and nobody else could
   * commit either.
   */
  @Override
  public List<Writer> writers(Connection connection) throws SQLException {
    String pastTheFence =
        """
        select pid || ' ' || virtualtransaction from pg_locks
        where granted and pid <> pg_backend_pid()
          and database = (select oid from pg_database where datname = current_database())
          and (relation, mode) in (('%1$s.store_owner'::regclass, 'RowShareLock'), ('%1$s.store_commits'::regclass, 'RowExclusiveLock'))
        group by pid, virtualtransaction having count(*) = 2"""
            .formatted(schema.quoted());
    List<String> found =
        ask(connection, pastTheFence, "cannot find a session that stalls within a commit");
    if (found.isEmpty()) return List.of();
    List<String> replicating =
        ask(
            connection,
            AS_LOGIN + "select pid from pg_stat_activity where wait_event = 'SyncRep'",
            "cannot tell a stalled commit from one that waits for a replica");
    return found.stream()
        .map(row -> row.split(" ", 2))
        .filter(cells -> !replicating.contains(cells[0]))
        .map(cells -> new Writer(Integer.parseInt(cells[0]), cells[1]))
        .toList();
  }

  @Override
  public Optional<String> waiter(Connection connection) throws SQLException {
    // A refusal would end the transaction. The savepoint alone keeps it from counting as idle.
    Savepoint before = connection.setSavepoint();
    String blocked =
        "select 'the database session ' || pid from pg_locks where not granted and pg_backend_pid() = any(pg_blocking_pids(pid))";
    List<String> waiters =
        reported.contains(NO_GIVING_WAY) ? List.of() : ask(connection, blocked, NO_GIVING_WAY);
    connection.rollback(before);
    connection.releaseSavepoint(before);
    return waiters.stream().findFirst();
  }

  /** The right may be the current role's or the login's, and may be granted at any time. */
  @Override
  public boolean evict(Connection connection, Writer writer) throws SQLException {
    String terminate = "select pg_terminate_backend(" + writer.pid() + ")";
    String refusal = "";
    for (String statement : List.of(terminate, AS_LOGIN + terminate)) {
      try {
        rows(connection, statement);
        LOG.warn("Ended the database session {}, which had stalled within a commit", writer.pid());
        return true;
      } catch (SQLException error) {
        if (!isWithheld(error)) throw error;
        refusal = Jdbc.summary(error);
      }
    }
    if (reported.add(writer.toString())) {
      LOG.warn(
          "Waiting for the database session {}, which has stalled within a commit and which this role may not end: {}. "
              + "Run '{}' as an administrator, or grant this role pg_signal_backend and the use of pg_terminate_backend.",
          writer.pid(),
          refusal,
          terminate);
    }
    return false;
  }

  @Override
  public Optional<String> vacuumSql(Connection connection) throws SQLException {
    String ownership =
        "select 1 from pg_class where oid = '%s.store_entries'::regclass and pg_has_role(relowner, 'usage')";
    String vacuum =
        "vacuum (skip_locked) %1$s.store_entries, %1$s.store_shared_messages, %1$s.store_claims";
    return rows(connection, ownership.formatted(schema.quoted())).isEmpty()
        ? Optional.empty()
        : Optional.of(vacuum.formatted(schema.quoted()));
  }

  @Override
  public Optional<String> oldestSnapshot(Connection connection) throws SQLException {
    List<String> holders = new ArrayList<>();
    for (String source : SNAPSHOT_HOLDERS) {
      if (withheldHolders.contains(source)) continue;
      String oldest =
          """
          select age(horizon) || ' ' || holder || ', at transaction ' || horizon from (%s) holders (holder, horizon)
          where horizon is not null order by age(horizon) desc, holder limit 1"""
              .formatted(source);
      try {
        holders.addAll(rows(connection, oldest));
      } catch (SQLException error) {
        doWithout(error, NO_SNAPSHOT_WARNING);
        withheldHolders.add(source);
      }
    }
    return holders.stream()
        .map(row -> row.split(" ", 2))
        .max(Comparator.comparingLong(cells -> Long.parseLong(cells[0])))
        .map(cells -> cells[1]);
  }

  /** An index can be locked without its table, and only planning a query waits for that. */
  @Override
  public void lockAsForCommit(Connection connection, List<String> tables) throws SQLException {
    rows(
        connection,
        tables.stream()
            .map(
                table ->
                    "lock table %1$s in row exclusive mode; select from %1$s limit 0"
                        .formatted(table))
            .collect(joining(";")));
  }

  /** Empty if the server withholds what the query needs. */
  private List<String> ask(Connection connection, String query, String consequence)
      throws SQLException {
    try {
      return rows(connection, query);
    } catch (SQLException error) {
      doWithout(error, consequence);
      return List.of();
    }
  }

  private void doWithout(SQLException error, String consequence) throws SQLException {
    if (!isWithheld(error)) throw error;
    if (reported.add(consequence))
      LOG.info("This node works, but {}: {}", consequence, Jdbc.summary(error));
  }

  private static boolean isWithheld(SQLException error) {
    return WITHHELD.contains(requireNonNullElse(error.getSQLState(), ""));
  }

  /** The values, other than null, in the first column of the last statement's result. */
  private static List<String> rows(Connection connection, String queries) throws SQLException {
    List<String> values = new ArrayList<>();
    try (Statement statement = connection.createStatement()) {
      for (boolean more = statement.execute(queries); more; more = statement.getMoreResults()) {
        values.clear();
        for (ResultSet rows = statement.getResultSet(); rows.next(); ) {
          String value = rows.getString(1);
          if (value != null) values.add(value);
        }
      }
    }
    return values;
  }
}
