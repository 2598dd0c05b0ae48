package io.letomq.jdbc.internal.lease;

import static io.letomq.jdbc.internal.Tables.STORE_COMMITS;
import static io.letomq.jdbc.internal.Tables.STORE_LEASE;
import static io.letomq.jdbc.internal.Tables.STORE_OWNER;
import static io.letomq.jdbc.internal.Tables.STORE_STANDBYS;

import io.letomq.core.store.StoredRecord;
import io.letomq.jdbc.internal.database.Database;
import io.letomq.jdbc.internal.database.LockSet;
import io.letomq.jdbc.internal.database.RecordReader;
import io.letomq.jdbc.spi.Dialect;
import io.letomq.jdbc.spi.Jdbc;
import io.letomq.jdbc.spi.LockControl;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The lease's statements. The connection stays the caller's. */
public final class JdbcLeaseSession implements LeaseSession {
  private static final Logger LOG = LoggerFactory.getLogger(JdbcLeaseSession.class);

  private final Database database;
  private final LocalNode node;
  private final Connection connection;
  private boolean seesSessions = true;

  public JdbcLeaseSession(Database database, LocalNode node, Connection connection) {
    this.database = database;
    this.node = node;
    this.connection = connection;
  }

  @Override
  public Optional<LeaseState> look() throws SQLException {
    try {
      return read(
          LockSet.LEASE, seesSessions ? JdbcLeaseSession::state : JdbcLeaseSession::blindState);
    } catch (SQLException error) {
      if (!seesSessions || database.errors().classify(error) != Dialect.Fault.FORBIDDEN)
        throw error;
      Jdbc.rollBack(connection);
      Optional<LeaseState> seen = read(LockSet.LEASE, JdbcLeaseSession::blindState);
      seesSessions = false;
      LOG.info(
          "This node works, but replaces a killed one only after ha.lease: {}",
          Jdbc.summary(error));
      return seen;
    }
  }

  @Override
  public Optional<Boolean> compareAndTake(LeaseState seen) throws SQLException {
    String session = database.dialect().sessionOf(connection);
    return change((sql, unused) -> compareAndSet(sql, seen, session));
  }

  @Override
  public boolean hasPreferredStandby(OffsetDateTime seenAfter) throws SQLException {
    Condition preferred = STORE_STANDBYS.PREFERRED.isTrue();
    return read(LockSet.STANDBYS, sql -> !standbys(sql, preferred, seenAfter::isBefore).isEmpty())
        .orElse(false);
  }

  @Override
  public Optional<String> addressOf(long token) throws SQLException {
    return read(
        LockSet.STANDBYS,
        sql ->
            sql.select(STORE_STANDBYS.ADDRESS)
                .from(STORE_STANDBYS)
                .where(STORE_STANDBYS.TOKEN.eq(token))
                .fetchOptional(STORE_STANDBYS.ADDRESS)
                .orElse(""));
  }

  @Override
  public Optional<List<StoredRecord>> records(String space, String afterKey, int maxCount)
      throws SQLException {
    try {
      return read(LockSet.RECORDS, sql -> RecordReader.read(sql, space, afterKey, maxCount));
    } catch (SQLException error) {
      // A standby needs only the lease's tables, and a later release may change any other.
      if (database.errors().classify(error) == Dialect.Fault.TRANSIENT) throw error;
      Jdbc.rollBack(connection);
      return Optional.empty();
    }
  }

  @Override
  public void signIn() throws SQLException {
    change((sql, unused) -> replaceOwnRow(sql, node.address(), node.preferred(), node.leaseMs()));
  }

  @Override
  public void signOut() throws SQLException {
    change((sql, unused) -> deleteOwnRow(sql));
  }

  @Override
  public boolean isUnderMaintenance() throws SQLException {
    return database.isUnderMaintenance(connection);
  }

  @Override
  public List<LockControl.Writer> writers() throws SQLException {
    return database.dialect().locks().writers(connection);
  }

  @Override
  public boolean evict(LockControl.Writer writer) throws SQLException {
    return database.dialect().locks().evict(connection, writer);
  }

  private <T> Optional<T> read(LockSet tables, Function<DSLContext, T> query) throws SQLException {
    return database.unlessBlocked(
        connection, () -> database.snapshot(connection, tables, (sql, unused) -> query.apply(sql)));
  }

  private <T> Optional<T> change(Database.Work<T> work) throws SQLException {
    return database.unlessBlocked(connection, () -> database.changeLease(connection, work));
  }

