package io.letomq.core.engine;

import io.letomq.core.internal.rules.Wildcards;
import java.util.Comparator;

/** How the engine ranks the matches of settings, for tools that write a configuration. */
public final class Matches {
  /** Puts the closer of two patterns that match the same address last. */
  public static final Comparator<String> CLOSEST_LAST = Wildcards.CLOSEST_LAST;

  private Matches() {}
}
