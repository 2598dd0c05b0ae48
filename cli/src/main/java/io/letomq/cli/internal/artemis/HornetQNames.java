package io.letomq.cli.internal.artemis;

import io.letomq.core.message.JmsPrefixes;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.Wildcards;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Takes jms.queue. and jms.topic. off the names in broker.xml, as Leto does for the clients that
 * use them and for an import.
 */
public final class HornetQNames {
  private static final Set<String> KEYS =
      Set.of("name", "match", "address", "queue-name", "dead-letter-address", "expiry-address");

  /** They stand for the names that clients make. */
  private static final List<String> UNDECLARED =
      List.of("?", JmsPrefixes.LEGACY.queue() + "?", JmsPrefixes.LEGACY.topic() + "?");

  private HornetQNames() {}

  /** Before anything is taken from the document. Says whether it changed a name. */
  static boolean strip(XmlElement document, XmlElement core, Wildcards wildcards, Report report) {
    Optional<String> hindrance =
        document.wouldJoinSiblings(KEYS, HornetQNames::stripped)
            ? Optional.of("two entries would otherwise have the same name or match")
            : matchThatWouldChange(document, wildcards)
                .map("the match '%s' would otherwise apply to other addresses"::formatted);
    if (hindrance.isPresent()) {
      report.note(
          "Names keep jms.queue. and jms.topic., because %s. HornetQ and Artemis 1 clients will not find these queues. If you have any, write that without the prefixes, and convert again."
              .formatted(hindrance.get()));
      return false;
    }
    boolean changed = document.rewrite(KEYS, HornetQNames::stripped);
    // That of a bridge is another broker's name.
    for (XmlElement divert : core.entries("diverts", "divert"))
      changed |= divert.rewrite(Set.of("forwarding-address"), HornetQNames::stripped);
    if (changed)
      report.note(
          "Names and matches lost their jms.queue. and jms.topic. All clients but MQTT's may still use those.");
    return changed;
  }

  /** Then an import must keep them too, or its queues would escape the rules written for them. */
  public static boolean areKeptIn(BrokerConfig config) {
    return Stream.of(
            config.addresses().stream().map(BrokerConfig.Address::name),
            config.securitySettings().stream().map(BrokerConfig.SecurityRule::match),
            config.addressSettings().stream().map(BrokerConfig.Rule::match))
        .flatMap(names -> names)
        .anyMatch(HornetQNames::isPrefixed);
  }

  /** So that the clients of other protocols can go on using the old names. */
  static void accept(Keys acceptor) {
    acceptor.addName("anycast-prefix", JmsPrefixes.LEGACY.queue());
    acceptor.addName("multicast-prefix", JmsPrefixes.LEGACY.topic());
  }

  /** No right may reach more addresses or fewer, and no address may lose its settings. */
  private static Optional<String> matchThatWouldChange(XmlElement document, Wildcards wildcards) {
    List<String> rights = document.attributesOf("security-setting", "match").toList();
    List<String> names =
        Stream.of(
                UNDECLARED.stream(),
                rights.stream(),
                document.attributesOf("address", "name"),
                document.attributesOf("queue", "name").filter(HornetQNames::isPrefixed),
                document.children("jms").stream()
                    .flatMap(jms -> jms.attributesOf("queue", "name"))
                    .map(JmsPrefixes.LEGACY.queue()::concat),
                document.attributesOf("topic", "name").map(JmsPrefixes.LEGACY.topic()::concat))
            .flatMap(each -> each)
            .filter(name -> !name.equals(wildcards.any()))
            .toList();
    List<String> matches =
        Stream.concat(rights.stream(), document.attributesOf("address-setting", "match")).toList();
    if (Stream.concat(names.stream().skip(UNDECLARED.size()), matches.stream())
        .noneMatch(HornetQNames::isPrefixed)) return Optional.empty();
    for (String match : matches) {
      for (String name : names) {
        boolean before = wildcards.overlap(match, name);
        boolean after = wildcards.overlap(stripped(match), stripped(name));
        if (before != after && (before || rights.contains(match))) return Optional.of(match);
      }
    }
    return Optional.empty();
  }

  /** Also a match such as jms.#, which reaches prefixed names alone. */
  private static boolean isPrefixed(String name) {
    return name.startsWith("jms.");
  }

  private static String stripped(String name) {
    return JmsPrefixes.LEGACY.strip(name).name();
  }
}
