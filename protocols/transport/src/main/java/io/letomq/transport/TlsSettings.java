package io.letomq.transport;

import io.letomq.core.settings.Setting;

/** The keys under an acceptor's {@code tls}. */
public final class TlsSettings {
  /** Whether clients are asked for a certificate. */
  public enum ClientCertificates {
    OPTIONAL,
    REQUIRED
  }

  public static final Setting<String> CERTIFICATE =
      Setting.text(
          "certificate", "", "A PEM file with the broker's certificate, followed by its chain.");
  public static final Setting<String> KEY =
      Setting.text("key", "", "A PEM file with the certificate's private key.");
  public static final Setting<String> KEY_PASSWORD =
      Setting.secret("key-password", "The private key's password, if it has one of its own.");
  public static final Setting<String> KEY_STORE =
      Setting.text("key-store", "", "A PKCS #12 or JKS file, in place of certificate and key.");
  public static final Setting<String> KEY_STORE_PASSWORD =
      Setting.secret("key-store-password", "The key store's password.");
  public static final Setting<String> CLIENT_CA =
      Setting.text(
          "client-ca",
          "",
          "A PEM file with the authorities whose client certificates count as logins.");
  public static final Setting<String> TRUST_STORE =
      Setting.text("trust-store", "", "A PKCS #12 or JKS file, in place of client-ca.");
  public static final Setting<String> TRUST_STORE_PASSWORD =
      Setting.secret("trust-store-password", "The trust store's password.");
  public static final Setting<ClientCertificates> CLIENT_CERTIFICATES =
      Setting.choice(
          "client-certificates",
          ClientCertificates.OPTIONAL,
          "With client-ca or trust-store: whether a client may connect without a certificate.");
  public static final Setting<Boolean> CERTIFICATE_LOGIN =
      Setting.flag(
          "certificate-login",
          true,
          "Whether a client's certificate is a login. If not, the client still needs a password.");
  public static final Setting<Long> RELOAD_PERIOD =
      Setting.millis(
          "reload-period", "2s", "How often these files are checked for renewal; -1 is never.");

  private TlsSettings() {}
}
