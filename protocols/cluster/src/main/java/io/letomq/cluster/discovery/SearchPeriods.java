package io.letomq.cluster.discovery;

import io.letomq.core.settings.Quantities;
import io.letomq.core.settings.Setting;

/** How often a search may repeat. */
final class SearchPeriods {
  private static final long SHORTEST_MS = 100;

  private SearchPeriods() {}

  static Setting<Long> setting(String name, String description) {
    return Setting.of(
        name,
        "2s",
        description,
        text -> {
          long periodMs = Quantities.millis(text);
          if (periodMs < SHORTEST_MS || periodMs > Discovery.LONGEST_PERIOD_MS)
            throw new IllegalArgumentException("expected from 100ms to 1m");
          return periodMs;
        });
  }
}
