package io.letomq.core.message;

import java.time.ZoneId;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * When a message is sent again and again. A <i>schedule</i> is a message that has this in its
 * notes, and whose delivery time is that of its next occurrence. Each time follows from the one
 * before, so they do not drift. Times that have passed meanwhile are not made up for, or an outage
 * would end in a flood. The notes are stored data.
 *
 * @param cron empty for one series of occurrences; otherwise each of its times begins a series
 * @param zone in which the cron line is read, kept so that every node reads it alike
 * @param delayMs before a series
 * @param periodMs within a series
 * @param repeats how many follow the first of a series, or {@link #ENDLESS}
 */
public record Recurrence(String cron, String zone, long delayMs, long periodMs, int repeats) {
  public static final int ENDLESS = -1;

  // The names are ActiveMQ's.
  public static final String CRON = "AMQ_SCHEDULED_CRON";
  public static final String DELAY = "AMQ_SCHEDULED_DELAY";
  public static final String PERIOD = "AMQ_SCHEDULED_PERIOD";
  public static final String REPEAT = "AMQ_SCHEDULED_REPEAT";

  private static final String ZONE = "_LETO_TIME_ZONE";
  private static final String DURABLE = "_LETO_DURABLE";
  private static final String TIME_TO_LIVE = "_LETO_TIME_TO_LIVE";
  private static final Set<String> OF_SCHEDULE_ALONE =
      Set.of(CRON, DELAY, PERIOD, REPEAT, ZONE, DURABLE, TIME_TO_LIVE);

  /** One small send must not become an unending flood. */
  private static final int MAX_QUICK_REPEATS = 1000;

  private static final long LEAST_PERIOD_MS = 10;

  /**
   * Makes a message a schedule, which is durable whether its occurrences are or not.
   *
   * @throws IllegalArgumentException with the cause and the remedy
   */
  public static Header schedule(
      Header sent, String cron, long delayMs, long periodMs, int repeats, long nowMs) {
    if ((repeats == ENDLESS || repeats > MAX_QUICK_REPEATS) && periodMs < LEAST_PERIOD_MS)
      throw new IllegalArgumentException(
          "A message that is repeated more than %d times needs an %s of at least %d ms."
              .formatted(MAX_QUICK_REPEATS, PERIOD, LEAST_PERIOD_MS));
    String zone = ZoneId.systemDefault().getId();
    long startMs = cron.isEmpty() ? nowMs : CronTimes.nextMs(cron, zone, nowMs);
    if (startMs == 0)
      throw new IllegalArgumentException(
          "%s names no time to come. Give a minute, an hour, a day, a month and a weekday, as in '30 2 * * 1-5', in at most %d characters."
              .formatted(CRON, CronTimes.MAX_CHARS));
    Map<String, Object> notes = new HashMap<>(sent.notes());
    if (!cron.isEmpty()) notes.putAll(Map.of(CRON, cron, ZONE, zone));
    notes.putAll(Map.of(DELAY, delayMs, PERIOD, periodMs, REPEAT, repeats));
    notes.putAll(Map.of(DURABLE, sent.durable(), Notes.OCCURRENCE, 1L));
    return sent.withDurable(true).withDeliverAtMs(startMs + delayMs).withNotes(Map.copyOf(notes));
  }

  public static boolean isSchedule(Header header) {
    return header.deliverAtMs() != 0 && header.notes().containsKey(REPEAT);
  }

  /** A schedule never expires. The time that it had left becomes that of each occurrence. */
  public static Header withoutExpiry(Header schedule, long nowMs) {
    if (schedule.expiresAtMs() == 0) return schedule;
    long leftMs = Math.max(1, Math.min(Long.MAX_VALUE / 2, schedule.expiresAtMs() - nowMs));
    return schedule.withExpiresAtMs(0).plusNotes(Map.of(TIME_TO_LIVE, leftMs));
  }

  /** What is sent when the schedule is due. */
  public static Header occurrence(Header schedule, long nowMs) {
    Map<String, Object> notes = new HashMap<>(schedule.notes());
    notes.keySet().removeAll(OF_SCHEDULE_ALONE);
    long timeToLiveMs = number(schedule, TIME_TO_LIVE);
    return schedule
        .withDurable(!Boolean.FALSE.equals(schedule.notes().get(DURABLE)))
        .withExpiresAtMs(timeToLiveMs == 0 ? 0 : nowMs + timeToLiveMs)
        .withDeliverAtMs(0)
        .withDuplicateId(null)
        .withNotes(Map.copyOf(notes));
  }

  /** The schedule after that occurrence, or null if it was the last. */
  public static @Nullable Header next(Header schedule, long nowMs) {
    long occurred = number(schedule, Notes.OCCURRENCE);
    long nextMs = of(schedule).after(occurred, schedule.deliverAtMs(), nowMs);
    return nextMs == 0
        ? null
        : schedule.withDeliverAtMs(nextMs).plusNotes(Map.of(Notes.OCCURRENCE, occurred + 1));
  }

  private long after(long occurred, long lastMs, long nowMs) {
    if (repeats < 0 || occurred % (repeats + 1L) != 0)
      return (lastMs + periodMs > nowMs ? lastMs : nowMs) + periodMs;

    long startMs =
        cron.isEmpty() ? 0 : CronTimes.nextMs(cron, zone, Math.max(lastMs, nowMs) - delayMs);
    return startMs == 0 ? 0 : startMs + delayMs;
  }

  private static Recurrence of(Header schedule) {
    return new Recurrence(
        schedule.notes().getOrDefault(CRON, "").toString(),
        schedule.notes().getOrDefault(ZONE, "").toString(),
        number(schedule, DELAY),
        number(schedule, PERIOD),
        (int) number(schedule, REPEAT));
  }

  private static long number(Header schedule, String note) {
    return schedule.notes().get(note) instanceof Number number ? number.longValue() : 0;
  }
}
