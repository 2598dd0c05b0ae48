package io.letomq.core.message;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import java.time.Instant;
import java.time.ZoneId;

/** The times that a line of five cron fields names. */
final class CronTimes {
  static final int MAX_CHARS = 400;
  private static final CronParser PARSER =
      new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX));

  private CronTimes() {}

  /** The first after that time, or 0 if there is none or the line cannot be read. */
  static long nextMs(String line, String zone, long afterMs) {
    if (line.length() > MAX_CHARS) return 0;
    try {
      // The library keeps the fraction of a second that it is given.
      Instant after = Instant.ofEpochSecond(afterMs / 1000);
      return ExecutionTime.forCron(PARSER.parse(line.replace('?', '*')))
          .nextExecution(after.atZone(ZoneId.of(zone)))
          .map(time -> time.toInstant().toEpochMilli())
          .orElse(0L);
    } catch (RuntimeException unreadable) {
      // Not all of the library's refusals are IllegalArgumentExceptions.
      return 0;
    }
  }
}
