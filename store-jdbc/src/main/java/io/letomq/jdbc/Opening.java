package io.letomq.jdbc;

import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreContext;
import io.letomq.core.store.StoreException;
import io.letomq.migrations.schema.Schema;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a store: waits for its database, makes its schema, wins the lease and only then upgrades.
 */
final class Opening {
  private static final Logger LOG = LoggerFactory.getLogger(Opening.class);
  private static final long RETRY_MS = 250;

  private final StoreContext context;
  private final Database database;
  private final Dialect dialect;
  private final Node node;
  private final AtomicLong highestCommit;
  private final boolean isReopening;
  private final Lease lease;
  private final SchemaUpgrade upgrade;
  private String lastComplaint = "";

  Opening(StoreContext context, Map<String, AtomicLong> highestCommits) {
    this.context = context;
    database = new Database(context.settings(), context.instance(), context.purpose().mayCreate());
    dialect = database.dialect();
    node = Node.of(context);
    highestCommit = highestCommits.computeIfAbsent(database.toString(), unused -> new AtomicLong());
    isReopening = highestCommit.get() > 0;
    lease = new Lease(database, node, context.listener(), highestCommit);
    upgrade = new SchemaUpgrade(database);
  }

  StorageManager open() throws InterruptedException {
    while (true) {
      try {
        return attempt();
      } catch (SQLException error) {
        if (!isWorthWaitingFor(error)) throw database.explain(error);
        String complaint = database.diagnose(error);
        if (!complaint.equals(lastComplaint))
          LOG.warn("Waiting for {}: {}", dialect.location(), complaint);
        lastComplaint = complaint;
        Thread.sleep(RETRY_MS);
      } catch (StoreException failure) {
        if (failure.kind() != StoreException.Kind.SUPERSEDED) throw failure;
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
      case REFUSED, FORBIDDEN -> serves && (isReopening || lease.hasStoodBy());
      case IN_USE, FATAL -> false;
    };
  }

  private StorageManager attempt() throws SQLException, InterruptedException {
    Connection connection = dialect.connect();
    Committer committer;
    int version;
    try {
      String durability = dialect.vet(connection);
      if (usableVersion(connection) == 0) upgrade.run(() -> true);
      if (upgrades()) upgrade.awaitRights(connection, node.standsBy());
      Lease.Claim claim;
      do {
        claim = lease.await(connection);
        // The live node may have upgraded the schema while this one stood by.
        version = usableVersion(connection);
      } while ((version < Schema.LATEST && !upgrade.prepareLease(connection))
          || !lease.take(connection, claim));
      Tenure tenure = claim.tenure(node);
      committer = new Committer(database, node, tenure, connection, context.listener());
      if (context.purpose() == StoreContext.Purpose.SERVE)
        LOG.info("Took {} at epoch {}: {}", database, tenure.epoch(), durability);
    } catch (SQLException | InterruptedException | RuntimeException failure) {
      Database.discard(connection);
      throw failure;
    }
    committer.ended().thenRun(() -> highestCommit.set(committer.lastCommit()));
    try {
      // Proves the takeover durable, on the synchronous replica too.
      Futures.await(committer.start());
      if (version < Schema.LATEST && upgrades()) upgrade.run(() -> !committer.ended().isDone());
      return new JdbcStore(context, database, node, committer);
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
    database.requireKnown(version);
    if (version == 0 && !context.purpose().mayCreate()) {
      throw new StoreException(
          StoreException.Kind.MISCONFIGURED,
          "There is no store in %s. Check store.url and store.schema.".formatted(database));
    }
    return version;
  }
}
