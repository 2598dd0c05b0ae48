package io.letomq.core.store;

import org.jspecify.annotations.Nullable;

/** A store cannot be used. The text names the cause and the remedy, and holds no secret. */
public final class StoreException extends RuntimeException {
  /** What the caller can do about it. */
  public enum Problem {
    /** A setting is wrong, such as the URL or the password. */
    MISCONFIGURED,
    /** Another process has the store. */
    IN_USE,
    /** What is in memory no longer matches the store, as after a takeover: open it again. */
    SUPERSEDED,
    /** It is damaged, too new, closed or failing: an operator must look. */
    FAILED
  }

  private final Problem problem;

  public StoreException(Problem problem, String message) {
    this(problem, message, null);
  }

  public StoreException(Problem problem, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.problem = problem;
  }

  public Problem problem() {
    return problem;
  }
}
