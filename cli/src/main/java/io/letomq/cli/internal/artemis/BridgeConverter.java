package io.letomq.cli.internal.artemis;

import static java.util.Objects.requireNonNullElse;

import io.letomq.cluster.link.Remote;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;

/** Converts Core bridges into bridges over AMQP, to the hosts and ports of their connectors. */
record BridgeConverter(
    XmlElement core,
    AcceptorConverter acceptors,
    Map<String, String> addressesByQueue,
    Report report) {

  void convert(Keys root) {
    List<XmlElement> bridges = core.entries("bridges", "bridge");
    if (bridges.isEmpty()) return;
    Map<String, XmlElement> connectors = new LinkedHashMap<>();
    core.entries("connectors", "connector")
        .forEach(connector -> connectors.put(connector.require("name"), connector));
    Set<XmlElement> used = new HashSet<>();
    for (XmlElement bridge : bridges) {
      String name = bridge.require("name");
      if (root.list("bridges").containsKey(name)) {
        bridge.omit(report, "Artemis ignored it for an earlier one with the same name.");
        continue;
      }
      try {
        List<XmlElement> own = connectorsOf(bridge, connectors);
        convertOne(bridge, own, root.entry("bridges", "name", name));
        used.addAll(own);
        report.note(
            "Bridges now speak AMQP. The port at the other end must take it, and the connectors of one bridge must be one HA pair.");
      } catch (IllegalArgumentException refusal) {
        root.list("bridges").remove(name);
        bridge.omit(report, refusal.getMessage() + " Its messages stay in its queue.");
      }
    }
    for (XmlElement connector : connectors.values())
      if (!used.contains(connector)) connector.omit(report, Reasons.of("connectors"));
  }

  private static List<XmlElement> connectorsOf(XmlElement bridge, Map<String, XmlElement> known) {
    List<XmlElement> own =
        bridge.entries("static-connectors", "connector-ref").stream()
            .map(reference -> known.get(reference.takeText()))
            .toList();
    if (own.isEmpty() || own.stream().anyMatch(Objects::isNull))
      throw new IllegalArgumentException(
          "It does not list its connectors, and a bridge needs URLs. Add it by hand.");
    return own;
  }

  private void convertOne(XmlElement bridge, List<XmlElement> connectors, Keys keys) {
    if (bridge.has("transformer") || bridge.has("transformer-class-name"))
      throw new IllegalArgumentException(
          "Its transformer cannot run in Leto, and without it the messages would be other ones.");
    String queue = bridge.require("queue-name");
    keys.put("queue-name", queue);
    keys.put(
        "forwarding-address", bridge.take("forwarding-address").orElseGet(() -> addressOf(queue)));
    List<String> addresses = connectors.stream().map(connector -> url(connector, keys)).toList();
    if (keys.has("tls") && addresses.stream().anyMatch(url -> url.startsWith("amqp:")))
      throw new IllegalArgumentException("Only some of its connectors have TLS. Add it by hand.");
    keys.putNames("url", addresses);
    Optional<String> user = bridge.take("user");
    Optional<String> password = bridge.take("password");
    if (user.isPresent()) {
      keys.put("user", user.get());
      password.ifPresent(masked -> keys.put("password", acceptors.unmasked(masked)));
    } else {
      report.note(bridge.path() + " logged in as the cluster's user. Give it a user and password.");
    }
    Filters.of(bridge).ifPresent(filter -> keys.put("filter", filter));
    keys.carry(bridge);
    if (!keys.has("routing-type")) keys.put("routing-type", "PASS");
  }

  private String url(XmlElement connector, Keys bridge) {
    Matcher url = AcceptorConverter.URL.matcher(connector.takeText().replaceAll("\\s*\\n\\s*", ""));
    if (!url.matches())
      throw new IllegalArgumentException("Its connector is not at tcp://HOST:PORT.");
    Map<String, String> parameters =
        AcceptorConverter.parameters(requireNonNullElse(url.group(3), ""));
    boolean secure = Boolean.parseBoolean(parameters.remove("sslEnabled"));
    if (secure) {
      Keys tls = bridge.child("tls");
      acceptors.convertStore(parameters, "trustStore", tls, "trust-store");
      acceptors.convertStore(parameters, "keyStore", tls, "key-store");
      if ("false".equalsIgnoreCase(parameters.remove("verifyHost")))
        tls.put("verify-host", "false");
    }
    parameters
        .keySet()
        .forEach(key -> report.omitted(connector.path() + " " + key, Reasons.of(key)));
    String address =
        (secure ? "amqps://" : "amqp://")
            + url.group(1)
            + ":"
            + requireNonNullElse(url.group(2), String.valueOf(AcceptorConverter.DEFAULT_PORT));
    try {
      return Remote.parseUrls(address).get(0).toString();
    } catch (IllegalArgumentException refusal) {
      throw new IllegalArgumentException("Its connector is not at tcp://HOST:PORT.", refusal);
    }
  }

  /** Where Artemis sends a message if the bridge names no address: to the one that it had. */
  private String addressOf(String queue) {
    String address = addressesByQueue.getOrDefault(queue, queue);
    if (ArtemisMatch.hasWildcard(address))
      throw new IllegalArgumentException(
          "Its queue has messages of many addresses, and a bridge needs one forwarding-address. Add it by hand.");
    return address;
  }
}
