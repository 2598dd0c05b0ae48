package io.letomq.transport;

import io.letomq.core.settings.Setting;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLException;

/** Reads the files that an acceptor's {@link TlsSettings} name. */
record TlsFiles(String acceptorName, KeyFiles files) {
  private static final List<Setting<String>> FILES =
      List.of(
          TlsSettings.CERTIFICATE,
          TlsSettings.KEY,
          TlsSettings.KEY_STORE,
          TlsSettings.CLIENT_CA,
          TlsSettings.TRUST_STORE);
  private static final int HANDSHAKE_ROUNDS_MAX = 4;

  /** What the files hold now, to notice a renewal by. One that cannot be read counts as empty. */
  List<ByteBuffer> contents() {
    var contents = new ArrayList<ByteBuffer>();
    for (Setting<String> file : FILES.stream().filter(files::isSet).toList()) {
      try {
        contents.add(ByteBuffer.wrap(files.pem(file).readAllBytes()));
      } catch (IOException unreadable) {
        contents.add(ByteBuffer.allocate(0));
      }
    }
    return contents;
  }

  /** Throws {@link IllegalArgumentException}, with the cause and the remedy, for unusable files. */
  SslContext load() {
    try {
      SslContext context = withTrust(identity()).build();
      requireHandshake(context);
      return context;
    } catch (IOException | GeneralSecurityException | IllegalArgumentException unusable) {
      throw new IllegalArgumentException(
          "Acceptor '%s' cannot use TLS: %s. Correct the files or passwords under its 'tls'."
              .formatted(acceptorName, unusable.getMessage()),
          unusable);
    }
  }

  private SslContextBuilder identity() throws IOException, GeneralSecurityException {
    boolean pem = files.isSet(TlsSettings.CERTIFICATE) && files.isSet(TlsSettings.KEY);
    if (pem == files.isSet(TlsSettings.KEY_STORE)) {
      throw new IllegalArgumentException("it needs either certificate and key, or key-store");
    }
    return pem
        ? SslContextBuilder.forServer(
            files.pem(TlsSettings.CERTIFICATE), files.pem(TlsSettings.KEY), files.keyPassword())
        : SslContextBuilder.forServer(files.keyStore());
  }

  private SslContextBuilder withTrust(SslContextBuilder builder)
      throws IOException, GeneralSecurityException {
    boolean required =
        files.settings().get(TlsSettings.CLIENT_CERTIFICATES)
            == TlsSettings.ClientCertificates.REQUIRED;
    if (files.addTrust(builder, TlsSettings.CLIENT_CA))
      return builder.clientAuth(required ? ClientAuth.REQUIRE : ClientAuth.OPTIONAL);
    if (required)
      throw new IllegalArgumentException(
          "required client certificates need client-ca or trust-store");
    // Never ask: the JDK's public authorities would then vouch for logins.
    return builder;
  }

  /** A renewal writes two files, and between them the key does not fit the certificate. */
  private static void requireHandshake(SslContext serverContext) throws SSLException {
    SslContext trusting =
        SslContextBuilder.forClient()
            .trustManager(InsecureTrustManagerFactory.INSTANCE)
            .endpointIdentificationAlgorithm(null)
            .build();
    SslHandler clientHandler = trusting.newHandler(ByteBufAllocator.DEFAULT);
    var server =
        new EmbeddedChannel(serverContext.newHandler(ByteBufAllocator.DEFAULT), new Quiet());
    var client = new EmbeddedChannel(clientHandler, new Quiet());
    for (int round = 0;
        round < HANDSHAKE_ROUNDS_MAX && !clientHandler.handshakeFuture().isDone();
        round++) {
      carry(client, server);
      carry(server, client);
    }
    boolean succeeded = clientHandler.handshakeFuture().isSuccess();
    client.finishAndReleaseAll();
    server.finishAndReleaseAll();
    if (!succeeded) {
      throw new SSLException("it has no private key that belongs to its certificate");
    }
  }

  private static void carry(EmbeddedChannel from, EmbeddedChannel to) {
    while (to.isOpen() && !from.outboundMessages().isEmpty()) {
      to.writeInbound(from.<ByteBuf>readOutbound());
    }
  }

  /** The trial's result is read from the handshake, so its exceptions need not be thrown. */
  private static final class Quiet extends ChannelInboundHandlerAdapter {
    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {}
  }
}
