package io.letomq.core.node;

import io.letomq.core.settings.Quantities;
import io.letomq.core.settings.Setting;

/** The critical analyzer's settings, at the top level of the configuration. */
public final class CriticalSettings {
  /** What follows the thread dump when something is stuck. */
  public enum StallPolicy {
    LOG,
    SHUTDOWN,
    HALT
  }

  public static final Setting<Boolean> ENABLED =
      Setting.flag("critical-analyzer", true, "Watches the event loops and the store for a stall.");
  public static final Setting<Long> TIMEOUT =
      Setting.of(
          "critical-analyzer-timeout",
          "2m",
          "How long one may be stuck. Time in a database outage or on a full disk does not count.",
          CriticalSettings::positiveMillis);
  public static final Setting<Long> CHECK_PERIOD =
      Setting.millis(
          "critical-analyzer-check-period",
          "-1",
          "How often they are checked; -1 is a tenth of the timeout.");
  public static final Setting<StallPolicy> POLICY =
      Setting.choice(
          "critical-analyzer-policy",
          StallPolicy.LOG,
          "After logging every thread's stack: LOG goes on, SHUTDOWN stops in order, HALT ends the"
              + " process at once.");

  private CriticalSettings() {}

  private static long positiveMillis(String text) {
    long millis = Quantities.millis(text);
    if (millis > 0) return millis;
    throw new IllegalArgumentException("write a duration above 0, or critical-analyzer: false");
  }
}
