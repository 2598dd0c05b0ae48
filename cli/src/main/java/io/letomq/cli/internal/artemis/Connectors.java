package io.letomq.cli.internal.artemis;

import static io.letomq.cli.internal.artemis.AcceptorConverter.address;
import static io.letomq.cli.internal.artemis.AcceptorConverter.urlOf;

import io.letomq.cluster.link.Remote;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;

/** Artemis's connectors, as the AMQP URLs of bridges and of a cluster. */
final class Connectors {
  private static final String NOT_TCP = "Its connector is not at tcp://HOST:PORT.";

  private final AcceptorConverter acceptors;
  private final Report report;
  private final Map<String, XmlElement> byName = new LinkedHashMap<>();
  private final Set<XmlElement> used = new HashSet<>();

  Connectors(XmlElement core, AcceptorConverter acceptors, Report report) {
    this.acceptors = acceptors;
    this.report = report;
    core.entries("connectors", "connector")
        .forEach(connector -> byName.put(connector.require("name"), connector));
  }

  /**
   * The URLs of a link's static connectors. Their TLS settings go into its keys.
   *
   * @param portOffset for brokers that are converted along with this one
   * @throws IllegalArgumentException if it has none, or one cannot be converted
   */
  List<String> urlsOf(XmlElement link, Keys keys, int portOffset) {
    List<XmlElement> own =
        link.entries("static-connectors", "connector-ref").stream()
            .map(reference -> byName.get(reference.takeText()))
            .toList();
    if (own.isEmpty() || own.stream().anyMatch(Objects::isNull))
      throw new IllegalArgumentException(
          "It does not list its connectors, and Leto needs their URLs. Add it by hand.");
    List<String> urls = own.stream().map(connector -> url(connector, keys, portOffset)).toList();
    if (keys.has("tls") && urls.stream().anyMatch(url -> url.startsWith("amqp:")))
      throw new IllegalArgumentException("Only some of its connectors have TLS. Add it by hand.");
    used.addAll(own);
    return urls;
  }

  /**
   * The host:port that one of this broker's own connectors now stands for.
   *
   * @throws IllegalArgumentException if there is no such connector
   */
  String addressOf(String name) {
    XmlElement connector = byName.get(name);
    if (connector == null) throw new IllegalArgumentException("Its own connector is missing.");
    used.add(connector);
    return address(urlOf(connector, NOT_TCP), acceptors.portOffset());
  }

  void reportUnused() {
    for (XmlElement connector : byName.values())
      if (!used.contains(connector))
        connector.omit("No bridge or cluster that was carried over uses it.");
  }

  private String url(XmlElement connector, Keys link, int portOffset) {
    Matcher url = urlOf(connector, NOT_TCP);
    Map<String, String> parameters = AcceptorConverter.parameters(url);
    boolean secure = Boolean.parseBoolean(parameters.remove("sslEnabled"));
    if (secure) {
      Keys tls = link.child("tls");
      acceptors.convertStore(parameters, "trustStore", tls);
      acceptors.convertStore(parameters, "keyStore", tls);
      if ("false".equalsIgnoreCase(parameters.remove("verifyHost")))
        tls.put("verify-host", "false");
    }
    parameters.keySet().forEach(key -> Reasons.report(report, connector.path() + " " + key, key));
    try {
      return Remote.parseUrls((secure ? "amqps://" : "amqp://") + address(url, portOffset))
          .get(0)
          .toString();
    } catch (IllegalArgumentException refusal) {
      throw new IllegalArgumentException(NOT_TCP, refusal);
    }
  }
}
