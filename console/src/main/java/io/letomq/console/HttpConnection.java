package io.letomq.console;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.netty.handler.timeout.ReadTimeoutHandler;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers one connection's requests, reading the next only when the last has been written. */
final class HttpConnection extends SimpleChannelInboundHandler<FullHttpRequest> {
  private static final Logger LOG = LoggerFactory.getLogger(HttpConnection.class);
  private static final Response MALFORMED =
      new Response(400, Map.of("connection", "close"), new byte[0]);

  /** Only the broker's own files run, and no script can turn text into markup. */
  private static final String CONTENT_POLICY =
      "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

  private static final int LARGE_BYTES = 256 << 10;

  private final Routes routes;
  private final ConnectionSlots largeAnswers;

  /** The room bounds the memory that clients hold by not reading, which needs no login. */
  HttpConnection(Routes routes, ConnectionSlots largeAnswers) {
    this.routes = routes;
    this.largeAnswers = largeAnswers;
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
    context.channel().config().setAutoRead(false);
    answer(context, request)
        .exceptionally(
            failure -> {
              LOG.error("An HTTP request failed", failure);
              return Response.text(500, "The request failed. The broker's log says why.");
            })
        .thenAcceptAsync(response -> write(context, response), context.executor());
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    LOG.debug("Closing an HTTP connection", cause);
    context.close();
  }

  private CompletableFuture<Response> answer(ChannelHandlerContext context, FullHttpRequest raw) {
    if (raw.decoderResult().isFailure()) return completedFuture(MALFORMED);
    InetSocketAddress remote = (InetSocketAddress) context.channel().remoteAddress();
    Request request;
    try {
      QueryStringDecoder target = new QueryStringDecoder(raw.uri());
      Stream<String> segments = Stream.of(target.rawPath().split("/", -1)).skip(1);
      request =
          new Request(
              raw.method().name(),
              segments.map(HttpConnection::decoded).toList(),
              target.parameters(),
              raw.headers(),
              ByteBufUtil.getBytes(raw.content()),
              NetUtil.toAddressString(remote.getAddress()),
              context.executor());
    } catch (IllegalArgumentException badEscape) {
      return completedFuture(MALFORMED);
    }
    return completedFuture(request).thenCompose(routes::answer);
  }

  /** Browsers and proxies resolve . and .. even when escaped, so =. and =.. stand for those. */
  private static String decoded(String segment) {
    return segment.equals("=.") || segment.equals("=..")
        ? segment.substring(1)
        : new QueryStringDecoder(segment).path();
  }

  private void write(ChannelHandlerContext context, Response response) {
    HttpResponseStatus status = HttpResponseStatus.valueOf(response.status());
    BodyStream stream = response.stream();
    HttpResponse raw =
        stream == null
            ? new DefaultFullHttpResponse(
                HttpVersion.HTTP_1_1, status, Unpooled.wrappedBuffer(response.body()))
            : new DefaultHttpResponse(HttpVersion.HTTP_1_1, status);
    raw.headers()
        .set("x-content-type-options", "nosniff")
        .set("cache-control", "no-store")
        .set("referrer-policy", "same-origin")
        .set("content-security-policy", CONTENT_POLICY);
    response.headers().forEach(raw.headers()::set);
    if (stream != null) {
      begin(context, raw, stream);
      return;
    }
    HttpUtil.setContentLength(raw, response.body().length);
    ChannelFuture written = context.writeAndFlush(raw);
    if (response.body().length > LARGE_BYTES) largeAnswers.hold(context.channel(), written);
    written.addListener(done -> context.channel().config().setAutoRead(true));
  }

  /** The connection ends with the stream, which has its own limit for a silent client. */
  private static void begin(ChannelHandlerContext context, HttpResponse head, BodyStream stream) {
    if (context.pipeline().get(ReadTimeoutHandler.class) != null)
      context.pipeline().remove(ReadTimeoutHandler.class);
    HttpUtil.setTransferEncodingChunked(head, true);
    HttpUtil.setKeepAlive(head, false);
    context.writeAndFlush(head);
    stream.attach(context.channel());
  }
}
