package io.letomq.core.store;

import org.jspecify.annotations.Nullable;

/** A store cannot be used. The text names the cause and the remedy, and holds no secret. */
public final class StoreException extends RuntimeException {
  /** What the caller can do about it. */
  public enum Category {
    /** A setting is wrong, such as the URL or the password. */
    MISCONFIGURED,
    /** Another process has the store. */
    IN_USE,
    /** What is in memory no longer matches the store, as after a takeover: open it again. */
    SUPERSEDED,
    /** It is damaged, too new, closed or failing: an operator must look. */
    FAILED
  }

  private final Category category;

  public StoreException(Category category, String message) {
    this(category, message, null);
  }

  public StoreException(Category category, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.category = category;
  }

  public Category category() {
    return category;
  }
}
