package io.letomq.cli.internal.manage;

import io.letomq.cli.internal.failure.CommandException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A mixin that chooses among the messages that have left a queue. */
@Command
final class HistoryOptions {

  /** ISO 8601, and what psql prints. */
  private static final DateTimeFormatter TIME =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .append(DateTimeFormatter.ISO_LOCAL_DATE)
          .optionalStart()
          .appendPattern("['T'][' ']")
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .optionalStart()
          .parseLenient()
          .appendOffset("+HH:mm", "Z")
          .optionalEnd()
          .optionalEnd()
          .parseDefaulting(ChronoField.HOUR_OF_DAY, 0)
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  @Parameters(index = "0", paramLabel = "QUEUE", description = "The queue that the messages left.")
  private String queue = "";

  @Option(
      names = "--filter",
      paramLabel = "SELECTOR",
      description = "Only the messages that match.")
  private @Nullable String filter;

  @Option(
      names = "--from",
      paramLabel = "TIME",
      description =
          "Only those that left at this time or later, such as 2027-01-31T09:00. It is local"
              + " time, unless it ends in Z or an offset.")
  private @Nullable String from;

  @Option(names = "--to", paramLabel = "TIME", description = "Only those that left before this.")
  private @Nullable String to;

  @Option(
      names = "--outcome",
      paramLabel = "WORD",
      description =
          "Only those that were acknowledged, expired, dead-lettered, moved, deleted or purged.")
  private @Nullable String outcome;

  String queue() {
    return queue;
  }

  /** Under the API's names. */
  Map<String, Object> parameters() {
    CommandException.refuseIfBlank("--filter", filter);
    CommandException.refuseIfBlank("--outcome", outcome);
    Map<String, Object> parameters = new LinkedHashMap<>();
    if (filter != null) parameters.put("filter", filter);
    if (from != null) parameters.put("fromMs", epochMs("--from", from, ZoneId.systemDefault()));
    if (to != null) parameters.put("toMs", epochMs("--to", to, ZoneId.systemDefault()));
    if (outcome != null) parameters.put("outcome", outcome);
    return parameters;
  }

  static long epochMs(String option, String text, ZoneId localZone) {
    try {
      TemporalAccessor time = TIME.parse(text.strip());
      ZoneId zone = time.isSupported(ChronoField.OFFSET_SECONDS) ? ZoneId.from(time) : localZone;
      return Math.max(0, LocalDateTime.from(time).atZone(zone).toInstant().toEpochMilli());
    } catch (DateTimeParseException | ArithmeticException invalid) {
      throw CommandException.usage(
              "%s cannot be '%s'. Write a time such as 2027-01-31, 2027-01-31T09:00 or 2027-01-31T08:00:00Z."
                  .formatted(option, text))
          .causedBy(invalid);
    }
  }
}
