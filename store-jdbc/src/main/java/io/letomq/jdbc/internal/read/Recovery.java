package io.letomq.jdbc.internal.read;

import static io.letomq.jdbc.internal.Tables.STORE_ADDRESSES;
import static io.letomq.jdbc.internal.Tables.STORE_BRANCHES;
import static io.letomq.jdbc.internal.Tables.STORE_DROPPED_QUEUES;
import static io.letomq.jdbc.internal.Tables.STORE_ENTRIES;
import static io.letomq.jdbc.internal.Tables.STORE_MARK;
import static io.letomq.jdbc.internal.Tables.STORE_OCCUPIED_LANES;
import static io.letomq.jdbc.internal.Tables.STORE_OUTBOX;
import static io.letomq.jdbc.internal.Tables.STORE_QUEUES;
import static io.letomq.jdbc.internal.Tables.STORE_SPACES;

import io.letomq.core.message.MessageFormats;
import io.letomq.core.message.RoutingType;
import io.letomq.core.store.AddressDefinition;
import io.letomq.core.store.Depth;
import io.letomq.core.store.Origin;
import io.letomq.core.store.PreparedBranch;
import io.letomq.core.store.QueueDefinition;
import io.letomq.core.store.RecordSpaces;
import io.letomq.core.store.Recovered;
import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoredRecord;
import io.letomq.jdbc.internal.database.Database;
import io.letomq.jdbc.internal.database.Futures;
import io.letomq.jdbc.internal.database.LockSet;
import io.letomq.jdbc.internal.write.BinaryColumns;
import io.letomq.jdbc.internal.write.Committer;
import io.letomq.jdbc.internal.write.Pack;
import io.letomq.jdbc.internal.write.StoreHealth;
import io.letomq.jdbc.spi.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Reads what a store holds, and then counts its queues in the background, from the same snapshot.
 */
public final class Recovery {
  private static final long RETRY_MS = 250;

  /** How many times the usual time a statement gets, since these read much that is not cached. */
  private static final int PATIENCE = 6;

  /** How many entries one statement counts in a database behind a network. */
  private static final int SLICE_ENTRIES = 20_000;

  private final Database database;
  private final Committer committer;
  private final ReadPool readers;
  private final MessageFormats formats;
  private final StoreHealth.ReadWatch watch;
  private final CompletableFuture<Map<Long, Depth>> census = new CompletableFuture<>();
  private final CompletableFuture<Void> disconnected = new CompletableFuture<>();
  private final Queue<Census.Request> requests = new ConcurrentLinkedQueue<>();
  private volatile @Nullable Connection connection;

  public Recovery(
      Database database, Committer committer, ReadPool readers, MessageFormats formats) {
    this.database = database;
    this.committer = committer;
    this.readers = readers;
    this.formats = formats;
    watch = committer.health().watchRead();
  }

  /** On a thread of its own, because the caller's may be interrupted. */
  public CompletableFuture<Recovered> start() {
    CompletableFuture<Recovered> recovered = new CompletableFuture<>();
    committer
        .ended()
        .thenAccept(
            cause -> {
              recovered.completeExceptionally(cause);
              census.completeExceptionally(cause);
            });
    Futures.daemon("recovery", () -> run(recovered)).start();
    return recovered;
  }

  public CompletableFuture<Map<Long, Depth>> census() {
    return census;
  }

  /** Completes when its connection has been closed for good. */
  public CompletableFuture<Void> disconnected() {
    return disconnected;
  }

  /** May never complete, if the whole census ends first. */
  public CompletableFuture<Depth> countFirst(long queueId) {
    Census.Request request = new Census.Request(queueId, new CompletableFuture<>());
    if (!census.isDone()) requests.add(request);
    return request.depth();
  }

  public void close() {
    Connection open = connection;
    Jdbc.abort(open);
    Jdbc.discard(open);
  }

  private void run(CompletableFuture<Recovered> recovered) {
    try {
      while (!committer.ended().isDone() && !census.isDone()) {
        attempt(recovered);
        if (!census.isDone()) Thread.sleep(RETRY_MS);
      }
      disconnected.complete(null);
    } catch (InterruptedException | RuntimeException | Error failure) {
      committer.lose(database.errors().unreadable(failure));
    }
  }

  private void attempt(CompletableFuture<Recovered> recovered) {
    try (Connection own = database.dialect().connect()) {
      connection = own;
      own.setNetworkTimeout(Runnable::run, PATIENCE * own.getNetworkTimeout());
      if (committer.ended().isDone() || !readers.beginCurrentSnapshot(own, LockSet.CONTENTS))
        return;
      database.finish(
          own,
          (sql, unused) -> {
            Recovered found = read(sql, false);
            if (found.occupiedLanes().isEmpty()) census.complete(Map.of());
            watch.succeeded();
            recovered.complete(found);

            return census.isDone() || census.complete(count(sql, requests));
          });
    } catch (SQLException error) {
      if (!database.errors().mayPass(error)) {
        committer.lose(database.errors().explain(error));
      } else if (recovered.isDone() && !census.isDone()) {
        committer.lose(
            new StoreException(
                StoreException.Problem.SUPERSEDED,
                "The connection to %s broke while its queues were being counted: %s."
                    .formatted(database, Jdbc.summary(error)),
                error));
      } else if (!recovered.isDone()) {
        watch.failed(error);
      }
    }
  }

