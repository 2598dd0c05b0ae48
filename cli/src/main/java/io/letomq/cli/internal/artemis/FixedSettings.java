package io.letomq.cli.internal.artemis;

import io.letomq.core.session.Broker;
import java.util.List;
import java.util.Map;

/** What Artemis lets one choose and Leto does not, and on which the meaning of rules depends. */
final class FixedSettings {
  private static final List<Map.Entry<String, String>> WILDCARDS =
      List.of(Map.entry("enabled", "true"), Map.entry("routing-enabled", "true"));

  private static final List<Map.Entry<String, String>> ADDRESSES =
      List.of(
          Map.entry("management-address", Broker.MANAGEMENT_ADDRESS),
          Map.entry("management-notification-address", "activemq.notifications"));

  private static final List<Map.Entry<String, String>> NAMESPACES =
      List.of(Map.entry("temporary-queue-namespace", ""), Map.entry("uuid-namespace", ""));

  private FixedSettings() {}

  static void check(XmlElement core, Report report) {
    for (XmlElement wildcards : core.children("wildcard-addresses"))
      require(
          wildcards,
          WILDCARDS,
          report,
          "Leto's wildcards are always on. Remove this if no name looks like a wildcard.");
    require(
        core,
        ADDRESSES,
        report,
        "In Leto this address always has its usual name. Move its security setting to that name, and remove this.");
    require(
        core,
        NAMESPACES,
        report,
        "In Leto a temporary queue has the settings of #. Give # what the namespace has, and remove this.");
  }

  private static void require(
      XmlElement parent, List<Map.Entry<String, String>> fixed, Report report, String remedy) {
    for (Map.Entry<String, String> usual : fixed) {
      if (!parent.take(usual.getKey()).orElse(usual.getValue()).equals(usual.getValue()))
        report.obstacle(parent.path() + " " + usual.getKey(), remedy);
    }
  }
}
