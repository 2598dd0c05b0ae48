package io.letomq.core.internal.history;

import static java.util.Objects.requireNonNull;

import io.letomq.core.internal.queue.Displacement;
import io.letomq.core.management.HistoryPage;
import io.letomq.core.message.Message;
import io.letomq.core.store.Entry;
import io.letomq.core.store.Slot;
import java.util.HashMap;
import java.util.Map;

/** A message that has been read from a history. */
public record KeptMessage(
    HistoryPage.Item item, FirstPlace firstPlace, HistorySegment segment, Slot slot) {

  static KeptMessage of(HistorySegment segment, Entry stored) {
    Slot slot = stored.slot();
    Message message = stored.message();
    Departure departure = segment.ofAll;
    long firstPosition;
    if (departure == null) {
      Map<String, Object> notes = new HashMap<>(message.header().notes());
      departure = Departure.parse((String) requireNonNull(notes.remove(Departure.NOTE)));
      message =
          message
              .withIdentity(departure.messageId(), message.enqueuedAtMs())
              .withHeader(message.header().withNotes(Map.copyOf(notes)));
      firstPosition = departure.firstPosition();
    } else {
      // A migration may have added the same number to the id and to the positions.
      long shift = segment.id - departure.queueId();
      firstPosition = slot.position() - shift - Displacement.of(message);
    }
    HistoryPage.Item item =
        new HistoryPage.Item(
            Displacement.without(message),
            stored.placement().deliveryCount(),
            departure.leftAtMs(),
            departure.outcome(),
            departure.user().isEmpty() ? null : departure.user());
    return new KeptMessage(item, new FirstPlace(departure.queueId(), firstPosition), segment, slot);
  }

  /** Whether it has aged out since it was read, and its large body with it. */
  public boolean isGone() {
    return segment.dropped;
  }

  /** Where a scan goes on after it. */
  public HistoryScan.Cursor cursor() {
    return new HistoryScan.Cursor(segment.sinceMs, slot);
  }
}
