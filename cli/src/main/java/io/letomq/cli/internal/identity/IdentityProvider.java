package io.letomq.cli.internal.identity;

import static java.util.stream.Collectors.toSet;

import io.letomq.cli.internal.failure.CommandException;
import io.letomq.core.security.User;
import io.letomq.core.settings.Setting;
import io.letomq.core.settings.Settings;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;

/**
 * A directory or an issuer, as broker.yaml describes it.
 *
 * @param roleMapping the roles that take the place of some of the provider's own
 * @param folder where relative paths start
 */
public record IdentityProvider(
    Settings settings, Map<String, List<String>> roleMapping, Path folder) {
  public static final Setting<String> CA =
      Setting.text(
          "ca",
          "",
          "A PEM file with the authorities to trust, in place of those that Java trusts.");

  /** Whether what is sent to this host stays on the machine. It looks no name up. */
  public static boolean isLoopback(String host) {
    InetAddress address = NetUtil.createInetAddressFromIpAddressString(host);
    return address == null ? host.equalsIgnoreCase("localhost") : address.isLoopbackAddress();
  }

  public <T> T get(Setting<T> setting) {
    return settings.get(setting);
  }

  /** The user whom the provider gives these roles. */
  public User user(String name, Collection<String> roles) {
    return new User(
        name,
        roles.stream()
            .flatMap(role -> roleMapping.getOrDefault(role, List.of(role)).stream())
            .collect(toSet()));
  }

  /** Its sockets check the server's chain of certificates, but not yet its name. */
  public SSLSocketFactory tlsSockets() {
    if (get(CA).isEmpty()) return (SSLSocketFactory) SSLSocketFactory.getDefault();
    Path file = folder.resolve(get(CA));
    try (InputStream pem = Files.newInputStream(file)) {
      KeyStore authorities = KeyStore.getInstance(KeyStore.getDefaultType());
      authorities.load(null, null);
      for (Certificate each : CertificateFactory.getInstance("X.509").generateCertificates(pem))
        authorities.setCertificateEntry(String.valueOf(authorities.size()), each);
      if (authorities.size() == 0) throw new CertificateException("it is empty");
      var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(authorities);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, trust.getTrustManagers(), null);
      return context.getSocketFactory();
    } catch (IOException | GeneralSecurityException unusable) {
      throw CommandException.usage(
              "The ca under security, %s, is missing or unreadable. Name a PEM file of certificates."
                  .formatted(file))
          .causedBy(unusable);
    }
  }
}
