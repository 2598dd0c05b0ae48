package io.letomq.transport;

import io.letomq.core.settings.Settings;
import io.letomq.transport.proxy.ProxySettings;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One port to listen on, as configured.
 *
 * @param settings {@link AcceptorSettings} and the protocols' own
 * @param tls {@link TlsSettings}, or null for plain sockets
 * @param proxyProtocol {@link ProxySettings}, or null if no proxy sends a header
 * @param baseDir where relative paths start
 */
public record Acceptor(
    Settings settings, @Nullable Settings tls, @Nullable Settings proxyProtocol, Path baseDir) {
  public String name() {
    return settings.get(AcceptorSettings.NAME);
  }

  /** The url's host, unresolved, and its port. */
  public InetSocketAddress address() {
    return settings.get(AcceptorSettings.URL);
  }

  /** The host:port that others are told, as far as the configuration says. */
  public String advertisedAddress() {
    String advertised = settings.get(AcceptorSettings.ADVERTISE);
    return advertised.isEmpty()
        ? address().getHostString() + ":" + address().getPort()
        : advertised;
  }

  /**
   * Checks its protocols and proxies, and reads its TLS files.
   *
   * @throws IllegalArgumentException with the cause and the remedy
   */
  public void validate(List<Protocol> installed) {
    protocolsAmong(installed);
    if (proxyProtocol != null && proxyProtocol.get(ProxySettings.TRUSTED).isEmpty()) {
      throw new IllegalArgumentException(
          "Acceptor '%s' has proxy-protocol but no proxy. List the proxies' addresses under trusted."
              .formatted(name()));
    }
    if (tls != null) {
      new TlsFiles(name(), new KeyFiles(tls, baseDir)).load();
    }
  }

  List<Protocol> protocolsAmong(List<Protocol> installed) {
    List<String> wanted = settings.get(AcceptorSettings.PROTOCOLS);
    List<String> known = installed.stream().map(Protocol::name).sorted().toList();
    for (String name : wanted) {
      if (!known.contains(name)) {
        throw new IllegalArgumentException(
            "Acceptor '%s' names the protocol '%s', which is not installed. Choose from: %s."
                .formatted(name(), name, String.join(", ", known)));
      }
    }
    return installed.stream()
        .filter(protocol -> wanted.isEmpty() || wanted.contains(protocol.name()))
        .toList();
  }
}
