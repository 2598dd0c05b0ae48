package io.letomq.cli.internal.artemis;

import io.letomq.core.message.JmsPrefixes;
import java.util.Map;
import java.util.Set;

/**
 * Takes jms.queue. and jms.topic. off the names in broker.xml, as Leto does for the clients that
 * use them and for an import.
 */
final class HornetQNames {
  private static final Set<String> KEYS =
      Set.of(
          "name",
          "match",
          "address",
          "queue-name",
          "forwarding-address",
          "dead-letter-address",
          "expiry-address");

  private static final Map<String, String> ACCEPTOR_PREFIXES =
      Map.of(
          "anycast-prefix",
          JmsPrefixes.LEGACY.queue(),
          "multicast-prefix",
          JmsPrefixes.LEGACY.topic());

  private HornetQNames() {}

  /** Before anything is taken from the document. Says whether it changed a name. */
  static boolean strip(XmlElement document, Report report) {
    if (document.wouldJoinSiblings(KEYS, HornetQNames::stripped)) {
      report.note(
          "Names keep jms.queue. and jms.topic., because two entries would otherwise have the same name or match."
              + " HornetQ and Artemis 1 clients will not find these queues. If you have any, join or rename those entries, and convert again.");
      return false;
    }
    boolean changed = document.rewrite(KEYS, HornetQNames::stripped);
    if (changed)
      report.note(
          "Names and matches lost their jms.queue. and jms.topic. Core, AMQP and STOMP clients may still use those, and other clients must not.");
    return changed;
  }

  /** So that the clients of other protocols can go on using the old names. */
  static void accept(Keys acceptor) {
    ACCEPTOR_PREFIXES.forEach(acceptor::addName);
  }

  private static String stripped(String name) {
    return JmsPrefixes.LEGACY.strip(name).name();
  }
}
