package io.letomq.console;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpServerKeepAliveHandler;
import io.netty.handler.flow.FlowControlHandler;
import io.netty.handler.timeout.ReadTimeoutHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Serves routes on a thread of its own, so that probes are answered however busy the broker is. */
public final class HttpServer implements AutoCloseable {
  private static final int MAX_BODY_BYTES = 1 << 20;
  private static final int MAX_LINE_BYTES = 16 << 10;

  /** A bearer token that lists many groups is long. */
  private static final int MAX_HEADER_BYTES = 32 << 10;

  private static final int MAX_CONNECTIONS = 256;
  private static final int MAX_LARGE_ANSWERS = 8;
  private static final int IDLE_SECONDS = 120;

  private final EventLoopGroup loop =
      new MultiThreadIoEventLoopGroup(
          1, new DefaultThreadFactory("leto-http"), NioIoHandler.newFactory());
  private final InetSocketAddress address;

  /**
   * Listens, or throws with one line that names the cause and the remedy.
   *
   * @param tls makes each connection's TLS handler; null for plain HTTP
   */
  public HttpServer(
      InetSocketAddress bind,
      Routes routes,
      @Nullable Function<ByteBufAllocator, ChannelHandler> tls)
      throws IOException {
    ChannelFuture binding =
        new ServerBootstrap()
            .group(loop)
            .channel(NioServerSocketChannel.class)
            .childHandler(pipeline(routes, tls))
            .bind(bind.getHostString(), bind.getPort())
            .awaitUninterruptibly();
    if (!binding.isSuccess()) {
      close();
      String reason = binding.cause().getMessage();
      throw new IOException(
          "Cannot serve HTTP at %s:%s: %s. Stop what uses the port, or change http.bind."
              .formatted(
                  bind.getHostString(), bind.getPort(), reason == null ? "unknown host" : reason),
          binding.cause());
    }
    address = (InetSocketAddress) binding.channel().localAddress();
  }

  public InetSocketAddress address() {
    return address;
  }

  @Override
  public void close() {
    loop.shutdownGracefully(0, 2, TimeUnit.SECONDS).awaitUninterruptibly(2, TimeUnit.SECONDS);
  }

  private static ChannelInitializer<SocketChannel> pipeline(
      Routes routes, @Nullable Function<ByteBufAllocator, ChannelHandler> tls) {
    ConnectionSlots connections = new ConnectionSlots(MAX_CONNECTIONS);
    ConnectionSlots largeAnswers = new ConnectionSlots(MAX_LARGE_ANSWERS);
    return new ChannelInitializer<>() {
      @Override
      protected void initChannel(SocketChannel channel) {
        connections.hold(channel, channel.closeFuture());
        if (tls != null) channel.pipeline().addLast(tls.apply(channel.alloc()));
        channel
            .pipeline()
            .addLast(
                new ReadTimeoutHandler(IDLE_SECONDS),
                new HttpServerCodec(
                    new HttpDecoderConfig()
                        .setMaxInitialLineLength(MAX_LINE_BYTES)
                        .setMaxHeaderSize(MAX_HEADER_BYTES)),
                new HttpServerKeepAliveHandler(),
                new HttpObjectAggregator(MAX_BODY_BYTES),
                new FlowControlHandler(),
                new HttpConnection(routes, largeAnswers));
      }
    };
  }
}
