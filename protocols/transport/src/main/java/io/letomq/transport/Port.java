package io.letomq.transport;

import static java.util.Objects.requireNonNull;

import io.letomq.core.loop.LogPace;
import io.letomq.core.session.Broker;
import io.letomq.core.settings.Limit;
import io.letomq.core.settings.Settings;
import io.letomq.transport.proxy.ProxyHeader;
import io.letomq.transport.proxy.ProxySettings;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.handler.ipfilter.IpFilterRule;
import io.netty.util.concurrent.ImmediateEventExecutor;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One acceptor at work: its listening socket, its clients' sockets, and what they share. */
final class Port extends ChannelInitializer<Channel> {
  private static final Logger LOG = LoggerFactory.getLogger(Port.class);
  private static final WriteBufferWaterMark UNSENT_BYTES =
      new WriteBufferWaterMark(128 * 1024, 512 * 1024);

  private static final long CLOSE_WAIT_MS = 2 * Endpoint.LINGER_MS;

  private final Transport transport;
  private final Broker broker;
  private final Acceptor acceptor;
  private final Map<Protocol, Protocol.Service> services;
  private final @Nullable Tls tls;
  private final List<IpFilterRule> proxies;
  private final int connectionsAllowed;
  private final ChannelGroup clients =
      new DefaultChannelGroup(ImmediateEventExecutor.INSTANCE, true);
  private final PreLoginLimits preLogin = new PreLoginLimits();
  private final LogPace warnings = new LogPace(Duration.ofMinutes(1), System::nanoTime);
  private @Nullable Channel listener;

  Port(
      Transport transport,
      Broker broker,
      Acceptor acceptor,
      Map<Protocol, Protocol.Service> services,
      ScheduledExecutorService tlsWorker) {
    this.transport = transport;
    this.broker = broker;
    this.acceptor = acceptor;
    this.services = services;
    Settings tlsSettings = acceptor.tls();
    this.tls =
        tlsSettings == null
            ? null
            : Tls.of(acceptor.name(), tlsSettings, acceptor.baseDir(), tlsWorker);
    Settings proxyProtocol = acceptor.proxyProtocol();
    this.proxies = proxyProtocol == null ? List.of() : proxyProtocol.get(ProxySettings.TRUSTED);
    this.connectionsAllowed = acceptor.settings().get(AcceptorSettings.CONNECTIONS_ALLOWED);
  }

  void listen() {
    InetSocketAddress url = acceptor.address();
    var address = new InetSocketAddress(url.getHostString(), url.getPort());
    ChannelFuture bound =
        new ServerBootstrap()
            .group(transport.ioLoops())
            .channelFactory(transport.serverChannels())
            .childOption(ChannelOption.TCP_NODELAY, true)
            .childOption(ChannelOption.SO_KEEPALIVE, true)
            .childOption(ChannelOption.WRITE_BUFFER_WATER_MARK, UNSENT_BYTES)
            .childHandler(this)
            .bind(address)
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      String cause = address.isUnresolved() ? "the host is unknown" : bound.cause().getMessage();
      throw new TransportException(
          "Acceptor '%s' cannot listen on %s:%d (%s). Stop the program that has this port, or change the acceptor's url."
              .formatted(acceptor.name(), url.getHostString(), url.getPort(), cause),
          bound.cause());
    }
    listener = bound.channel();
  }

  InetSocketAddress address() {
    return (InetSocketAddress) requireNonNull(listener).localAddress();
  }

  void close() {
    if (listener != null) {
      listener.close().awaitUninterruptibly(CLOSE_WAIT_MS);
    }
    clients.writeAndFlush(Unpooled.EMPTY_BUFFER).awaitUninterruptibly(Endpoint.LINGER_MS);
    clients.close().awaitUninterruptibly(CLOSE_WAIT_MS);
  }

  @Override
  protected void initChannel(Channel channel) {
    if (connectionsAllowed >= 0 && clients.size() >= connectionsAllowed) {
      refuse(channel, "It has " + connectionsAllowed + ". Raise its connections-allowed.");
      return;
    }
    Limit beforeLogin = broker.config().limits().connectionsBeforeLogin();
    if (!preLogin.enter(beforeLogin)) {
      refuse(channel, beforeLogin.refusal());
      return;
    }
    var endpoint =
        new SocketEndpoint(
            channel, transport.loopOf(channel.eventLoop()), broker, acceptor, preLogin);
    ChannelPipeline pipeline = channel.pipeline();
    // The peer's address decides, never its bytes, or a client could choose its own address.
    var peer = (InetSocketAddress) channel.remoteAddress();
    if (proxies.stream().anyMatch(network -> network.matches(peer))) ProxyHeader.require(pipeline);
    if (tls != null) {
      pipeline.addLast(tls.newHandler(channel.alloc()));
    }
    pipeline.addLast(new ProtocolDetector(endpoint, services, true), new TailHandler(endpoint));
    clients.add(channel);
  }

  private void refuse(Channel channel, String cause) {
    if (warnings.isDue())
      LOG.warn("Acceptor '{}' refuses new connections. {}", acceptor.name(), cause);
    channel.close();
  }
}
