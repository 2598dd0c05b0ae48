package io.letomq.transport;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks at a connection's first bytes, hands it to their protocol, and leaves the pipeline. */
final class ProtocolDetector extends ByteToMessageDecoder {
  private static final Logger LOG = LoggerFactory.getLogger(ProtocolDetector.class);

  private static final int UNDECIDED_BYTES_MAX = 1024;

  private final SocketEndpoint endpoint;
  private final Map<Protocol, Protocol.Service> services;
  private final boolean mayUpgrade;

  ProtocolDetector(
      SocketEndpoint endpoint, Map<Protocol, Protocol.Service> services, boolean mayUpgrade) {
    this.endpoint = endpoint;
    this.services = services;
    this.mayUpgrade = mayUpgrade;
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
    Protocol.Match http = mayUpgrade ? Protocol.Match.ofPrefix("GET ", in) : Protocol.Match.NO;
    boolean mayBeHttp = http != Protocol.Match.NO;
    if (http == Protocol.Match.YES) {
      handOver(context, () -> new WebSocketUpgrade(endpoint, services).install(context.pipeline()));
      return;
    }
    boolean undecided = mayBeHttp;
    for (Protocol protocol : services.keySet()) {
      Protocol.Match match = protocol.detect(in);
      // A port's only protocol gets any bytes, to refuse them in the way that its clients expect.
      if (match == Protocol.Match.YES || (services.size() == 1 && !mayBeHttp)) {
        handOver(context, () -> endpoint.speak(protocol, requireNonNull(services.get(protocol))));
        return;
      }
      undecided |= match == Protocol.Match.NEED_MORE;
    }
    if (!undecided || in.readableBytes() > UNDECIDED_BYTES_MAX) {
      LOG.info(
          "Closing the connection from {}, which speaks none of {}. Check its port, whether it should use TLS and, if it is a proxy, proxy-protocol.trusted.",
          endpoint.remoteAddress(),
          services.keySet().stream().map(Protocol::name).toList());
      in.skipBytes(in.readableBytes());
      context.close();
    }
  }

  private void handOver(ChannelHandlerContext context, Runnable addHandlers) {
    TailHandler.behind(context.pipeline(), addHandlers);
    context.pipeline().remove(this);
  }
}
