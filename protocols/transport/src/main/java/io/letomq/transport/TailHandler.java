package io.letomq.transport;

import io.letomq.transport.proxy.RemoteAddress;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.DecoderException;
import java.io.IOException;
import javax.net.ssl.SSLHandshakeException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ends the pipeline. It hears of a closed socket after the protocol has, and whatever fails without
 * being handled costs only its own connection.
 */
final class TailHandler extends ChannelInboundHandlerAdapter {
  private static final Logger LOG = LoggerFactory.getLogger(TailHandler.class);

  private final SocketEndpoint endpoint;

  TailHandler(SocketEndpoint endpoint) {
    this.endpoint = endpoint;
  }

  /** Lets {@code addition} append handlers, and then moves behind them. */
  static void behind(ChannelPipeline pipeline, Runnable addition) {
    TailHandler removed = pipeline.remove(TailHandler.class);
    try {
      addition.run();
    } finally {
      pipeline.addLast(new TailHandler(removed.endpoint));
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    context.fireChannelInactive();
    endpoint.socketClosed();
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
    Throwable cause =
        failure instanceof DecoderException && failure.getCause() != null
            ? failure.getCause()
            : failure;
    String peer = RemoteAddress.of(context.channel());
    // Only the kind is logged, since Netty quotes the bytes, and they may hold a password.
    if (cause instanceof SSLHandshakeException) {
      LOG.info("The TLS handshake with {} failed: {}", peer, cause.getMessage());
    } else if (cause instanceof IOException || cause instanceof DecoderException) {
      LOG.debug(
          "Closing the connection from {} after a {}", peer, cause.getClass().getSimpleName());
    } else {
      LOG.warn("Closing the connection from {} after an unexpected failure", peer, cause);
    }
    context.close();
  }
}
