package io.letomq.it.bench;

import static java.util.stream.Collectors.toMap;

import io.letomq.it.bench.Outcome.Better;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Collects the rounds, and sums them up as medians, ranges and ratios. */
final class Report {
  record Trial(String workload, Entrant entrant, String title, Outcome outcome) {}

  private record Row(String unit, Better better, Map<Entrant, List<Double>> rounds) {
    double[] sorted(Entrant entrant) {
      return rounds.getOrDefault(entrant, List.of(Double.NaN)).stream()
          .mapToDouble(Double::doubleValue)
          .sorted()
          .toArray();
    }

    double median(Entrant entrant) {
      double[] values = sorted(entrant);
      return (values[(values.length - 1) / 2] + values[values.length / 2]) / 2;
    }

    String cell(Entrant entrant) {
      double[] values = sorted(entrant);
      return number(median(entrant))
          + (values.length == 1
              ? ""
              : " (" + number(values[0]) + " to " + number(values[values.length - 1]) + ")");
    }

    /** Above 1 when Leto is the better. */
    double ratio(Match match) {
      return better == Better.HIGHER
          ? median(match.leto()) / median(match.peer())
          : median(match.peer()) / median(match.leto());
    }
  }

  private record Match(Entrant leto, Entrant peer) {
    String stores() {
      return leto.store() + "/" + peer.store();
    }
  }

  private final Plan plan;
  private final List<Match> matches = new ArrayList<>();
  private final Map<String, Row> rows = new LinkedHashMap<>();
  private final List<String> notes = new ArrayList<>();

  Report(Plan plan) {
    this.plan = plan;
    for (Entrant leto : plan.entrants) {
      for (Entrant peer : plan.entrants) {
        if (leto.isLeto() && !peer.isLeto()) matches.add(new Match(leto, peer));
      }
    }
  }

  void add(Trial trial) {
    for (Outcome.Figure figure : trial.outcome().figures()) {
      rows.computeIfAbsent(
              trial.workload() + figure.suffix(),
              name -> new Row(figure.unit(), figure.better(), new HashMap<>()))
          .rounds()
          .computeIfAbsent(trial.entrant(), name -> new ArrayList<>())
          .add(figure.value());
    }
    trial.outcome().notes().forEach(note -> notes.add(trial.title() + ": " + note));
  }

  Map<String, Double> ratios() {
    Map<String, Double> ratios = new LinkedHashMap<>();
    rows.forEach(
        (name, row) -> {
          if (row.better() == Better.NEITHER) return;
          for (Match match : matches)
            ratios.put(matches.size() == 1 ? name : name + "@" + match.stores(), row.ratio(match));
        });
    return ratios;
  }

  String chart() {
    Map<String, Map<Entrant, Double>> rates = new LinkedHashMap<>();
    rows.forEach(
        (name, row) -> {
          if (plan.workloads.containsKey(name) && row.better() == Better.HIGHER)
            rates.put(name, plan.entrants.stream().collect(toMap(each -> each, row::median)));
        });
    return Chart.of("Messages a second, JMS over " + plan.client, plan.entrants, rates);
  }

  void print(PrintStream out) {
    if (rows.isEmpty()) return;
    out.printf(
        "Median (range) of %d round(s); JMS over %s; %d s warm-up, %d s measured; %d cores; peer %s; backlog of %,d; %d ms added to a database trip%s.%n%n",
        plan.rounds,
        plan.client,
        plan.warmup.toSeconds(),
        plan.measured.toSeconds(),
        Runtime.getRuntime().availableProcessors(),
        Artemis.VERSION
            + (Artemis.hasLibaio() ? " with libaio" : " WITHOUT libaio, its fastest journal"),
        plan.messages,
        plan.databaseTrip.toMillis(),
        plan.standby ? "; a synchronous standby" : "");
    List<String> head = new ArrayList<>(List.of("figure", "unit"));
    plan.entrants.forEach(entrant -> head.add(entrant.toString()));
    matches.forEach(match -> head.add("ratio " + match.stores()));
    out.println(line(head));
    out.println("| --- | --- |" + " ---: |".repeat(head.size() - 2));
    rows.forEach(
        (name, row) -> {
          if (row.better() == Better.NEITHER
              && plan.entrants.stream().allMatch(entrant -> row.median(entrant) == 0)) return;
          List<String> cells = new ArrayList<>(List.of(name, row.unit()));
          plan.entrants.forEach(entrant -> cells.add(row.cell(entrant)));
          for (Match match : matches)
            cells.add(row.better() == Better.NEITHER ? "" : ratio(row.ratio(match)));
          out.println(line(cells));
        });
    out.println();
    notes.forEach(note -> out.println("- " + note));
    if (!notes.isEmpty()) out.println();
  }

  static String number(double value) {
    if (!Double.isFinite(value)) return "n/a";
    return String.format(
        Locale.ROOT, value >= 100 || value == 0 ? "%,.0f" : value >= 10 ? "%.1f" : "%.2f", value);
  }

  /** Rounds down, so that a ratio that misses its bar never reads as meeting it. */
  static String ratio(double value) {
    if (Double.isNaN(value)) return "n/a";
    return String.format(Locale.ROOT, "%.2f", Math.floor(value * 100) / 100);
  }

  private static String line(List<String> cells) {
    return "| " + String.join(" | ", cells) + " |";
  }
}
