package io.letomq.cli.internal.artemis;

import io.letomq.core.settings.Wildcards;
import java.util.Map;
import java.util.Optional;

/** Converts Core bridges into bridges over AMQP, to the hosts and ports of their connectors. */
record BridgeConverter(
    XmlElement core,
    Connectors connectors,
    MaskedPasswords passwords,
    Map<String, String> addressesByQueue,
    Wildcards wildcards,
    Report report) {

  void convert(Keys root) {
    for (XmlElement bridge : core.entries("bridges", "bridge")) {
      String name = bridge.require("name");
      if (root.list("bridges").containsKey(name)) {
        bridge.omitAsIdle();
        continue;
      }
      try {
        convertOne(bridge, root.entry("bridges", "name", name));
        report.note(
            "Bridges now speak AMQP. The port at the other end must take it, and the connectors of one bridge must be one HA pair.");
      } catch (IllegalArgumentException refusal) {
        root.list("bridges").remove(name);
        bridge.omit(refusal.getMessage() + " Its messages stay in its queue.");
      }
    }
  }

  private void convertOne(XmlElement bridge, Keys keys) {
    if (bridge.has("transformer") || bridge.has("transformer-class-name"))
      throw new IllegalArgumentException(
          "Its transformer cannot run in Leto, and without it the messages would be other ones.");
    String queue = bridge.require("queue-name");
    keys.put("queue-name", queue);
    keys.put(
        "forwarding-address", bridge.take("forwarding-address").orElseGet(() -> addressOf(queue)));
    keys.putNames("url", connectors.urlsOf(bridge, keys, 0));
    Optional<String> user = bridge.take("user");
    Optional<String> password = bridge.take("password");
    if (user.isPresent()) {
      keys.put("user", user.get());
      password.ifPresent(masked -> keys.put("password", passwords.require(masked)));
    } else {
      report.note(bridge.path() + " logged in as the cluster's user. Give it a user and password.");
    }
    Filters.of(bridge).ifPresent(filter -> keys.put("filter", filter));
    keys.carry(bridge);
    if (!keys.has("routing-type")) keys.put("routing-type", "PASS");
  }

  /** Where Artemis sends a message if the bridge names no address: to the one that it had. */
  private String addressOf(String queue) {
    String address = addressesByQueue.getOrDefault(queue, queue);
    if (wildcards.hasSign(address))
      throw new IllegalArgumentException(
          "Its queue has messages of many addresses, and a bridge needs one forwarding-address. Add it by hand.");
    return address;
  }
}
