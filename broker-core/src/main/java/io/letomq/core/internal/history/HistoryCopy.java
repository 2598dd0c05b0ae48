package io.letomq.core.internal.history;

import io.letomq.core.internal.queue.Displacement;
import io.letomq.core.internal.queue.RemovedEntry;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.store.Change;
import io.letomq.core.store.Placement;
import io.letomq.core.store.Slot;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The place in history that a removed entry has been given, and its id there. */
record HistoryCopy(RemovedEntry removed, long leftAtMs, Slot slot, long id) {

  Change.Enqueue enqueue(Message message, int failures) {
    Departure departure =
        new Departure(
            leftAtMs,
            removed.why(),
            removed.slot().queueId(),
            removed.slot().position(),
            removed.slot().position() - Displacement.of(message),
            message.id(),
            Objects.requireNonNullElse(removed.user(), ""));
    Header shown = Displacement.without(message).header();
    Header noted = shown.plusNotes(Map.of(Departure.NOTE, departure.text()));
    Message copy = message.withIdentity(id, message.enqueuedAtMs()).withHeader(noted);
    return new Change.Enqueue(copy, List.of(new Placement(slot, failures, false)));
  }

  /** The most that its message takes in memory. */
  long inlineBytes() {
    return Math.min(removed.size(), Message.MAX_INLINE_BYTES);
  }
}
