package io.letomq.transport;

import io.letomq.core.security.Credentials;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Connection;
import io.letomq.core.settings.Limits;
import io.letomq.core.settings.Settings;
import io.letomq.transport.proxy.RemoteAddress;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.util.concurrent.Future;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** One accepted socket, with what all protocols need of it. Use it on the channel's event loop. */
public interface Endpoint {
  /** How long a closing socket waits for a client that does not read. */
  long LINGER_MS = 2000;

  /** What the broker tells a protocol about a connection. */
  interface Listener {
    /**
     * Tell the client why, if the protocol can. The endpoint then flushes and closes the socket.
     */
    void disconnected(BrokerException reason);

    /** A burst of completions and deliveries has ended, and the channel is about to be flushed. */
    default void beforeFlush() {}

    default void topologyChanged() {}
  }

  Channel channel();

  /** The client's host:port. Behind a proxy, the channel knows only the proxy's. */
  default String remoteAddress() {
    return RemoteAddress.of(channel());
  }

  /** The acceptor's keys, among them {@link Protocol#settings()}. */
  Settings settings();

  /** The limits now in force. */
  Limits limits();

  /** The host:port that clients are told for this acceptor. */
  String advertisedAddress();

  /**
   * Logs in, which ends the handshake timeout. Anonymous credentials become the client
   * certificate's user if there is one, and are refused for a browser page of a foreign origin. The
   * endpoint flushes after each burst, pauses reading when asked, and closes the connection, as not
   * orderly, after the protocol's handlers have seen the socket close.
   */
  CompletableFuture<Connection> login(Credentials credentials, Listener listener);

  /**
   * Disconnects a client that sends nothing for this long, or never if it is not positive. Time
   * with reading paused does not count, and {@code connection-ttl-override} wins. Returns the time
   * in force.
   */
  long closeWhenSilentFor(long timeoutMs, Runnable sayGoodbye);

  /** Stops or resumes reading for the protocol's own reasons, besides the broker's. */
  void holdReading(boolean held);

  /** Whether an anonymous login would be that of a verified client certificate. */
  boolean hasClientCertificate();

  /** Flushes, and closes the socket once that has left or after {@link #LINGER_MS}. */
  default void closeAfterWrites() {
    Channel channel = channel();
    if (!channel.isActive()) return;
    Future<?> deadline =
        channel.eventLoop().schedule(() -> channel.close(), LINGER_MS, TimeUnit.MILLISECONDS);
    channel.closeFuture().addListener(closed -> deadline.cancel(false));
    channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
  }
}
