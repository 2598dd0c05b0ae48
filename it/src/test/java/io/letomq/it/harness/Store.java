package io.letomq.it.harness;

/** Where a broker under test keeps its messages. */
public enum Store {
  JOURNAL,
  H2,
  POSTGRES,
  NONE;

  /** The journal, unless {@code -Dleto.store=POSTGRES} or the like chooses another. */
  public static Store chosen() {
    return valueOf(System.getProperty("leto.store", "JOURNAL"));
  }
}
