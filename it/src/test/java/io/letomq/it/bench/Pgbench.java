package io.letomq.it.bench;

import io.letomq.testkit.PrivatePostgres;
import io.letomq.testkit.Scratch;
import io.letomq.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a run of pgbench reported. The time leaves out connecting. */
record Pgbench(long transactions, double seconds) {
  static Pgbench run(
      PrivatePostgres postgres, TestDatabase database, String script, Object... options)
      throws IOException {
    try (Scratch folder = new Scratch("pgbench")) {
      Path file = Files.writeString(folder.resolve("script.sql"), script);
      // pgbench may run as another user.
      if (!folder.path().toFile().setExecutable(true, false))
        throw new IOException("cannot open " + folder.path() + " to pgbench");
      List<Object> arguments = new ArrayList<>(List.of("-n", "-j", 2, "-f", file));
      Collections.addAll(arguments, options);
      arguments.add(
          "host=127.0.0.1 port=%d dbname=%s user=postgres"
              .formatted(postgres.port(), database.name()));
      String report = PrivatePostgres.tool("pgbench", arguments.toArray());
      double transactions = figure(report, "actually processed: (\\d+)");
      return new Pgbench((long) transactions, transactions / figure(report, "tps = ([\\d.]+)"));
    }
  }

  private static double figure(String report, String pattern) {
    Matcher found = Pattern.compile(pattern).matcher(report);
    if (!found.find()) throw new AssertionError("pgbench printed: " + report);
    return Double.parseDouble(found.group(1));
  }
}
