package io.letomq.cluster.link;

import io.letomq.core.session.Ticket;
import io.letomq.core.settings.Setting;

/** How a link to another broker logs in, keeps watch and tries again. */
public final class LinkSettings {
  public static final Setting<String> USER =
      Setting.text(
          "user",
          "",
          "The login on the other broker. Without one, the client certificate is the login, or the link is anonymous.");
  public static final Setting<String> PASSWORD =
      Setting.secret("password", "That user's password.");
  public static final Setting<Long> RETRY_INTERVAL =
      Setting.millis("retry-interval", "250ms", "10ms", "24h", "The wait before connecting again.");
  public static final Setting<Double> RETRY_INTERVAL_MULTIPLIER =
      Setting.factor(
          "retry-interval-multiplier",
          2,
          1,
          100,
          "How that wait grows with each failure in a row.");
  public static final Setting<Long> MAX_RETRY_INTERVAL =
      Setting.millis(
          "max-retry-interval", "5s", "10ms", "24h", "The longest that the wait grows to.");
  public static final Setting<Long> IDLE_TIMEOUT =
      Setting.millis(
          "idle-timeout",
          "30s",
          "500ms",
          "24h",
          "Gives a connection up when the other broker has been silent for this long.");
  public static final Setting<Integer> WINDOW =
      Setting.count(
          "window",
          4096,
          1,
          Ticket.MAX_UNCONFIRMED / 2,
          "Messages that may be on their way at once, at most 10,000. A link moves no more than this in each round trip.");

  private LinkSettings() {}
}
