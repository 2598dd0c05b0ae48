package io.letomq.transport.proxy;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.haproxy.HAProxyMessage;
import io.netty.handler.codec.haproxy.HAProxyMessageDecoder;
import io.netty.handler.codec.haproxy.HAProxyProtocolException;
import io.netty.handler.codec.haproxy.HAProxyProxiedProtocol;
import io.netty.util.NetUtil;
import io.netty.util.ReferenceCountUtil;
import java.net.InetSocketAddress;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes the header that a proxy sends first, notes the client in it, and leaves the pipeline. */
public final class ProxyHeader extends ChannelInboundHandlerAdapter {
  private static final Logger LOG = LoggerFactory.getLogger(ProxyHeader.class);
  private static final int MAX_EXTENSION_BYTES = 4096;

  private boolean refused;

  private ProxyHeader() {}

  /** Lets nothing reach the handlers that are added later until a valid header has come. */
  public static void require(ChannelPipeline pipeline) {
    pipeline.addLast(new Decoder(), new ProxyHeader());
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    try {
      if (refused || !(message instanceof HAProxyMessage header)) return;
      HAProxyProxiedProtocol kind = header.proxiedProtocol();
      // The other kinds, such as that of the proxy's own health check, name no IP client.
      if (kind == HAProxyProxiedProtocol.TCP4 || kind == HAProxyProxiedProtocol.TCP6) {
        var client =
            new InetSocketAddress(
                NetUtil.createInetAddressFromIpAddressString(header.sourceAddress()),
                header.sourcePort());
        context.channel().attr(RemoteAddress.PROXIED).set(client);
      }
      context.pipeline().remove(this);
    } finally {
      ReferenceCountUtil.release(message);
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
    if (!(failure instanceof DecoderException)) {
      context.fireExceptionCaught(failure);
    } else if (!refused) {
      refused = true;
      // Without Netty's text, which quotes the bytes, and they may hold a password.
      LOG.info(
          "Closing the connection from {}, which sent no valid PROXY header. Make it send one, or take it out of proxy-protocol.trusted.",
          RemoteAddress.of(context.channel()));
      context.close();
    }
  }

  /** Netty's alone would wait for the end of a line from a client that sends no header. */
  private static final class Decoder extends HAProxyMessageDecoder {
    private static final char VERSION_1_START = 'P';
    private static final char VERSION_2_START = '\r';

    private boolean begun;

    Decoder() {
      super(MAX_EXTENSION_BYTES);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) throws Exception {
      if (!begun && message instanceof ByteBuf bytes && bytes.isReadable()) {
        begun = true;
        byte first = bytes.getByte(bytes.readerIndex());
        if (first != VERSION_1_START && first != VERSION_2_START) {
          bytes.release();
          throw new HAProxyProtocolException();
        }
      }
      super.channelRead(context, message);
    }
  }
}
