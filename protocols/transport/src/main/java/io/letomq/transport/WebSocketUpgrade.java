package io.letomq.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.websocketx.WebSocketDecoderConfig;
import io.netty.handler.codec.http.websocketx.WebSocketHandshakeException;
import io.netty.handler.codec.http.websocketx.WebSocketServerHandshaker13;
import io.netty.util.NetUtil;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Answers the HTTP request with which a WebSocket starts, and chooses the protocol inside it. */
final class WebSocketUpgrade extends SimpleChannelInboundHandler<FullHttpRequest> {
  private static final String VERSION = "13";

  private final SocketEndpoint endpoint;
  private final Map<Protocol, Protocol.Service> services;

  WebSocketUpgrade(SocketEndpoint endpoint, Map<Protocol, Protocol.Service> services) {
    this.endpoint = endpoint;
    this.services = services;
  }

  void install(ChannelPipeline pipeline) {
    pipeline.addLast(new HttpServerCodec(), new HttpObjectAggregator(0), this);
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
    HttpHeaders headers = request.headers();
    if (!request.decoderResult().isSuccess()
        || !VERSION.equals(headers.get(HttpHeaderNames.SEC_WEBSOCKET_VERSION))) {
      refuse(
          context,
          HttpResponseStatus.UPGRADE_REQUIRED,
          "This is a messaging port, which takes HTTP only to open a WebSocket. The console has a port of its own.");
      return;
    }
    List<String> known =
        services.keySet().stream()
            .flatMap(protocol -> protocol.webSocketSubprotocols().stream())
            .toList();
    List<String> offered =
        headers.getAll(HttpHeaderNames.SEC_WEBSOCKET_PROTOCOL).stream()
            .flatMap(line -> Arrays.stream(line.split(",", -1)))
            .map(String::strip)
            .toList();
    String chosen = offered.stream().filter(known::contains).findFirst().orElse(null);
    if (chosen == null && !offered.isEmpty()) {
      refuse(
          context,
          HttpResponseStatus.BAD_REQUEST,
          "Ask for one of the subprotocols " + known + ".");
      return;
    }
    String origin = headers.get(HttpHeaderNames.ORIGIN);
    if (origin != null
        && !isTrusted(origin.toLowerCase(Locale.ROOT), headers.get(HttpHeaderNames.HOST, ""))) {
      endpoint.comesFromForeignPage();
    }
    try {
      upgrade(context, request, chosen);
    } catch (WebSocketHandshakeException incomplete) {
      refuse(context, HttpResponseStatus.BAD_REQUEST, incomplete.getMessage() + ".");
    }
  }

  private void upgrade(
      ChannelHandlerContext context, FullHttpRequest request, @Nullable String subprotocol) {
    var candidates = new LinkedHashMap<>(services);
    if (subprotocol == null) {
      candidates.keySet().removeIf(protocol -> protocol.webSocketSubprotocols().isEmpty());
    } else {
      candidates.keySet().removeIf(other -> !other.webSocketSubprotocols().contains(subprotocol));
      request.headers().set(HttpHeaderNames.SEC_WEBSOCKET_PROTOCOL, subprotocol);
    }
    long frameBytesMax =
        AcceptorSettings.sizeLimit(
            endpoint.settings(),
            AcceptorSettings.WEB_SOCKET_MAX_FRAME_PAYLOAD_LENGTH,
            Integer.MAX_VALUE);
    var decoding =
        WebSocketDecoderConfig.newBuilder().maxFramePayloadLength((int) frameBytesMax).build();
    new WebSocketServerHandshaker13(request.uri(), subprotocol, decoding)
        .handshake(context.channel(), request);
    ChannelPipeline pipeline = context.pipeline();
    var detector = new ProtocolDetector(endpoint, candidates, false);
    TailHandler.behind(pipeline, () -> pipeline.addLast(new WebSocketBytes(endpoint), detector));
    pipeline.remove(this);
  }

  /**
   * Many clients that are not browsers send the broker's own address as their origin. That counts
   * only under a name which a stranger's DNS cannot point here.
   */
  private boolean isTrusted(String origin, String hostHeader) {
    if (endpoint.settings().get(AcceptorSettings.WEB_SOCKET_ORIGINS).contains(origin)) {
      return true;
    }
    String authority = hostHeader.toLowerCase(Locale.ROOT);
    String host = authority.replaceFirst(":\\d+$", "");
    return origin.endsWith("://" + authority)
        && (host.equals("localhost")
            || NetUtil.isValidIpV4Address(host)
            || NetUtil.isValidIpV6Address(host)
            || authority.equalsIgnoreCase(endpoint.advertisedAddress()));
  }

  private static void refuse(
      ChannelHandlerContext context, HttpResponseStatus status, String reason) {
    var response =
        new DefaultFullHttpResponse(
            HttpVersion.HTTP_1_1, status, Unpooled.copiedBuffer(reason + "\n", UTF_8));
    response
        .headers()
        .set(HttpHeaderNames.CONTENT_TYPE, HttpHeaderValues.TEXT_PLAIN)
        .set(HttpHeaderNames.CONNECTION, HttpHeaderValues.CLOSE)
        .set(HttpHeaderNames.SEC_WEBSOCKET_VERSION, VERSION)
        .setInt(HttpHeaderNames.CONTENT_LENGTH, response.content().readableBytes());
    context.writeAndFlush(response).addListener(ChannelFutureListener.CLOSE);
  }
}
