package io.letomq.core.selector;

/** A selector breaks the syntax or a limit. */
public final class InvalidSelectorException extends IllegalArgumentException {
  private final int position;
  private final String reason;

  InvalidSelectorException(int index, String reason) {
    super("invalid selector at character " + (index + 1) + ": " + reason);
    this.position = index + 1;
    this.reason = reason;
  }

  /** Where the fault is; the first character is 1. */
  public int position() {
    return position;
  }

  /** The cause, without the position. */
  public String reason() {
    return reason;
  }
}
