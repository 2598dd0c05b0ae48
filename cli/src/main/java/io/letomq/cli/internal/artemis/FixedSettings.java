package io.letomq.cli.internal.artemis;

import io.letomq.core.session.Broker;

/** What Artemis lets one choose and Leto does not, and on which the meaning of rules depends. */
final class FixedSettings {
  private static final String WILDCARDS =
      "Leto's wildcards are always on. Remove this if no name looks like a wildcard.";
  private static final String ADDRESS =
      "In Leto this address always has its usual name. Move its security setting to that name, and remove this.";
  private static final String NAMESPACE =
      "In Leto a temporary queue has the settings of #. Give # what the namespace has, and remove this.";

  private FixedSettings() {}

  static void check(XmlElement core) {
    for (XmlElement wildcards : core.children("wildcard-addresses")) {
      wildcards.blockUnless("enabled", "true", WILDCARDS);
      wildcards.blockUnless("routing-enabled", "true", WILDCARDS);
    }
    core.blockUnless("management-address", Broker.MANAGEMENT_ADDRESS, ADDRESS);
    core.blockUnless("management-notification-address", "activemq.notifications", ADDRESS);
    core.blockUnless("temporary-queue-namespace", "", NAMESPACE);
    core.blockUnless("uuid-namespace", "", NAMESPACE);
  }
}
