package io.letomq.transport;

import static java.util.Objects.requireNonNull;

import io.letomq.core.loop.Loop;
import io.letomq.core.session.Broker;
import io.letomq.core.settings.Settings;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.EventExecutor;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.TimeUnit;

/** The threads of one node: the broker's loop and those of its sockets. It outlives activations. */
public final class Transport implements AutoCloseable {
  private static final int AUTOMATIC_THREADS_MAX = 8;
  private static final int SHUTDOWN_TIMEOUT_SECONDS = 5;

  final List<Protocol> protocols;
  private final boolean epoll = Epoll.isAvailable();
  private final EventLoopGroup brokerGroup;
  private final EventLoopGroup ioGroup;
  private final Map<EventExecutor, Loop> loops = new LinkedHashMap<>();

  /** Takes {@link TransportSettings}, and speaks every installed protocol. */
  public Transport(Settings settings, List<Protocol> protocols) {
    this.protocols = List.copyOf(protocols);
    int ioThreads = ioThreads(settings);
    brokerGroup = group("leto-broker", 1);
    ioGroup = ioThreads == 0 ? brokerGroup : group("leto-io", ioThreads);
    for (EventLoopGroup group : List.of(brokerGroup, ioGroup)) {
      group.forEach(executor -> loops.computeIfAbsent(executor, NettyLoop::new));
    }
  }

  public static List<Protocol> installedProtocols() {
    return ServiceLoader.load(Protocol.class).stream().map(ServiceLoader.Provider::get).toList();
  }

  /** The loop for the broker's engine. Without I/O threads it is every client's executor too. */
  public Loop brokerLoop() {
    return loopOf(brokerGroup.next());
  }

  /** Every loop, the broker's first, for a watchdog to probe. */
  public List<Loop> loops() {
    return List.copyOf(loops.values());
  }

  /** For other sockets of this node, made by {@link #serverChannels} or {@link #clientChannels}. */
  public EventLoopGroup ioLoops() {
    return ioGroup;
  }

  public ChannelFactory<ServerChannel> serverChannels() {
    return epoll ? EpollServerSocketChannel::new : NioServerSocketChannel::new;
  }

  public ChannelFactory<Channel> clientChannels() {
    return epoll ? EpollSocketChannel::new : NioSocketChannel::new;
  }

  /**
   * Starts the acceptors' protocols and listens, on all of them or on none. It waits, so call it
   * from none of the loops.
   *
   * @throws TransportException if one cannot listen
   * @throws IllegalArgumentException if one fails {@link Acceptor#validate}
   */
  public OpenAcceptors open(Broker broker, List<Acceptor> acceptors) {
    var open = new OpenAcceptors();
    try {
      open.listen(this, broker, acceptors);
      return open;
    } catch (RuntimeException failure) {
      open.close();
      throw failure;
    }
  }

  @Override
  public void close() {
    for (EventLoopGroup group : List.of(ioGroup, brokerGroup)) {
      group
          .shutdownGracefully(0, SHUTDOWN_TIMEOUT_SECONDS, TimeUnit.SECONDS)
          .awaitUninterruptibly(SHUTDOWN_TIMEOUT_SECONDS, TimeUnit.SECONDS);
    }
  }

  Loop loopOf(EventExecutor executor) {
    return requireNonNull(loops.get(executor));
  }

  private EventLoopGroup group(String name, int threads) {
    return new MultiThreadIoEventLoopGroup(
        threads,
        new DefaultThreadFactory(name),
        epoll ? EpollIoHandler.newFactory() : NioIoHandler.newFactory());
  }

  private static int ioThreads(Settings settings) {
    int configured = settings.get(TransportSettings.IO_THREADS);
    int cores = Runtime.getRuntime().availableProcessors();
    // On two cores the store and the clients need the second one more than a hand-over does.
    int automatic = cores <= 2 ? 0 : Math.min(cores - 1, AUTOMATIC_THREADS_MAX);
    return configured < 0 ? automatic : configured;
  }
}
