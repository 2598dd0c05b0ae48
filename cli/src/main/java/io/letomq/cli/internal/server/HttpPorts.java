package io.letomq.cli.internal.server;

import io.letomq.cli.internal.config.Configuration;
import io.letomq.console.HttpServer;
import io.letomq.console.HttpSettings;
import io.letomq.console.Routes;
import io.letomq.core.settings.Settings;
import io.letomq.transport.Tls;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;

/** The HTTP port, and the way to it for the commands of the instance's owner. */
final class HttpPorts implements AutoCloseable {
  private final List<HttpServer> servers = new CopyOnWriteArrayList<>();
  private final ScheduledExecutorService tlsWorker =
      Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("leto-https", true));

  void open(Configuration config, Routes routes) throws IOException {
    Optional<InetSocketAddress> bind = config.http().get(HttpSettings.BIND);
    if (bind.isEmpty()) return;
    Optional<Settings> tlsSettings = config.httpTls();
    if (tlsSettings.isEmpty()) {
      servers.add(new HttpServer(bind.get(), routes, null));
      return;
    }
    Tls tls;
    try {
      tls = Tls.of("http", tlsSettings.get(), config.folder(), tlsWorker);
    } catch (IllegalArgumentException unusable) {
      throw new IOException(unusable.getMessage(), unusable);
    }

    servers.add(new HttpServer(bind.get(), routes, tls::newHandler));
    // The certificate is for a public name, from an authority that the owner's JVM may not know.
    servers.add(new HttpServer(InetSocketAddress.createUnresolved("127.0.0.1", 0), routes, null));
  }

  Optional<InetSocketAddress> publicAddress() {
    return servers.stream().findFirst().map(HttpServer::address);
  }

  /** Without TLS. */
  Optional<InetSocketAddress> ownersAddress() {
    return servers.stream().reduce((first, last) -> last).map(HttpServer::address);
  }

  @Override
  public void close() {
    servers.forEach(HttpServer::close);
    tlsWorker.shutdownNow();
  }
}
