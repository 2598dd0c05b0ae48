package io.letomq.cli.internal.artemis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.letomq.transport.AcceptorSettings;
import io.letomq.transport.Protocol;
import io.letomq.transport.Transport;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Converts acceptors, whose settings Artemis writes as the parameters of a URL. */
record AcceptorConverter(
    ArtemisFolder folder, MaskedPasswords passwords, Logins logins, int portOffset, Report report) {
  private static final Pattern URL =
      Pattern.compile("(?is)tcp://(\\[[^]]+]|[^:/?]+)(?::(\\d{1,5}))?/?(?:\\?(.*))?");
  private static final int DEFAULT_PORT = 61616;

  /** Artemis sets it for the broker, and Leto for each acceptor. */
  private static final String SUBSCRIPTION_NAMING = "amqp-use-core-subscription-naming";

  void convert(XmlElement core, Keys root) {
    for (XmlElement acceptor : core.entries("acceptors", "acceptor")) {
      String name = acceptor.take("name").orElse("acceptor-" + root.list("acceptors").size());
      try {
        convertOne(acceptor, root.entry("acceptors", "name", name));
      } catch (IllegalArgumentException refusal) {
        // All or nothing: without its TLS, a port would take passwords in the clear.
        root.list("acceptors").remove(name);
        acceptor.omit(String.valueOf(refusal.getMessage()));
      }
    }
    Optional<String> naming = core.take(SUBSCRIPTION_NAMING);
    for (Keys keys : root.list("acceptors").values())
      naming.ifPresent(value -> keys.carry(SUBSCRIPTION_NAMING, value, core));
    String usual = AcceptorSettings.URL.defaultText();
    if (root.list("acceptors").isEmpty())
      report.note("No acceptor was carried over, so Leto listens at " + usual + ".");
  }

  /**
   * Puts first the acceptor that the other members call at this host:port.
   *
   * @throws IllegalArgumentException if none fits
   */
  void advertise(String address, Keys root) {
    String port = address.substring(address.lastIndexOf(':'));
    Map<String, Keys> all = root.list("acceptors");
    if (all.isEmpty())
      throw new IllegalArgumentException("No acceptor was carried over for its members to call.");
    // Behind a port mapping, no acceptor has the connector's port.
    Map.Entry<String, Keys> called =
        all.entrySet().stream()
            .filter(entry -> entry.getValue().text("url").endsWith(port))
            .findFirst()
            .orElse(all.entrySet().iterator().next());
    Keys first = called.getValue().put("advertise", address);
    Map<String, Keys> reordered = new LinkedHashMap<>(Map.of(called.getKey(), first));
    reordered.putAll(all);
    all.clear();
    all.putAll(reordered);
    if (first.has("protocols")) first.addName("protocols", "amqp");
  }

  private void convertOne(XmlElement acceptor, Keys keys) {
    Matcher url = urlOf(acceptor, "Leto listens only at tcp://HOST:PORT.");
    keys.put("url", "tcp://" + address(url, portOffset));
    Map<String, String> parameters = parameters(url);
    if (parameters.containsKey("securityDomain"))
      throw new IllegalArgumentException(
          "It has a securityDomain, but Leto's users and guests are the same on every port. Add it by hand if they may all use it.");
    if (!Boolean.parseBoolean(requireNonNullElse(parameters.remove("autoStart"), "true")))
      throw new IllegalArgumentException(
          "Artemis did not open this port by itself. Add it by hand.");
    if (!parameters.getOrDefault("saslMechanisms", "PLAIN").contains("PLAIN"))
      throw new IllegalArgumentException(
          "Its saslMechanisms keep plain passwords out, which Leto would take. Add it by hand if it may.");
    String protocols = parameters.remove("protocols");
    if (protocols != null) keys.putNames("protocols", spoken(protocols, acceptor));
    // Artemis has none unless it is told, and a queue of such a name must stay a queue.
    if (protocols == null || protocols.toLowerCase(Locale.ROOT).contains("openwire"))
      parameters.putIfAbsent("virtualTopicConsumerWildcards", "");
    if (parameters.remove("amqpDuplicateDetection", "false"))
      report.omitted(
          acceptor.path() + " amqpDuplicateDetection",
          "Leto drops a message whose duplicate id it has seen, on every protocol. Make sure that senders do not reuse ids.");
    if (Boolean.parseBoolean(parameters.remove("sslEnabled")))
      convertTls(parameters, keys.child("tls"));
    if (Boolean.parseBoolean(parameters.remove("proxyProtocolEnabled"))) {
      keys.child("proxy-protocol").putNames("trusted", List.of("0.0.0.0/0", "::/0"));
      report.note(
          "An acceptor with proxyProtocolEnabled believes anyone's PROXY header, as in Artemis. Narrow its proxy-protocol.trusted to your proxies.");
    }
    parameters.forEach(
        (name, value) -> {
          String key = keyOf(name);
          if (keys.accepts(key)) keys.carry(key, value, acceptor.path() + " " + name);
          else Reasons.report(report, acceptor.path() + " " + name, name);
        });
  }

  /** A parameter keeps its name, spelled with hyphens, unless that or its unit differs. */
  private static String keyOf(String parameter) {
    return switch (parameter) {
      case "connectionTtl" -> "stomp-connection-ttl";
      case "stompConsumerCredits" -> "stomp-consumer-window-size";
      case "maxFrameSize" -> "amqp-max-frame-size";
      case "receiveMaximum" -> "mqtt-receive-maximum";
      case "topicAliasMaximum" -> "mqtt-topic-alias-maximum";
      case "maximumPacketSize" -> "mqtt-max-packet-size";
      case "defaultMaximumInFlightPublishMessages" -> "mqtt-max-in-flight";
      default -> parameter.replaceAll("(?<=[a-z])(?=[A-Z])", "-").toLowerCase(Locale.ROOT);
    };
  }

  private List<String> spoken(String protocols, XmlElement acceptor) {
    List<String> installed = Transport.installedProtocols().stream().map(Protocol::name).toList();
    List<String> spoken = new ArrayList<>();
    for (String protocol : protocols.split(",", -1)) {
      String name = protocol.strip().toLowerCase(Locale.ROOT);
      if (installed.contains(name)) spoken.add(name);
      else if (!name.isEmpty())
        report.omitted(
            acceptor.path() + " protocol " + protocol.strip(),
            "Leto does not speak this protocol.");
    }
    if (spoken.isEmpty())
      throw new IllegalArgumentException("Leto speaks none of this acceptor's protocols.");
    return spoken;
  }

  private void convertTls(Map<String, String> parameters, Keys tls) {
    if (!convertStore(parameters, "keyStore", tls)) {
      throw new IllegalArgumentException(
          "It has TLS but no keyStorePath. Add it by hand, with its certificate.");
    }
    String keyPassword = parameters.remove("keyPassword");
    if (keyPassword != null) tls.put("key-password", passwords.require(keyPassword));
    boolean needed = Boolean.parseBoolean(parameters.remove("needClientAuth"));
    boolean wanted = Boolean.parseBoolean(parameters.remove("wantClientAuth"));
    if (!needed && !wanted) return;
    if (logins.hasCertificateDomain())
      throw new IllegalArgumentException(
          "A certificate-domain judged its clients, which Leto would let in as ordinary users. Add it by hand if they may be.");
    if (Boolean.parseBoolean(parameters.get("verifyHost"))
        || parameters.containsKey("crlPath")
        || parameters.containsKey("trustManagerFactoryPlugin"))
      throw new IllegalArgumentException(
          "It refused certificates by their host, a revocation list or a plug-in, and Leto would take those. Add it by hand if it may.");
    if (!convertStore(parameters, "trustStore", tls)) {
      throw new IllegalArgumentException(
          "It asks for client certificates but has no trustStorePath. Add it by hand.");
    }
    tls.put("client-certificates", needed ? "required" : "optional");
    tls.put("certificate-login", "false");
  }

  boolean convertStore(Map<String, String> parameters, String prefix, Keys tls) {
    String key = keyOf(prefix);
    String path = parameters.remove(prefix + "Path");
    if (path == null) return false;
    String type = requireNonNullElse(parameters.remove(prefix + "Type"), "JKS");
    Path file = folder.locate(path);
    if (!type.matches("(?i)JKS|PKCS12") || !Files.isReadable(file)) {
      throw new IllegalArgumentException(
          "Its " + prefix + "Path is not a readable JKS or PKCS #12 file. Add it by hand.");
    }
    tls.put(key, file.toString());
    report.note(
        "The new configuration still reads " + file + ". Move it before you remove Artemis.");
    String password = parameters.remove(prefix + "Password");
    if (password != null) tls.put(key + "-password", passwords.require(password));
    return true;
  }

  /** The URL of an acceptor or a connector, which is refused in these words unless it is TCP's. */
  static Matcher urlOf(XmlElement element, String refusal) {
    Matcher url = URL.matcher(element.takeText().replaceAll("\\s*\\n\\s*", ""));
    if (!url.matches()) throw new IllegalArgumentException(refusal);
    return url;
  }

  static String address(Matcher url, int portOffset) {
    int port = url.group(2) == null ? DEFAULT_PORT : Integer.parseInt(url.group(2));
    return url.group(1) + ":" + (port + portOffset);
  }

  static Map<String, String> parameters(Matcher url) {
    Map<String, String> parameters = new LinkedHashMap<>();
    for (String parameter : requireNonNullElse(url.group(3), "").split("[;&]", -1)) {
      String[] parts = parameter.split("=", 2);
      if (!parameter.isBlank())
        parameters.put(parts[0].strip(), parts.length == 1 ? "" : decoded(parts[1].strip()));
    }
    return parameters;
  }

  private static String decoded(String value) {
    try {
      return URLDecoder.decode(value, UTF_8);
    } catch (IllegalArgumentException malformed) {
      throw new IllegalArgumentException(
          "Its URL has a % that is not an escape. Add it by hand.", malformed);
    }
  }
}
