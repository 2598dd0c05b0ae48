package io.letomq.core.store;

import io.letomq.core.settings.Quantities;
import io.letomq.core.settings.Setting;

/** The settings under {@code ha}. */
public final class HaSettings {
  /** What a node does when another has its store. */
  public enum Policy {
    LIVE_ONLY,
    SHARED_STORE
  }

  public static final Setting<Policy> POLICY =
      Setting.choice(
          "policy",
          Policy.LIVE_ONLY,
          "shared-store stands by while another node has the store; live-only refuses to start.");
  public static final Setting<Long> LEASE =
      Setting.of("lease", "5s", "How long a silent live node keeps the store.", HaSettings::lease);
  public static final Setting<Boolean> PREFERRED =
      Setting.flag("preferred", false, "Asks the live node to hand over once this one stands by.");
  public static final Setting<String> CONSOLE_URL =
      Setting.of(
          "console-url",
          "",
          "The URL of this node's console, to which a standby links. By default it follows from http.bind and the first acceptor.",
          HaSettings::url);

  private HaSettings() {}

  private static String url(String text) {
    if (text.strip().matches("|(?i)https?://[\\w.:\\[\\]-]+(/\\p{Graph}*)?")) return text.strip();
    throw new IllegalArgumentException("write a URL such as https://leto-1.example.com:8161/");
  }

  private static long lease(String text) {
    long leaseMs = Quantities.millis(text);
    if (leaseMs < 1000) throw new IllegalArgumentException("it must be at least 1s");
    return leaseMs;
  }
}
