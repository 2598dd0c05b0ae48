package io.letomq.transport;

import io.letomq.core.settings.Settings;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.Principal;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;
import javax.naming.ldap.Rdn;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An acceptor's TLS. Renewed files apply to new connections; open ones go on undisturbed. */
public final class Tls {
  private static final Logger LOG = LoggerFactory.getLogger(Tls.class);

  private final TlsFiles files;
  private final Executor worker;
  private volatile SslContext context;
  private List<ByteBuffer> lastTried;

  Tls(TlsFiles files, ScheduledExecutorService worker) {
    this.files = files;
    this.worker = worker;
    this.lastTried = files.contents();
    this.context = files.load();
    long periodMs = files.files().settings().get(TlsSettings.RELOAD_PERIOD);
    if (periodMs > 0) {
      worker.scheduleWithFixedDelay(this::renew, periodMs, periodMs, TimeUnit.MILLISECONDS);
    }
  }

  /**
   * For an acceptor, or another port.
   *
   * @throws IllegalArgumentException for unusable files
   */
  public static Tls of(
      String name, Settings settings, Path baseDir, ScheduledExecutorService worker) {
    return new Tls(new TlsFiles(name, new KeyFiles(settings, baseDir)), worker);
  }

  public SslHandler newHandler(ByteBufAllocator allocator) {
    SslHandler handler = context.newHandler(allocator, worker);
    handler.setHandshakeTimeoutMillis(0); // The acceptor's handshake-timeout covers it.
    return handler;
  }

  /** The common name of the channel's verified client certificate, or else its whole subject. */
  static Optional<String> certifiedUser(Channel channel) {
    SslHandler handler = channel.pipeline().get(SslHandler.class);
    if (handler == null) {
      return Optional.empty();
    }
    try {
      Principal subject = handler.engine().getSession().getPeerPrincipal();
      String user = subject.getName();
      // The most specific name comes last.
      for (Rdn part : new LdapName(subject.getName()).getRdns()) {
        if (part.getType().equalsIgnoreCase("CN") && part.getValue() instanceof String name) {
          user = name;
        }
      }
      return Optional.of(user);
    } catch (SSLPeerUnverifiedException | InvalidNameException none) {
      return Optional.empty();
    }
  }

  private void renew() {
    List<ByteBuffer> contents = files.contents();
    if (contents.equals(lastTried)) {
      return;
    }
    lastTried = contents;
    try {
      context = files.load();
      LOG.info("Acceptor '{}' uses its renewed TLS files", files.acceptorName());
    } catch (IllegalArgumentException unusable) {
      LOG.warn("{} Until then the earlier ones stay in use.", unusable.getMessage());
    }
  }
}
