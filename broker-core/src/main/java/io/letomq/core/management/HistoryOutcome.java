package io.letomq.core.management;

import java.util.Locale;

/** Why a message left its queue, as its history tells. */
public enum HistoryOutcome {
  ACKNOWLEDGED,
  EXPIRED,
  DEAD_LETTERED,
  MOVED,
  DELETED,
  PURGED;

  private final String word = name().toLowerCase(Locale.ROOT).replace('_', '-');

  /** As it is stored and shown, such as "dead-lettered". */
  public String word() {
    return word;
  }
}