  private boolean compareAndSet(DSLContext sql, LeaseState seen, @Nullable String session)
      throws SQLException {
    // Waits for a commit that has passed the fence.
    int updated =
        sql.update(STORE_OWNER)
            .set(STORE_OWNER.EPOCH, seen.epoch() + 1)
            .set(STORE_OWNER.OWNER_TOKEN, node.token())
            .set(STORE_OWNER.NODE_NAME, node.name())
            .set(STORE_OWNER.LEASE_MS, node.leaseMs())
            .set(STORE_OWNER.RELEASED, false)
            .where(STORE_OWNER.EPOCH.eq(seen.epoch()))
            .execute();
    if (updated == 0 || sql.fetchExists(STORE_COMMITS, STORE_COMMITS.N.gt(seen.lastCommit()))) {
      connection.rollback();
      return false;
    }
    sql.insertInto(STORE_COMMITS, STORE_COMMITS.N, STORE_COMMITS.SESSION)
        .values(seen.lastCommit() + 1, session)
        .execute();
    OffsetDateTime longAgo = seen.committedAt().minusHours(1);
    List<Long> gone = standbys(sql, DSL.noCondition(), longAgo::isAfter);
    sql.deleteFrom(STORE_STANDBYS)
        .where(STORE_STANDBYS.TOKEN.eq(node.token()).or(STORE_STANDBYS.TOKEN.in(gone)))
        .execute();
    // Tells standbys the owner's address. With no lease, no release takes the row for a standby.
    if (node.standsBy()) replaceOwnRow(sql, node.addressesAsOwner(), false, 0);
    return true;
  }

  /** Their tokens. Times are compared here, since not every database takes one with an offset. */
  private static List<Long> standbys(
      DSLContext sql, Condition wanted, Predicate<OffsetDateTime> lastSeen) {
    return sql
        .select(STORE_STANDBYS.TOKEN, STORE_STANDBYS.LAST_SEEN_AT)
        .from(STORE_STANDBYS)
        .where(wanted)
        .fetch()
        .stream()
        .filter(row -> lastSeen.test(row.value2()))
        .map(row -> row.value1())
        .toList();
  }

  private static LeaseState state(DSLContext sql) {
    return sql.select(
            STORE_LEASE.EPOCH,
            STORE_LEASE.OWNER_TOKEN,
            STORE_LEASE.NODE_NAME,
            STORE_LEASE.LEASE_MS,
            STORE_LEASE.RELEASED,
            STORE_LEASE.LAST_COMMIT,
            STORE_LEASE.COMMITTED_AT,
            STORE_LEASE.QUIET_MS,
            STORE_LEASE.MAY_BE_CONNECTED)
        .from(STORE_LEASE)
        .fetchSingle(org.jooq.Records.mapping(LeaseState::new));
  }

  /** Without the view, which needs the database's list of sessions. */
  private static LeaseState blindState(DSLContext sql) {
    return sql.select(
            STORE_OWNER.EPOCH,
            STORE_OWNER.OWNER_TOKEN,
            STORE_OWNER.NODE_NAME,
            STORE_OWNER.LEASE_MS,
            STORE_OWNER.RELEASED,
            STORE_COMMITS.N,
            STORE_COMMITS.COMMITTED_AT,
            DSL.inline(0L),
            DSL.inline(true))
        .from(STORE_OWNER, STORE_COMMITS)
        .orderBy(STORE_COMMITS.N.desc())
        .limit(1)
        .fetchSingle(org.jooq.Records.mapping(LeaseState::new));
  }

  private int replaceOwnRow(DSLContext sql, String address, boolean preferred, long leaseMs) {
    deleteOwnRow(sql);
    return sql.insertInto(STORE_STANDBYS)
        .set(STORE_STANDBYS.TOKEN, node.token())
        .set(STORE_STANDBYS.NODE_NAME, node.name())
        .set(STORE_STANDBYS.ADDRESS, address)
        .set(STORE_STANDBYS.PREFERRED, preferred)
        .set(STORE_STANDBYS.LEASE_MS, leaseMs)
        .set(
            STORE_STANDBYS.LAST_SEEN_AT,
            DSL.field(database.dialect().currentTimeSql(), OffsetDateTime.class))
        .execute();
  }

  private int deleteOwnRow(DSLContext sql) {
    return sql.deleteFrom(STORE_STANDBYS).where(STORE_STANDBYS.TOKEN.eq(node.token())).execute();
  }
}
