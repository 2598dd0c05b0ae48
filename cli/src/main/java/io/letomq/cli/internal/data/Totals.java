package io.letomq.cli.internal.data;

import io.letomq.cli.internal.logging.Logging;
import io.letomq.migrations.copy.ContentsDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** Prints what was copied or checked. */
final class Totals {
  private static final String ROW = "%12s %15s  %-16s  %s";

  private Totals() {}

  static void print(ContentsDigest tally) {
    lines(tally).forEach(System.out::println);
  }

  static List<String> lines(ContentsDigest tally) {
    List<String> lines = new ArrayList<>();
    lines.add(ROW.formatted("MESSAGES", "BYTES", "DIGEST", "QUEUE"));
    long messages = 0;
    for (ContentsDigest.QueueTotal queue : tally.queues()) {
      String digest = HexFormat.of().toHexDigits(queue.digest());
      lines.add(ROW.formatted(queue.count(), queue.bytes(), digest, Logging.oneLine(queue.name())));
      messages += queue.count();
    }
    StringBuilder sums = new StringBuilder("In all, messages: " + messages);
    tally.otherCounts().forEach((kind, count) -> sums.append(", " + kind + ": " + count));
    lines.add(sums.toString());
    return lines;
  }
}
