package io.letomq.jdbc.internal.database;

import io.letomq.core.store.StoreException;
import io.letomq.jdbc.spi.Dialect;
import io.letomq.jdbc.spi.Jdbc;
import java.sql.SQLException;
import java.util.function.Function;

/** What a database's errors mean for the store, and how an operator is told of them. */
public final class DatabaseErrors {
  private final String name;
  private final Function<SQLException, Dialect.Fault> classifier;
  private volatile boolean inService;

  public DatabaseErrors(String name, Function<SQLException, Dialect.Fault> classifier) {
    this.name = name;
    this.classifier = classifier;
  }

  /** The store and its database, as messages name them. */
  public String name() {
    return name;
  }

  public Dialect.Fault classify(SQLException error) {
    return classifier.apply(error);
  }

  /** The broker serves from here, so its role has had the rights that it needs. */
  public void enterService() {
    inService = true;
  }

  /**
   * Whether a store that is open should try again. A password that was changed under it, or a right
   * that was taken away, can be put right.
   */
  public boolean mayPass(SQLException error) {
    return switch (classify(error)) {
      case TRANSIENT, BLOCKED, FULL, REFUSED -> true;
      case FORBIDDEN -> inService;
      case IN_USE, FATAL -> false;
    };
  }

  /** The cause of an error that is waited out, with its remedy. */
  public String diagnose(SQLException error) {
    return Jdbc.summary(error)
        + switch (classify(error)) {
          case BLOCKED ->
              ". Another session holds a lock: maintenance, or a commit that has stalled or waits for a replica.";
          case FULL -> ". Make room on the database's disk.";
          case REFUSED ->
              ". Check the role and its password. A new one in store.password-file is used at once, and one in store.password after a restart.";
          case FORBIDDEN -> ". Give the role the grants that 'leto db grants' prints.";
          case TRANSIENT, IN_USE, FATAL -> ".";
        };
  }

  /** The error for an operator. */
  public StoreException explain(SQLException error) {
    String cause = Jdbc.summary(error);
    String text =
        switch (classify(error)) {
          case REFUSED ->
              "Cannot open %s: %s. Check store.url, store.user and store.password."
                  .formatted(name, cause);
          case FORBIDDEN ->
              "The database role may not use %s: %s. 'leto db doctor' shows what it lacks, and docs/jdbc-store.md how to set it up."
                  .formatted(name, cause);
          case IN_USE ->
              "The store, %s, is in use by another process. Stop that one first.".formatted(name);
          case BLOCKED, FULL -> "Cannot use %s: %s".formatted(name, diagnose(error));
          case TRANSIENT ->
              "Cannot reach %s: %s. Check that the database is up, and store.url."
                  .formatted(name, cause);
          case FATAL ->
              "The store, %s, failed: %s. Look in the database's log, mend the cause and start again."
                  .formatted(name, cause);
        };
    StoreException.Problem kind =
        switch (classify(error)) {
          case REFUSED, FORBIDDEN -> StoreException.Problem.MISCONFIGURED;
          case IN_USE -> StoreException.Problem.IN_USE;
          case BLOCKED, FULL, TRANSIENT, FATAL -> StoreException.Problem.FAILED;
        };
    return new StoreException(kind, text, error);
  }

  public void requireKnown(int version, int latest) {
    if (version > latest) {
      throw new StoreException(
          StoreException.Problem.FAILED,
          "The store, %s, is at version %d, but this release knows only up to %d. Nothing was changed. Use the newer release that upgraded it."
              .formatted(name, version, latest));
    }
  }

  public StoreException rewound(long missingCommit) {
    return new StoreException(
        StoreException.Problem.SUPERSEDED,
        ("The database went back in time: %s no longer holds commit %d. It was restored from a backup, or a replica that lagged was promoted. "
                + "Messages confirmed since then are LOST, and acknowledged ones come back. The broker goes on with what is there.")
            .formatted(name, missingCommit));
  }

  public StoreException unreadable(Throwable cause) {
    return new StoreException(
        StoreException.Problem.FAILED,
        "The store, %s, cannot be read: %s. Run 'leto data check', and restore a backup if its tables were edited."
            .formatted(name, cause),
        cause);
  }
}
