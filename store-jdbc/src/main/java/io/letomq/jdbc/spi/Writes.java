package io.letomq.jdbc.spi;

import io.letomq.core.store.Slot;
import java.util.List;

/**
 * A group's net effect, to be applied in the order of these components. Removing a shared message's
 * last entry removes the message.
 *
 * @param unpacks the packs whose remaining entries get rows of their own
 */
public record Writes(
    List<Rows<?>> deletes,
    List<Rows<?>> inserts,
    List<Recount> recounts,
    List<Run> removals,
    List<Long> unpacks) {
  public static final Writes NONE =
      new Writes(List.of(), List.of(), List.of(), List.of(), List.of());

  /**
   * The spill epoch of a durable entry. A spilled one has its owner's epoch, which hides it from
   * the next.
   */
  public static final long DURABLE = 0;

  public record Recount(long spillEpoch, Slot slot, int deliveryCount) {}

  /** The entries from a slot up to a position, in one lane and with one due time. */
  public record Run(long spillEpoch, Slot first, long lastPosition) {}
}
