package io.letomq.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.transport.memory.InputMeter;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http.websocketx.BinaryWebSocketFrame;
import io.netty.handler.codec.http.websocketx.CloseWebSocketFrame;
import io.netty.handler.codec.http.websocketx.PingWebSocketFrame;
import io.netty.handler.codec.http.websocketx.PongWebSocketFrame;
import io.netty.handler.codec.http.websocketx.TextWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketCloseStatus;
import io.netty.handler.codec.http.websocketx.WebSocketFrame;
import io.netty.util.ReferenceCountUtil;

/** Shows a WebSocket to the protocol as a stream of bytes. Each write is one message. */
final class WebSocketBytes extends ChannelDuplexHandler {
  private final SocketEndpoint endpoint;
  private boolean saidClose;

  WebSocketBytes(SocketEndpoint endpoint) {
    this.endpoint = endpoint;
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    InputMeter.decoded(context.channel());
    if (message instanceof PingWebSocketFrame ping) {
      context.writeAndFlush(new PongWebSocketFrame(ping.content()));
    } else if (message instanceof CloseWebSocketFrame close) {
      close.release();
      context.channel().close();
    } else if (message instanceof WebSocketFrame frame && !(frame instanceof PongWebSocketFrame)) {
      context.fireChannelRead(frame.content());
    } else {
      ReferenceCountUtil.release(message);
    }
  }

  @Override
  public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
    // An empty buffer only marks a place in the stream, and is no message.
    context.write(
        message instanceof ByteBuf bytes && bytes.isReadable() ? frame(bytes) : message, promise);
  }

  private WebSocketFrame frame(ByteBuf bytes) {
    return endpoint.speaksText() && ByteBufUtil.isText(bytes, UTF_8)
        ? new TextWebSocketFrame(bytes)
        : new BinaryWebSocketFrame(bytes);
  }

  @Override
  public void close(ChannelHandlerContext context, ChannelPromise promise) {
    if (!saidClose && context.channel().isActive()) {
      saidClose = true;
      context.writeAndFlush(new CloseWebSocketFrame(WebSocketCloseStatus.NORMAL_CLOSURE));
    }
    context.close(promise);
  }
}
