package io.letomq.journal.internal.index;

import io.letomq.core.message.Message;
import io.letomq.core.store.Placement;
import io.letomq.core.store.Slot;

/**
 * What the index knows of one entry.
 *
 * @param shareBytes its part of the frame, which the entries of a fanned-out message divide among
 *     them
 * @param messageBytes {@link Message#size()}
 */
public record IndexRow(
    long dueMs,
    long position,
    long location,
    long shareBytes,
    long messageBytes,
    long expiresAtMs,
    long largeBodyId,
    int deliveryCount,
    boolean spilled) {
  IndexRow withDeliveryCount(int count) {
    return new IndexRow(
        dueMs,
        position,
        location,
        shareBytes,
        messageBytes,
        expiresAtMs,
        largeBodyId,
        count,
        spilled);
  }

  public Placement placement(Slot lane) {
    return new Placement(
        new Slot(lane.queueId(), lane.lane(), dueMs, position), deliveryCount, spilled);
  }

  /** At most the length of {@link Message#bytes()}, and just that unless the message is large. */
  public long inlineBytes() {
    return largeBodyId == IndexUpdate.NO_LARGE_BODY ? messageBytes : 0;
  }
}
