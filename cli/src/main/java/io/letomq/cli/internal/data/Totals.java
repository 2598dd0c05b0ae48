package io.letomq.cli.internal.data;

import io.letomq.cli.internal.logging.Logging;
import io.letomq.migrations.copy.ContentsDigest;
import java.util.List;
import java.util.Locale;

/** Prints what was copied or checked. */
final class Totals {
  private Totals() {}

  static void print(ContentsDigest tally) {
    lines(tally).forEach(System.out::println);
  }

  static List<String> lines(ContentsDigest tally) {
    StringBuilder text =
        new StringBuilder(
            String.format(
                Locale.ROOT, "%12s %15s  %-16s  %s%n", "MESSAGES", "BYTES", "DIGEST", "QUEUE"));
    for (ContentsDigest.QueueTotal queue : tally.queues()) {
      text.append(
          String.format(
              Locale.ROOT,
              "%12d %15d  %016x  %s%n",
              queue.count(),
              queue.bytes(),
              queue.digest(),
              Logging.oneLine(queue.name())));
    }
    text.append("In all, messages: ")
        .append(tally.queues().stream().mapToLong(ContentsDigest.QueueTotal::count).sum());
    tally
        .otherCounts()
        .forEach((kind, count) -> text.append(", ").append(kind).append(": ").append(count));
    return text.toString().lines().toList();
  }
}
