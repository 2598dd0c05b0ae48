package io.letomq.jdbc.internal.database;

import static io.letomq.jdbc.internal.Tables.STORE_ADDRESSES;
import static io.letomq.jdbc.internal.Tables.STORE_BRANCHES;
import static io.letomq.jdbc.internal.Tables.STORE_BRANCH_ACKS;
import static io.letomq.jdbc.internal.Tables.STORE_BRANCH_BODIES;
import static io.letomq.jdbc.internal.Tables.STORE_CHUNKS;
import static io.letomq.jdbc.internal.Tables.STORE_COMMITS;
import static io.letomq.jdbc.internal.Tables.STORE_DROPPED_QUEUES;
import static io.letomq.jdbc.internal.Tables.STORE_ENTRIES;
import static io.letomq.jdbc.internal.Tables.STORE_MARK;
import static io.letomq.jdbc.internal.Tables.STORE_OUTBOX;
import static io.letomq.jdbc.internal.Tables.STORE_OWNER;
import static io.letomq.jdbc.internal.Tables.STORE_QUEUES;
import static io.letomq.jdbc.internal.Tables.STORE_RECORDS;
import static io.letomq.jdbc.internal.Tables.STORE_SHARED_MESSAGES;
import static io.letomq.jdbc.internal.Tables.STORE_STANDBYS;

import io.letomq.jdbc.spi.Dialect;
import java.util.List;
import java.util.stream.Stream;
import org.jooq.Table;

/**
 * The tables that a kind of read locks before it takes its snapshot. A table that is rewritten, as
 * by ALTER TABLE, looks empty to any earlier snapshot. So a set must hold every table that its
 * reads touch, also through views; with more, they would wait for maintenance needlessly.
 */
public enum LockSet {
  /** The owner and its commits, which are in every set. */
  LEASE,
  STANDBYS(STORE_STANDBYS),
  ENTRIES(STORE_ENTRIES, STORE_SHARED_MESSAGES, STORE_DROPPED_QUEUES),
  CHUNKS(STORE_CHUNKS, STORE_ENTRIES, STORE_DROPPED_QUEUES, STORE_BRANCH_BODIES),
  RECORDS(STORE_RECORDS),
  OUTBOX(STORE_RECORDS, STORE_OUTBOX),

  CLAIMS(STORE_QUEUES, STORE_ENTRIES),

  /** All that a commit may write. */
  CONTENTS(
      STORE_MARK,
      STORE_ADDRESSES,
      STORE_QUEUES,
      STORE_DROPPED_QUEUES,
      STORE_ENTRIES,
      STORE_SHARED_MESSAGES,
      STORE_CHUNKS,
      STORE_RECORDS,
      STORE_OUTBOX,
      STORE_BRANCHES,
      STORE_BRANCH_ACKS,
      STORE_BRANCH_BODIES);

  // Only the stores that have claims have these three.
  public static final String CLAIMS_TABLE = "store_claims";
  public static final String SQL_QUEUES_TABLE = "store_sql_queues";
  public static final String TALLIES_TABLE = "store_tallies";

  @SuppressWarnings("ImmutableEnumChecker") // Stream.toList() cannot be changed.
  private final List<String> names;

  LockSet(Table<?>... tables) {
    names =
        Stream.concat(Stream.of(tables), Stream.of(STORE_OWNER, STORE_COMMITS))
            .map(Table::getName)
            .toList();
  }

  /** The tables' names as they are written in a statement. */
  public List<String> in(Dialect dialect, boolean hasClaims) {
    Stream<String> optional =
        switch (hasClaims ? this : LEASE) {
          case CLAIMS -> Stream.of(CLAIMS_TABLE);
          case CONTENTS ->
              dialect.hasReceive()
                  ? Stream.of(CLAIMS_TABLE, SQL_QUEUES_TABLE, TALLIES_TABLE)
                  : Stream.of(CLAIMS_TABLE);
          default -> Stream.empty();
        };
    return Stream.concat(names.stream(), optional)
        .map(name -> dialect.schema().quoted() + "." + name)
        .toList();
  }
}
