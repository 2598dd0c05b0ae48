package io.letomq.transport;

import io.letomq.core.settings.Quantities;
import io.letomq.core.settings.Setting;
import io.letomq.core.settings.Settings;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Locale;

/** The keys of an acceptor, besides those of its protocols and of {@code tls}. */
public final class AcceptorSettings {
  public static final Setting<String> NAME =
      Setting.text("name", "all", "The acceptor's name in logs.");
  public static final Setting<InetSocketAddress> URL =
      Setting.of(
          "url",
          "tcp://127.0.0.1:61616",
          "Where it listens, as tcp://HOST:PORT.",
          AcceptorSettings::parseUrl);
  public static final Setting<String> ADVERTISE =
      Setting.text(
          "advertise",
          "",
          "The HOST:PORT that clients and members are told; by default the url's.");
  public static final Setting<List<String>> PROTOCOLS =
      Setting.of(
          "protocols",
          "",
          "The protocols that it speaks; by default all.",
          AcceptorSettings::parseNames);
  public static final Setting<List<String>> ANYCAST_PREFIX =
      Setting.of(
          "anycast-prefix",
          "",
          "Prefixes that mark an AMQP, Core, OpenWire or STOMP address as anycast, and are taken off it.",
          Quantities::names);
  public static final Setting<List<String>> MULTICAST_PREFIX =
      Setting.of(
          "multicast-prefix",
          "",
          "Prefixes that mark an AMQP, Core, OpenWire or STOMP address as multicast, and are taken off it.",
          Quantities::names);
  public static final Setting<Long> HANDSHAKE_TIMEOUT =
      Setting.millis(
          "handshake-timeout", "10s", "The time that a client has from connecting to logging in.");
  public static final Setting<Long> MAX_BYTES_BEFORE_LOGIN =
      Setting.bytes(
          "max-bytes-before-login", "512KiB", "What a client may send before it logs in.");
  public static final Setting<Integer> CONNECTIONS_ALLOWED =
      Setting.count(
          "connections-allowed",
          100_000,
          -1,
          "Connections that may be open at once; -1 is any number.");
  public static final Setting<List<String>> WEB_SOCKET_ORIGINS =
      Setting.of(
          "web-socket-origins",
          "",
          "Origins, such as https://app.example, whose pages may connect without a password.",
          AcceptorSettings::parseNames);
  public static final Setting<Long> WEB_SOCKET_MAX_FRAME_PAYLOAD_LENGTH =
      Setting.bytes(
          "web-socket-max-frame-payload-length", "16MiB", "The largest WebSocket frame accepted.");

  private static final int PORT_MAX = 0xffff;

  private AcceptorSettings() {}

  /** One of an acceptor's size limits, given the highest that works, which -1 stands for. */
  public static long sizeLimit(Settings acceptor, Setting<Long> setting, long most) {
    long configured = acceptor.get(setting);
    return configured < 0 ? most : Math.min(configured, most);
  }

  private static InetSocketAddress parseUrl(String text) {
    String expected = "expected tcp://HOST:PORT, with any options as keys of the acceptor";
    URI url;
    try {
      url = new URI(text.strip());
    } catch (URISyntaxException malformed) {
      throw new IllegalArgumentException(expected, malformed);
    }
    if (!"tcp".equalsIgnoreCase(url.getScheme())
        || url.getHost() == null
        || url.getPort() < 0
        || url.getPort() > PORT_MAX
        || url.getQuery() != null) {
      throw new IllegalArgumentException(expected);
    }
    return InetSocketAddress.createUnresolved(url.getHost(), url.getPort());
  }

  private static List<String> parseNames(String text) {
    return Quantities.names(text.toLowerCase(Locale.ROOT));
  }
}
