package io.letomq.jdbc.spi;

import java.util.List;

/**
 * Something that {@code leto db doctor} found.
 *
 * @param sql the statements that mend it, to be run one by one; none if SQL cannot
 */
public record Finding(Check check, Severity severity, String text, List<String> sql) {
  /** How much a finding matters. */
  public enum Severity {
    /** The broker cannot work, or can lose confirmed messages. */
    ERROR,
    /** It works now, but harm is on its way. */
    WARNING,
    NOTE
  }

  public boolean isTrouble() {
    return severity != Severity.NOTE;
  }
}
