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
public final class KeptMessage {

  final Slot slot;
  private final HistorySegment segment;
  private final HistoryPage.Item item;
  private final FirstPlace firstPlace;

  KeptMessage(HistorySegment segment, Entry stored) {
    this.segment = segment;
    slot = stored.slot();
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
    firstPlace = new FirstPlace(departure.queueId(), firstPosition);
    item =
        new HistoryPage.Item(
            Displacement.without(message),
            stored.placement().deliveryCount(),
            departure.leftAtMs(),
            departure.outcome(),
            departure.user().isEmpty() ? null : departure.user());
  }

  public HistoryPage.Item item() {
    return item;
  }

  public FirstPlace firstPlace() {
    return firstPlace;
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
