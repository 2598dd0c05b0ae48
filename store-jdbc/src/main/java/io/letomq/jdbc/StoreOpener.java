package io.letomq.jdbc;

import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreContext;
import io.letomq.core.store.StoreException;
import io.letomq.jdbc.internal.database.Database;
import io.letomq.jdbc.internal.database.Futures;
import io.letomq.jdbc.internal.database.StoreClock;
import io.letomq.jdbc.internal.lease.JdbcLeaseSession;
import io.letomq.jdbc.internal.lease.Lease;
import io.letomq.jdbc.internal.lease.LeaseSession;
import io.letomq.jdbc.internal.lease.LeaseState;
import io.letomq.jdbc.internal.lease.LeaseTerm;
import io.letomq.jdbc.internal.lease.LocalNode;
import io.letomq.jdbc.internal.write.CommitPipeline;
import io.letomq.jdbc.internal.write.Committer;
import io.letomq.jdbc.internal.write.JdbcCommitSession;
import io.letomq.jdbc.internal.write.RealCommitThreads;
import io.letomq.jdbc.spi.ClaimProbe;
import io.letomq.jdbc.spi.Dialect;
import io.letomq.jdbc.spi.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a store: waits for its database, makes its schema, wins the lease and only then upgrades.
 */
final class StoreOpener {
  private static final Logger LOG = LoggerFactory.getLogger(StoreOpener.class);
  private static final long RETRY_MS = 250;
  private static final String CONNECTION_REJECTED = "08004";

  private final StoreContext context;
  private final Database database;
  private final Dialect dialect;
  private final LocalNode node;
  private final AtomicLong highestCommit;
  private final boolean isReopening;
  private final Lease lease;
  private final SchemaUpgrade upgrade;
  private String lastComplaint = "";

  StoreOpener(StoreContext context, Map<String, AtomicLong> highestCommits) {
    this.context = context;
    database = new Database(context.settings(), context.instance(), context.purpose().mayCreate());
    dialect = database.dialect();
    node = LocalNode.of(context);
    highestCommit = highestCommits.computeIfAbsent(database.toString(), unused -> new AtomicLong());
    isReopening = highestCommit.get() > 0;
    lease =
        new Lease(database.errors(), node, context.listener(), highestCommit, StoreClock.SYSTEM);
    upgrade = new SchemaUpgrade(database);
  }

  StorageManager open() throws InterruptedException {
    while (true) {
      try {
        return attempt();
      } catch (SQLException error) {
        if (!isWorthWaitingFor(error)) throw database.errors().explain(error);
        context.listener().opening(dialect.classify(error) == Dialect.Fault.BLOCKED);
        String complaint = database.errors().diagnose(error);
        if (!complaint.equals(lastComplaint))
          LOG.warn("Waiting for {}: {}", dialect.location(), complaint);
        lastComplaint = complaint;
        Thread.sleep(RETRY_MS);
      } catch (StoreException failure) {
        if (failure.problem() != StoreException.Problem.SUPERSEDED) throw failure;
        LOG.warn("{}", failure.getMessage());
      }
    }
  }

  /** At a node's first start, a refused login or right is a mistake that should be seen at once. */
  private boolean isWorthWaitingFor(SQLException error) {
    boolean serves = context.purpose() == StoreContext.Purpose.SERVE;
    return switch (dialect.classify(error)) {
      case BLOCKED -> true;
      case TRANSIENT, FULL -> serves;
      case REFUSED, FORBIDDEN -> hasBeenHere();
      case IN_USE, FATAL -> false;
    };
  }

  private boolean hasBeenHere() {
    return context.purpose() == StoreContext.Purpose.SERVE && (isReopening || lease.hasStoodBy());
  }

  /** A setting that has gone wrong under a running node is waited out, like an outage. */
  private String vet(Connection connection) throws SQLException {
    try {
      return dialect.vet(connection);
    } catch (StoreException unfit) {
      if (!hasBeenHere()) throw unfit;
      throw new SQLException(unfit.getMessage(), CONNECTION_REJECTED, unfit);
    }
  }

  private StorageManager attempt() throws SQLException, InterruptedException {
    Connection connection = dialect.connect();
    Committer committer;
    int version;
    boolean isDistant;
    ClaimProbe claims;

    try {
      String durability = vet(connection);
      isDistant =
          context.purpose() == StoreContext.Purpose.SERVE
              && CommitPipeline.isDistant(dialect.overlappableNanos(connection));
      context.listener().opening(true);
      if (usableVersion(connection) == 0) upgrade.run(() -> true);
      if (upgrades()) upgrade.awaitRights(connection, node.standsBy());
      LeaseSession session = new JdbcLeaseSession(database, node, connection);
      LeaseState claim;
      do {
        claim = lease.await(session);
        // The live node may have upgraded the schema while this one stood by.
        version = usableVersion(connection);
      } while ((version < dialect.schema().latest() && !upgrade.prepareLease(connection))
          || !lease.take(session, claim));
      int versionInUse = upgrades() ? dialect.schema().latest() : version;
      claims = dialect.claims(versionInUse).orElse(null);
      LeaseTerm term =
          claim.nextTerm(
              node, dialect.hasPacks(versionInUse), claims != null, dialect.hasReceive());
      committer =
          new Committer(
              database.errors(),
              node,
              term,
              JdbcCommitSession.on(database, connection),
              () -> JdbcCommitSession.on(database, dialect.connect()),
              new RealCommitThreads(),
              context.listener());
      if (context.purpose() == StoreContext.Purpose.SERVE)
        LOG.info("Took {} at epoch {}: {}", database, term.epoch(), durability);
    } catch (SQLException | InterruptedException | RuntimeException failure) {
      Jdbc.discard(connection);
      throw failure;
    }
    committer.ended().thenRun(() -> highestCommit.set(committer.lastCommit()));
    try {
      // Proves the takeover durable, on the synchronous replica too.
      Futures.await(committer.start());
      if (version < dialect.schema().latest() && upgrades())
        upgrade.run(() -> !committer.ended().isDone());
      return new JdbcStore(context, database, node, committer, claims, isDistant);
    } catch (SQLException | InterruptedException | RuntimeException failure) {
      committer.close();
      throw failure;
    }
  }

  /** Every version so far can be read as it is, and its release can then still use it. */
  private boolean upgrades() {
    return context.purpose() != StoreContext.Purpose.READ;
  }

  private int usableVersion(Connection connection) throws SQLException {
    int version = database.changeLease(connection, (sql, own) -> dialect.schema().version(own));
    database.errors().requireKnown(version, dialect.schema().latest());
    if (version == 0 && !context.purpose().mayCreate()) {
      throw new StoreException(
          StoreException.Problem.MISCONFIGURED,
          "There is no store in %s. Check store.url and store.schema.".formatted(database));
    }
    return version;
  }
}
