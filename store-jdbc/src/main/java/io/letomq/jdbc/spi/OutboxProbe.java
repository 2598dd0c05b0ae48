package io.letomq.jdbc.spi;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Set;

/** Tells how far applications have come in sending to the outbox. */
public interface OutboxProbe {
  /**
   * The database as one snapshot finds it.
   *
   * @param lastId the latest row id, read after the snapshot was taken
   * @param nextXid the first unused transaction id, read after that
   * @param running the transactions below it whose rows the snapshot does not show
   */
  record Progress(long lastId, long nextXid, Set<Long> running) {}

  /**
   * The rows that wait, with the id of the first that was sent here, or 0, and the oldest one's
   * age.
   */
  record Waiting(long messages, long firstId, long ageMs) {}

  /** One short query, which touches no table. */
  Progress progress(Connection connection) throws SQLException;

  /**
   * Counts the rows above an id, and any copied records.
   *
   * @param copiedAgeMs the age to assume for records that were copied from another store
   */
  Waiting count(Connection connection, long afterId, long copiedAgeMs) throws SQLException;
}
