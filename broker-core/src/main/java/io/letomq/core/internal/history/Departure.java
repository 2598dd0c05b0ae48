package io.letomq.core.internal.history;

import io.letomq.core.management.HistoryOutcome;
import io.letomq.core.settings.Quantities;

/**
 * When and why a message left its queue, and what it was called there. It is stored as one text,
 * which the SQL view {@code history} takes apart too: the components, with a space between them.
 *
 * @param firstPosition before any redelivery delay
 * @param user empty for the broker
 */
record Departure(
    long leftAtMs,
    HistoryOutcome outcome,
    long queueId,
    long position,
    long firstPosition,
    long messageId,
    String user) {

  /** The note of a stored copy that holds the text. */
  static final String NOTE = "_LETO_HISTORY";

  static Departure parse(String text) {
    String[] parts = text.split(" ", 7);
    return new Departure(
        Long.parseLong(parts[0]),
        Quantities.choice(parts[1], HistoryOutcome.class),
        Long.parseLong(parts[2]),
        Long.parseLong(parts[3]),
        Long.parseLong(parts[4]),
        Long.parseLong(parts[5]),
        parts[6]);
  }

  String text() {
    return leftAtMs
        + " "
        + outcome.word()
        + " "
        + queueId
        + " "
        + position
        + " "
        + firstPosition
        + " "
        + messageId
        + " "
        + user;
  }
}
