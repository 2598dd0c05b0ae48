package io.letomq.it.bench;

import java.util.ArrayList;
import java.util.List;

/** What one trial measured, its headline first, and what a reader must know about it. */
record Outcome(List<Figure> figures, List<String> notes) {
  enum Better {
    HIGHER,
    LOWER,
    NEITHER
  }

  /** The suffix follows the workload's name: "" for the headline, else such as ".cpu". */
  record Figure(String suffix, String unit, Better better, double value) {
    @Override
    public String toString() {
      return Report.number(value) + " " + unit;
    }
  }

  Outcome() {
    this(new ArrayList<>(), new ArrayList<>());
  }

  Outcome higher(String suffix, String unit, double value) {
    return add(new Figure(suffix, unit, Better.HIGHER, value));
  }

  Outcome lower(String suffix, String unit, double value) {
    return add(new Figure(suffix, unit, Better.LOWER, value));
  }

  /** A figure that explains the others and has no ratio. */
  Outcome aside(String suffix, String unit, double value) {
    return add(new Figure(suffix, unit, Better.NEITHER, value));
  }

  Outcome cpu(Usage perMessage) {
    return lower(".cpu", "server CPU us/msg", perMessage.server() * 1e6)
        .aside(".database-cpu", "of which the database", perMessage.database() * 1e6)
        .aside(".client-cpu", "client CPU us/msg", perMessage.client() * 1e6);
  }

  private Outcome add(Figure figure) {
    figures.add(figure);
    return this;
  }
}
