package io.letomq.jdbc.spi;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Optional;
import java.util.concurrent.Executor;

/** The file of a database that only one process can have open, and so has no standbys. */
public interface HeldFile {
  Path path();

  /**
   * Lets other processes {@link #askHolder ask} until the returned action is run.
   *
   * @param thread starts a thread whose failure ends the store
   */
  Runnable answerQueries(Executor thread) throws IOException;

  /** Runs a query that changes nothing, by leave of the holder. Empty if that is no broker. */
  Optional<QueryResult> askHolder(String query, int maxRows) throws IOException, SQLException;
}