  /**
   * Within one snapshot of {@link LockSet#CONTENTS}.
   *
   * @param withSpilled whether the lanes in which only spilled entries stand count as occupied
   */
  public Recovered read(DSLContext sql, boolean withSpilled) {
    long mark =
        sql.select(STORE_MARK.MARK).from(STORE_MARK).fetchOptional(STORE_MARK.MARK).orElse(0L);
    List<AddressDefinition> addresses =
        sql.select(
                STORE_ADDRESSES.NAME,
                STORE_ADDRESSES.ANYCAST,
                STORE_ADDRESSES.MULTICAST,
                STORE_ADDRESSES.ORIGIN)
            .from(STORE_ADDRESSES)
            .orderBy(STORE_ADDRESSES.NAME)
            .fetch(org.jooq.Records.mapping(Recovery::address));
    List<QueueDefinition> queues =
        sql.select(
                STORE_QUEUES.ID,
                STORE_QUEUES.NAME,
                STORE_QUEUES.ADDRESS,
                STORE_QUEUES.ROUTING_TYPE,
                STORE_QUEUES.ORIGIN,
                STORE_QUEUES.DETAILS)
            .from(STORE_QUEUES)
            .orderBy(STORE_QUEUES.ID)
            .fetch(org.jooq.Records.mapping(BinaryColumns::queue));
    Map<Long, Integer> lanes = new HashMap<>();
    sql.select(STORE_OCCUPIED_LANES.QUEUE_ID, STORE_OCCUPIED_LANES.LANE)
        .from(STORE_OCCUPIED_LANES)
        .forEach(row -> occupy(lanes, row.value1(), row.value2()));
    if (withSpilled)
      sql.selectDistinct(STORE_ENTRIES.QUEUE_ID, STORE_ENTRIES.LANE)
          .from(STORE_ENTRIES)
          .where(STORE_ENTRIES.SPILL_EPOCH.eq(committer.term().epoch()))
          .forEach(row -> occupy(lanes, row.value1(), row.value2()));
    lanes.keySet().removeAll(dropped(sql));
    List<PreparedBranch> prepared =
        sql.select(STORE_BRANCHES.XID, STORE_BRANCHES.PREPARED_MS, STORE_BRANCHES.CONTENT)
            .from(STORE_BRANCHES)
            .orderBy(STORE_BRANCHES.XID)
            .fetch(
                row ->
                    BinaryColumns.branch(
                        row.value1(),
                        row.value2(),
                        sql.connectionResult(
                            own -> database.dialect().wholeBranch(own, row.value1(), row.value3())),
                        formats));
    return new Recovered(mark, addresses, queues, lanes, prepared, occupiedSpaces(sql));
  }

  /** The outbox and the claims have tables of their own. */
  private Set<String> occupiedSpaces(DSLContext sql) {
    Set<String> spaces =
        new HashSet<>(sql.select(STORE_SPACES.SPACE).from(STORE_SPACES).fetch(STORE_SPACES.SPACE));
    if (sql.fetchExists(STORE_OUTBOX)) spaces.add(StoredRecord.OUTBOX_SPACE);
    var claims = DSL.table(DSL.name(database.dialect().schema().name(), LockSet.CLAIMS_TABLE));
    if (committer.term().hasClaims() && sql.fetchExists(claims)) spaces.add(RecordSpaces.CLAIMS);
    return spaces;
  }

  private static AddressDefinition address(
      String name, boolean anycast, boolean multicast, String origin) {
    Set<RoutingType> types = EnumSet.noneOf(RoutingType.class);
    if (anycast) types.add(RoutingType.ANYCAST);
    if (multicast) types.add(RoutingType.MULTICAST);
    return new AddressDefinition(name, types, Origin.valueOf(origin));
  }

  /** Within one snapshot of {@link LockSet#ENTRIES}. */
  public Map<Long, Depth> count(DSLContext sql) {
    return count(sql, new ArrayDeque<>());
  }

  private Map<Long, Depth> count(DSLContext sql, Queue<Census.Request> first) {
    int sliceEntries = database.dialect().file().isPresent() ? Integer.MAX_VALUE : SLICE_ENTRIES;
    Map<Long, Depth> depths =
        Census.take(sql, Pack.span(committer.term().hasPacks()), sliceEntries, first);
    depths.keySet().removeAll(dropped(sql));
    return depths;
  }

  private static void occupy(Map<Long, Integer> lanes, long queueId, int lane) {
    lanes.merge(queueId, 1 << lane, (some, more) -> some | more);
  }

  private static Set<Long> dropped(DSLContext sql) {
    return sql.select(STORE_DROPPED_QUEUES.QUEUE_ID)
        .from(STORE_DROPPED_QUEUES)
        .fetchSet(STORE_DROPPED_QUEUES.QUEUE_ID);
  }
}
