package io.letomq.it.transport;

import java.io.IOException;
import java.io.OutputStream;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.*;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Date;
import javax.net.ssl.*;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.*;
import org.bouncycastle.cert.jcajce.*;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** A key and its certificate, valid for 127.0.0.1. */
public record Identity(PrivateKey key, X509Certificate certificate) {
  public static final String STORE_PASSWORD = "store-secret";

  /** With no issuer, it is an authority that signs itself. */
  public static Identity of(String commonName, Identity issuer) throws Exception {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
    generator.initialize(2048);
    KeyPair keys = generator.generateKeyPair();
    var subject = new X500Name("O=Shop,CN=" + commonName);
    Instant now = Instant.now();
    var builder =
        new JcaX509v3CertificateBuilder(
            issuer == null
                ? subject
                : new JcaX509CertificateHolder(issuer.certificate).getSubject(),
            BigInteger.valueOf(System.nanoTime()),
            Date.from(now.minusSeconds(3600)),
            Date.from(now.plusSeconds(3600)),
            subject,
            keys.getPublic());
    builder.addExtension(Extension.basicConstraints, true, new BasicConstraints(issuer == null));
    builder.addExtension(
        Extension.subjectAlternativeName,
        false,
        new GeneralNames(new GeneralName(GeneralName.iPAddress, "127.0.0.1")));
    var signer =
        new JcaContentSignerBuilder("SHA256withRSA")
            .build(issuer == null ? keys.getPrivate() : issuer.key);
    return new Identity(
        keys.getPrivate(), new JcaX509CertificateConverter().getCertificate(builder.build(signer)));
  }

  /** Writes a certificate, or a key in PKCS #1 form. */
  public static Path pem(Path file, Object content) throws IOException {
    try (var writer = new JcaPEMWriter(Files.newBufferedWriter(file))) {
      writer.writeObject(content);
    }
    return file;
  }

  KeyStore keyStore() throws Exception {
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    store.setKeyEntry("key", key, STORE_PASSWORD.toCharArray(), new Certificate[] {certificate});
    return store;
  }

  public Path keyStore(Path file) throws Exception {
    try (OutputStream out = Files.newOutputStream(file)) {
      keyStore().store(out, STORE_PASSWORD.toCharArray());
    }
    return file;
  }

  /** For a client that trusts this authority, and shows a certificate if it has one. */
  public SSLContext trustedBy(Identity client) throws Exception {
    var trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(keyStore());
    var keys = KeyManagerFactory.getInstance("SunX509");
    keys.init(client == null ? null : client.keyStore(), STORE_PASSWORD.toCharArray());
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    return context;
  }
}
