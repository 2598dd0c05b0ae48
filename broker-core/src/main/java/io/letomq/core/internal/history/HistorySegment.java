package io.letomq.core.internal.history;

import static java.util.Objects.requireNonNull;

import io.letomq.core.internal.queue.Queue;
import io.letomq.core.message.RoutingType;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.Origin;
import io.letomq.core.store.QueueDefinition;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What left one queue during a stretch of time. To the store it is a queue, so it is copied like
 * any other, and ages out with one {@code DeleteQueue}.
 *
 * <p>Most hold copies in lane 0, each with its {@link Departure} as a note. A deleted queue becomes
 * a segment as it is, and has one departure for all its entries in place of a filter.
 */
final class HistorySegment {

  static final Comparator<HistorySegment> OLDEST_FIRST =
      Comparator.comparingLong((HistorySegment segment) -> segment.sinceMs)
          .thenComparingLong(segment -> segment.id);

  /** SQL relies on both the beginning and the length. The number only keeps names apart. */
  private static final String NAME = "$.history.%019d.%s";

  private static final String STAGED_NAME = "$.staging.%019d.%s";
  private static final int NAME_PREFIX_LENGTH = 30;
  private static final String SINCE = "since", UNTIL = "until", RETENTION = "retention";

  final long id;
  final String queue;
  final String address;
  final long sinceMs;

  /** The setting when it was begun, which holds for it if history is turned off. */
  final long retentionMs;

  /** Present if it is a deleted queue. */
  final @Nullable Departure ofAll;

  /** Nothing in it left later than this, or will. */
  long untilMs;

  long bytes;
  long lastPosition;
  boolean dropped;

  /** How many replays still need it. */
  int pins;

  HistorySegment(
      long id,
      String queue,
      String address,
      long sinceMs,
      long untilMs,
      long retentionMs,
      @Nullable Departure ofAll) {
    this.id = id;
    this.queue = queue;
    this.address = address;
    this.sinceMs = sinceMs;
    this.untilMs = untilMs;
    this.retentionMs = retentionMs;
    this.ofAll = ofAll;
  }

  static HistorySegment of(
      Queue queue, long id, long sinceMs, long untilMs, @Nullable Departure ofAll) {
    String address = queue.definition().address();
    long retentionMs = queue.policy().historyMs();
    return new HistorySegment(id, queue.name(), address, sinceMs, untilMs, retentionMs, ofAll);
  }

  static HistorySegment of(QueueDefinition stored) {
    Map<String, String> times = stored.settings().texts();
    String departure = stored.filter();
    return new HistorySegment(
        stored.id(),
        stored.name().substring(NAME_PREFIX_LENGTH),
        stored.address(),
        Long.parseLong(requireNonNull(times.get(SINCE))),
        Long.parseLong(requireNonNull(times.get(UNTIL))),
        Long.parseLong(requireNonNull(times.get(RETENTION))),
        departure == null ? null : Departure.parse(departure));
  }

  static boolean isStaged(QueueDefinition stored) {
    return stored.name().startsWith(STAGED_NAME.substring(0, STAGED_NAME.indexOf('%')));
  }

  QueueDefinition definition() {
    return definition(NAME);
  }

  /** While it is filled ahead of the commit that it belongs to. */
  QueueDefinition stagedDefinition() {
    return definition(STAGED_NAME);
  }

  private QueueDefinition definition(String nameFormat) {
    String name = String.format(Locale.ROOT, nameFormat, id, queue);
    String filter = ofAll == null ? null : ofAll.text();
    Settings times =
        Settings.of(Map.of(SINCE, "" + sinceMs, UNTIL, "" + untilMs, RETENTION, "" + retentionMs));
    return new QueueDefinition(
        id, name, address, RoutingType.ANYCAST, filter, Origin.HISTORY, null, times);
  }
}
