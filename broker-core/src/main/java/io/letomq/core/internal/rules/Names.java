package io.letomq.core.internal.rules;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.core.cluster.Cluster;
import io.letomq.core.session.Broker;
import io.letomq.core.session.BrokerException;

/** What addresses and queues may be called. */
public final class Names {
  public static final int MAX_BYTES = 1000;

  private Names() {}

  /**
   * Returns the name if it is valid.
   *
   * @throws BrokerException INVALID_NAME
   */
  public static String check(String name) {
    if (name.isEmpty()) throw invalid("An address or queue name is empty. Give it a name.");
    if (name.length() > MAX_BYTES || name.getBytes(UTF_8).length > MAX_BYTES) {
      throw invalid(
          "The name that starts with '%s' is longer than %d bytes, the most that limits.max-name-size can allow. Use a shorter one."
              .formatted(name.substring(0, 40), MAX_BYTES));
    }
    if (!isStorable(name))
      throw invalid(
          "An address or queue name holds NUL or half a surrogate pair. Leave that character out.");
    return name;
  }

  /** Whether the name is kept for the schedules, the cluster's address or a link's queue. */
  public static boolean isReserved(String name) {
    return name.equals(Broker.SCHEDULES)
        || name.equals(Cluster.ADDRESS)
        || name.startsWith(Cluster.ADDRESS + ".");
  }

  /** Whether the text comes back from every store as it went in. */
  public static boolean isStorable(String text) {
    return text.indexOf(0) < 0 && UTF_8.newEncoder().canEncode(text);
  }

  private static BrokerException invalid(String text) {
    return new BrokerException(BrokerException.Reason.INVALID_NAME, text);
  }
}
