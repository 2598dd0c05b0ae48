package io.letomq.cluster.link;

import io.letomq.transport.KeyFiles;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.IOException;
import java.security.GeneralSecurityException;

/** Reads the files that {@link LinkTlsSettings} name. */
record LinkTls(KeyFiles files) {
  /** Throws {@link IllegalArgumentException}, with the cause and the remedy, for unusable files. */
  SslContext load() {
    try {
      SslContextBuilder builder =
          SslContextBuilder.forClient()
              .endpointIdentificationAlgorithm(
                  files.settings().get(LinkTlsSettings.VERIFY_HOST) ? "HTTPS" : null);
      files.addTrust(builder, LinkTlsSettings.CA);
      addIdentity(builder);
      return builder.build();
    } catch (IOException | GeneralSecurityException | IllegalArgumentException unusable) {
      throw new IllegalArgumentException(
          "TLS cannot be used: %s. Correct the files or passwords under 'tls'."
              .formatted(unusable.getMessage()),
          unusable);
    }
  }

  private void addIdentity(SslContextBuilder builder) throws IOException, GeneralSecurityException {
    boolean pem = files.isSet(LinkTlsSettings.CERTIFICATE);
    if (pem != files.isSet(LinkTlsSettings.KEY) || (pem && files.isSet(LinkTlsSettings.KEY_STORE)))
      throw new IllegalArgumentException(
          "a client certificate needs either certificate and key, or key-store");
    if (pem)
      builder.keyManager(
          files.pem(LinkTlsSettings.CERTIFICATE),
          files.pem(LinkTlsSettings.KEY),
          files.keyPassword());
    if (files.isSet(LinkTlsSettings.KEY_STORE)) builder.keyManager(files.keyStore());
  }
}
