package io.letomq.core.message;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What routing and queues need to know of a message. The protocol fills it in from the sender's
 * bytes, and the broker may change it, so on delivery it wins over those bytes.
 *
 * @param destination where it was sent; once routed, the bare address that it waits on
 * @param priority 0 to 9; anything else is clamped
 * @param expiresAtMs 0 for never
 * @param deliverAtMs 0 for at once
 * @param groupSequence -1 closes the group
 * @param duplicateId a binary id is given as its ISO-8859-1 text
 * @param notes properties added by the broker (see {@link Notes}), which each protocol writes into
 *     its deliveries
 */
public record Header(
    Destination destination,
    boolean durable,
    int priority,
    long expiresAtMs,
    long deliverAtMs,
    @Nullable String groupId,
    int groupSequence,
    @Nullable String duplicateId,
    Map<String, Object> notes) {
  public static final int DEFAULT_PRIORITY = 4;
  public static final int MAX_PRIORITY = 9;

  public Header {
    priority = Math.max(0, Math.min(MAX_PRIORITY, priority));
    expiresAtMs = Math.max(0, expiresAtMs);
    deliverAtMs = Math.max(0, deliverAtMs);
  }

  public static Header of(Destination destination, boolean durable) {
    return new Header(destination, durable, DEFAULT_PRIORITY, 0, 0, null, 0, null, Map.of());
  }

  public String address() {
    return destination.name();
  }

  public boolean isExpiredAt(long nowMs) {
    return expiresAtMs != 0 && expiresAtMs <= nowMs;
  }

  public Header withDestination(Destination value) {
    return withDelivery(value, durable, priority, expiresAtMs, deliverAtMs);
  }

  public Header withDurable(boolean value) {
    return withDelivery(destination, value, priority, expiresAtMs, deliverAtMs);
  }

  public Header withPriority(int value) {
    return withDelivery(destination, durable, value, expiresAtMs, deliverAtMs);
  }

  public Header withExpiresAtMs(long value) {
    return withDelivery(destination, durable, priority, value, deliverAtMs);
  }

  public Header withDeliverAtMs(long value) {
    return withDelivery(destination, durable, priority, expiresAtMs, value);
  }

  public Header withGroup(@Nullable String id, int sequence) {
    return withLabels(id, sequence, duplicateId, notes);
  }

  public Header withDuplicateId(@Nullable String value) {
    return withLabels(groupId, groupSequence, value, notes);
  }

  public Header withNotes(Map<String, Object> value) {
    return withLabels(groupId, groupSequence, duplicateId, value);
  }

  public Header plusNotes(Map<String, Object> more) {
    Map<String, Object> merged = new HashMap<>(notes);
    merged.putAll(more);
    return withNotes(Map.copyOf(merged));
  }

  private Header withDelivery(
      Destination destination, boolean durable, int priority, long expiresAtMs, long deliverAtMs) {
    return new Header(
        destination,
        durable,
        priority,
        expiresAtMs,
        deliverAtMs,
        groupId,
        groupSequence,
        duplicateId,
        notes);
  }

  private Header withLabels(
      @Nullable String groupId,
      int groupSequence,
      @Nullable String duplicateId,
      Map<String, Object> notes) {
    return new Header(
        destination,
        durable,
        priority,
        expiresAtMs,
        deliverAtMs,
        groupId,
        groupSequence,
        duplicateId,
        notes);
  }
}
