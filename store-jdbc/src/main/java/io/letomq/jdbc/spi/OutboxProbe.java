package io.letomq.jdbc.spi;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Tells how far applications have come in sending to the outbox. */
public interface OutboxProbe {
  /**
   * The database as one snapshot finds it.
   *
   * @param lastId the latest row id, read after the snapshot was taken
   * @param nextXid the first unused transaction id, read after that
   * @param running the transactions below it whose rows the snapshot does not show
   * @param firstId that of a row which was seen to wait, with none before it; or 0
   */
  record Progress(long lastId, long nextXid, Set<Long> running, long firstId) {
    public Progress(long lastId, long nextXid, Set<Long> running) {
      this(lastId, nextXid, running, 0);
    }

    /** For a database that tells nothing of others' transactions, so that the probe must look. */
    public static Progress ofFirstRow(long firstId) {
      return new Progress(0, 0, Set.of(), firstId);
    }
  }

  /**
   * The rows that wait, with the id of the first that was sent here, or 0, and the oldest one's
   * age.
   */
  record Waiting(long messages, long firstId, long ageMs) {}

  /** Comes many times a second, so it must cost next to nothing. */
  Progress progress(Connection connection) throws SQLException;

  /**
   * Counts the rows above an id, and any copied records.
   *
   * @param copiedAgeMs the age to assume for records that were copied from another store
   */
  Waiting count(Connection connection, long afterId, long copiedAgeMs) throws SQLException;

  /**
   * In place of the store's own query for a page of store_outbox. Its parameters are the id that
   * the page follows, the most rows, and the bytes after which no further row begins.
   */
  default Optional<String> pageQuery() {
    return Optional.empty();
  }

  /**
   * In place of the view store_open_senders. Once the gate is closed and this names nobody, no
   * application can commit another row.
   */
  default Optional<List<String>> openSenders() throws SQLException {
    return Optional.empty();
  }
}
