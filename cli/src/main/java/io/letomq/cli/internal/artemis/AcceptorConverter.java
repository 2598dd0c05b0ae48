package io.letomq.cli.internal.artemis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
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
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Converts acceptors, whose settings Artemis writes as the parameters of a URL. */
final class AcceptorConverter {
  static final Pattern URL =
      Pattern.compile("(?is)tcp://(\\[[^]]+]|[^:/?]+)(?::(\\d{1,5}))?/?(?:\\?(.*))?");
  static final int DEFAULT_PORT = 61616;

  /** Artemis sets it for the broker, and Leto for each acceptor. */
  private static final String SUBSCRIPTION_NAMING = "amqp-use-core-subscription-naming";

  /** Those whose name or unit differs. Any other keeps its name, spelled with hyphens. */
  private static final Map<String, String> RENAMED =
      Map.of(
          "connectionTtl",
          "stomp-connection-ttl",
          "stompConsumerCredits",
          "stomp-consumer-window-size",
          "maxFrameSize",
          "amqp-max-frame-size",
          "receiveMaximum",
          "mqtt-receive-maximum",
          "topicAliasMaximum",
          "mqtt-topic-alias-maximum",
          "maximumPacketSize",
          "mqtt-max-packet-size",
          "defaultMaximumInFlightPublishMessages",
          "mqtt-max-in-flight");

  private final ArtemisFolder folder;
  private final MaskedPasswords passwords;
  private final Logins logins;
  private final int portOffset;
  private final Report report;
  private final Set<String> installed =
      Transport.installedProtocols().stream().map(Protocol::name).collect(Collectors.toSet());

  AcceptorConverter(
      ArtemisFolder folder,
      MaskedPasswords passwords,
      Logins logins,
      int portOffset,
      Report report) {
    this.folder = folder;
    this.passwords = passwords;
    this.logins = logins;
    this.portOffset = portOffset;
    this.report = report;
  }

  void convert(XmlElement core, Keys root) {
    for (XmlElement acceptor : core.entries("acceptors", "acceptor")) {
      String name = acceptor.take("name").orElse("acceptor-" + root.list("acceptors").size());
      try {
        convertOne(acceptor, root.entry("acceptors", "name", name));
      } catch (IllegalArgumentException refusal) {
        // All or nothing: without its TLS, a port would take passwords in the clear.
        root.list("acceptors").remove(name);
        acceptor.omit(report, String.valueOf(refusal.getMessage()));
      }
    }
    core.take(SUBSCRIPTION_NAMING)
        .ifPresent(
            value ->
                root.list("acceptors")
                    .values()
                    .forEach(
                        keys ->
                            keys.carry(
                                SUBSCRIPTION_NAMING,
                                value,
                                core.path() + " " + SUBSCRIPTION_NAMING)));
    if (root.list("acceptors").isEmpty()) {
      report.note(
          "No acceptor was carried over, so Leto listens at "
              + AcceptorSettings.URL.defaultText()
              + ".");
    }
  }

  int portOffset() {
    return portOffset;
  }

  /**
   * Puts first the acceptor that the other members call at this host:port.
   *
   * @throws IllegalArgumentException if none fits
   */
  void advertise(String address, Keys root) {
    String port = address.substring(address.lastIndexOf(':'));
    Map<String, Keys> all = root.list("acceptors");
    // Behind a port mapping, no acceptor has the connector's port.
    String called =
        all.entrySet().stream()
            .filter(entry -> entry.getValue().text("url").endsWith(port))
            .map(Map.Entry::getKey)
            .findFirst()
            .or(() -> all.keySet().stream().findFirst())
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "No acceptor was carried over for its members to call."));
    Map<String, Keys> others = new LinkedHashMap<>(all);
    all.clear();
    Keys first = requireNonNull(others.get(called)).put("advertise", address);
    all.put(called, first);
    all.putAll(others);
    if (first.has("protocols")) first.addName("protocols", "amqp");
  }

  private void convertOne(XmlElement acceptor, Keys keys) {
    Matcher url = URL.matcher(acceptor.takeText().replaceAll("\\s*\\n\\s*", ""));
    if (!url.matches()) throw new IllegalArgumentException("Leto listens only at tcp://HOST:PORT.");
    int port = url.group(2) == null ? DEFAULT_PORT : Integer.parseInt(url.group(2));
    keys.put("url", "tcp://" + url.group(1) + ":" + (port + portOffset));
    Map<String, String> parameters = parameters(requireNonNullElse(url.group(3), ""));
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
          String key =
              RENAMED.getOrDefault(
                  name, name.replaceAll("(?<=[a-z])(?=[A-Z])", "-").toLowerCase(Locale.ROOT));
          if (keys.accepts(key)) keys.carry(key, value, acceptor.path() + " " + name);
          else Reasons.report(report, acceptor.path() + " " + name, name);
        });
  }

  private List<String> spoken(String protocols, XmlElement acceptor) {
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
    if (!convertStore(parameters, "keyStore", tls, "key-store")) {
      throw new IllegalArgumentException(
          "It has TLS but no keyStorePath. Add it by hand, with its certificate.");
    }
    String keyPassword = parameters.remove("keyPassword");
    if (keyPassword != null) tls.put("key-password", unmasked(keyPassword));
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
    if (!convertStore(parameters, "trustStore", tls, "trust-store")) {
      throw new IllegalArgumentException(
          "It asks for client certificates but has no trustStorePath. Add it by hand.");
    }
    tls.put("client-certificates", needed ? "required" : "optional");
    tls.put("certificate-login", "false");
  }

  boolean convertStore(Map<String, String> parameters, String prefix, Keys tls, String key) {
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
    if (password != null) tls.put(key + "-password", unmasked(password));
    return true;
  }

  String unmasked(String password) {
    return passwords
        .inConfiguration(password)
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "Its password is masked with a codec or key of your own. Add it by hand."));
  }

  static Map<String, String> parameters(String query) {
    Map<String, String> parameters = new LinkedHashMap<>();
    for (String parameter : query.split("[;&]", -1)) {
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
