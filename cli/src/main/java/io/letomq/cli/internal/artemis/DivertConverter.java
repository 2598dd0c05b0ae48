package io.letomq.cli.internal.artemis;

import io.letomq.core.settings.Quantities;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Converts diverts. None is left out, since its messages would then miss their queues. */
final class DivertConverter {
  private static final String LIST = "diverts";

  private final Keys root;

  private final Map<String, String> addressesByQueue;
  private final Map<String, XmlElement> byName;
  private final Set<List<String>> routingNames = new HashSet<>();

  DivertConverter(XmlElement core, Keys root, Map<String, String> addressesByQueue) {
    this.root = root;
    this.addressesByQueue = addressesByQueue;
    byName = core.firstOfEach(LIST, "divert", "name");
    addressesByQueue.forEach((queue, address) -> routingNames.add(List.of(address, queue)));
  }

  void convert() {
    XmlElement.convertEach(byName, " Change that, or remove the divert.", this::convertOne);
  }

  private void convertOne(String name, XmlElement divert) {
    if (divert.has("transformer") || divert.has("transformer-class-name"))
      throw new IllegalArgumentException(
          "Its transformer has to be ported to Leto's interface, and can then be added to broker.yaml.");
    if (addressesByQueue.containsKey(name))
      throw new IllegalArgumentException("A queue has its name, so Artemis ran only one of them.");
    String address = AddressConverter.addressPart(divert.require("address"));
    List<String> targets = Quantities.names(divert.require("forwarding-address"));
    if (targets.isEmpty()) throw new IllegalArgumentException("It has no forwarding-address.");
    Optional<String> filter = Filters.of(divert);
    Map<String, String> values = root.read(LIST, divert);
    Optional<String> routingName = divert.take("routing-name");
    if (routingName.isPresent()
        && !Boolean.parseBoolean(values.get("exclusive"))
        && !routingNames.add(List.of(address, routingName.get())))
      throw new IllegalArgumentException(
          "In Artemis it takes turns with the divert or queue that shares its routing-name, and in Leto each would get every message.");
    // Every divert that matches a message gets it, exclusive or not.
    for (String target : targets) {
      Keys keys =
          root.entry(LIST, "name", targets.size() == 1 ? name : unused(name + "." + target));
      keys.put("address", address).put("forwarding-address", target);
      filter.ifPresent(text -> keys.put("filter", text));
      values.forEach(keys::put);
    }
  }

  private String unused(String wanted) {
    String name = wanted;
    for (int n = 2; byName.containsKey(name) || root.list(LIST).containsKey(name); n++)
      name = wanted + "-" + n;
    return name;
  }
}
