package io.letomq.transport;

import static java.util.Objects.requireNonNullElse;

import io.letomq.core.settings.Setting;
import io.letomq.core.settings.Settings;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** The keys and certificates that the settings under a {@code tls} name, for either end. */
public record KeyFiles(Settings settings, Path baseDir) {
  public boolean isSet(Setting<String> setting) {
    return !settings.get(setting).isEmpty();
  }

  public @Nullable String keyPassword() {
    return isSet(TlsSettings.KEY_PASSWORD) ? settings.get(TlsSettings.KEY_PASSWORD) : null;
  }

  public KeyManagerFactory keyStore() throws IOException, GeneralSecurityException {
    String password = settings.get(TlsSettings.KEY_STORE_PASSWORD);
    var keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(
        store(TlsSettings.KEY_STORE, password),
        requireNonNullElse(keyPassword(), password).toCharArray());
    return keys;
  }

  /** Trusts the authorities in that PEM file or in the trust store. False if there is neither. */
  public boolean addTrust(SslContextBuilder builder, Setting<String> authorities)
      throws IOException, GeneralSecurityException {
    if (isSet(authorities) && isSet(TlsSettings.TRUST_STORE))
      throw new IllegalArgumentException("it takes " + authorities + " or trust-store, not both");
    if (isSet(authorities)) builder.trustManager(pem(authorities));
    if (!isSet(TlsSettings.TRUST_STORE)) return isSet(authorities);
    var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(store(TlsSettings.TRUST_STORE, settings.get(TlsSettings.TRUST_STORE_PASSWORD)));
    builder.trustManager(trust);
    return true;
  }

  public InputStream pem(Setting<String> file) throws IOException {
    return new ByteArrayInputStream(Files.readAllBytes(readable(file)));
  }

  private KeyStore store(Setting<String> file, String password)
      throws IOException, GeneralSecurityException {
    return KeyStore.getInstance(readable(file).toFile(), password.toCharArray());
  }

  private Path readable(Setting<String> file) throws IOException {
    Path path = baseDir.resolve(settings.get(file));
    if (Files.isReadable(path)) return path;
    throw new IOException("its %s, %s, is missing or unreadable".formatted(file.name(), path));
  }
}
