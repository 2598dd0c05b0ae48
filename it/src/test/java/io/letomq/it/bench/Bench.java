package io.letomq.it.bench;

import io.letomq.it.bench.Report.Trial;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Measures Leto and the peer in turn, and prints a table and then the ratios. Progress goes to
 * stderr.
 */
public final class Bench {
  private Bench() {}

  public static void main(String[] arguments) {
    Plan plan;
    try {
      plan = new Plan(arguments);
    } catch (IllegalArgumentException e) {
      System.err.println(e.getMessage() + "\n" + Plan.USAGE);
      System.exit(2);
      return;
    }
    Report report = new Report(plan);
    try {
      try (var stands = new Stands(plan)) {
        for (String workload : plan.workloads.keySet())
          measure(plan, stands, workload).forEach(report::add);
      } finally {
        report.print(System.out);
      }
      if (plan.chart != null) Files.writeString(plan.chart, report.chart());
      Map<String, Double> ratios = report.ratios();
      System.exit(ratios.isEmpty() || judge(plan, ratios) ? 0 : 1);
    } catch (IOException | RuntimeException e) {
      e.printStackTrace();
      System.out.println("FAIL  " + e.getMessage());
      System.exit(1);
    }
  }

  private static List<Trial> measure(Plan plan, Stands stands, String name) {
    Workload workload = plan.workloads.get(name);
    List<Trial> trials = new ArrayList<>();
    // Leto goes first, so that a client JVM that is still cold never counts against the peer.
    List<Entrant> order = new ArrayList<>(plan.entrants);
    for (int round = 1; round <= plan.rounds; round++) {
      for (Entrant entrant : order) {
        String title = "%s, round %d, %s".formatted(name, round, entrant);
        try {
          Outcome outcome = stands.run(workload, entrant);
          System.err.println(title + ": " + outcome.figures().get(0));
          trials.add(new Trial(name, entrant, title, outcome));
        } catch (Exception | AssertionError e) {
          if (entrant.isLeto()) throw new IllegalStateException(title + ": " + e, e);
          Outcome failed = new Outcome();
          failed.notes().add("failed: " + e.toString().lines().findFirst().orElseThrow());
          trials.add(new Trial(name, entrant, title, failed));
        }
      }
      Collections.reverse(order);
    }
    return trials;
  }

  /** Prints the last line, and tells whether every ratio on it reaches the bar. */
  private static boolean judge(Plan plan, Map<String, Double> ratios) {
    if (!ratios.keySet().containsAll(plan.ratios)) {
      throw new IllegalArgumentException("--ratios may name only " + ratios.keySet());
    }
    if (!plan.ratios.isEmpty()) ratios.keySet().retainAll(plan.ratios);
    List<String> below =
        ratios.keySet().stream()
            .filter(
                name ->
                    plan.atLeast > 0
                        && (ratios.get(name).isNaN() || ratios.get(name) < plan.atLeast))
            .toList();
    if (!below.isEmpty())
      System.out.println("below " + plan.atLeast + ": " + String.join(", ", below));
    System.out.println(
        ratios.keySet().stream()
            .map(name -> name + "=" + Report.ratio(ratios.get(name)))
            .collect(Collectors.joining(" ", "ratio ", "")));
    return below.isEmpty();
  }
}
