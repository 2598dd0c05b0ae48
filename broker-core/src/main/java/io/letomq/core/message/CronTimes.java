package io.letomq.core.message;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import java.time.Instant;
import java.time.Month;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.stream.Stream;

/** The times that a line of five cron fields names. */
final class CronTimes {
  static final int MAX_CHARS = 400;
  private static final CronParser PARSER =
      new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX));

  private static final ZonedDateTime END_OF_A_YEAR = ZonedDateTime.parse("1999-12-31T23:59Z");

  private CronTimes() {}

  /** The first after that time, or 0 if there is none or the line cannot be read. */
  static long nextMs(String line, String zone, long afterMs) {
    if (line.length() > MAX_CHARS) return 0;
    try {
      String plain = line.replace('?', '*');
      ExecutionTime times = timesOf(plain);
      if (!namesADate(plain.strip().split("\\s+", -1))) return 0;
      // The library keeps the fraction of a second that it is given.
      Instant after = Instant.ofEpochSecond(afterMs / 1000);
      return times
          .nextExecution(after.atZone(ZoneId.of(zone)))
          .map(time -> time.toInstant().toEpochMilli())
          .orElse(0L);

    } catch (RuntimeException unreadable) {
      // Not all of the library's refusals are IllegalArgumentExceptions.
      return 0;
    }
  }

  /** The library would hold the loop for many milliseconds in search of the 30th of February. */
  private static boolean namesADate(String[] fields) {
    int firstDay =
        timesOf("0 0 " + fields[2] + " * *")
            .nextExecution(END_OF_A_YEAR)
            .orElseThrow()
            .getDayOfMonth();
    if (firstDay <= Month.FEBRUARY.maxLength()) return true;
    ExecutionTime months = timesOf("0 0 1 " + fields[3] + " *");
    return Stream.iterate(END_OF_A_YEAR, last -> months.nextExecution(last).orElseThrow())
        .skip(1)
        .limit(12)
        .anyMatch(first -> first.getMonth().maxLength() >= firstDay);
  }

  private static ExecutionTime timesOf(String line) {
    return ExecutionTime.forCron(PARSER.parse(line));
  }
}
