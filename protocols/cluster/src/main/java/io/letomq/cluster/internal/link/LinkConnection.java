package io.letomq.cluster.internal.link;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.letomq.amqpcodec.frame.AmqpError;
import io.letomq.amqpcodec.frame.AmqpException;
import io.letomq.amqpcodec.frame.FrameOutput;
import io.letomq.amqpcodec.frame.FrameReader;
import io.letomq.amqpcodec.frame.Frames;
import io.letomq.amqpcodec.frame.Performative;
import io.letomq.amqpcodec.message.LinkEnvelope;
import io.letomq.amqpcodec.types.DecodeException;
import io.letomq.amqpcodec.types.Decoder;
import io.letomq.cluster.link.LinkSettings;
import io.letomq.cluster.link.Remote;
import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Client;
import io.letomq.transport.Failures;
import io.letomq.transport.frames.FrameInput;
import io.letomq.transport.memory.InputMeter;
import io.letomq.transport.memory.OutputMeter;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ConnectTimeoutException;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.netty.handler.timeout.IdleStateEvent;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLException;
import javax.security.sasl.SaslException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One connection to another broker, with one session and at most one link in it. Whatever ends
 * either of those ends the connection. Use it only on its dialer's loop.
 */
public final class LinkConnection implements Client {
  private static final Logger LOG = LoggerFactory.getLogger(LinkConnection.class);

  private static final int FRAME_BYTES = 128 * 1024;

  private static final long GENTLE_CLOSE_MS = 2_000;
  private static final String SOLE_CONNECTION = "sole-connection-for-container";

  private enum Stage {
    LOGGING_IN,
    OPENING,
    OPEN,
    CLOSING,
    ENDED
  }

  final FrameOutput output;
  private final Dialer dialer;
  private final URI url;
  private final Channel channel;
  private final Events events = new Events();
  private final FrameInput input;
  private final FrameReader reader = new FrameReader(events, FRAME_BYTES, Decoder.DEPTH_CEILING);

  private Stage stage = Stage.LOGGING_IN;
  private @Nullable SaslLogin login;
  private Performative.@Nullable Open farOpen;
  private @Nullable LinkSession session;

  private boolean announced;
  private boolean paused;
  private int inputHolds;
  private volatile @Nullable OutputMeter outputMeter;

  LinkConnection(Dialer dialer, URI url, Channel channel) {
    this.dialer = dialer;
    this.url = url;
    this.channel = channel;
    output = new FrameOutput(channel);
    input = new FrameInput(channel, this::backUp, events);
    channel.pipeline().addLast(input, events);
  }

  /** The other broker's container id. A Leto's is its node id. */
  public String farId() {
    return requireNonNull(farOpen).containerId();
  }

  public boolean isLeto() {
    return requireNonNull(farOpen).offeredCapabilities().contains(LinkEnvelope.CAPABILITY);
  }

  public URI url() {
    return url;
  }

  /** It does its job: the next failure is the first in a row, and the last error is over. */
  public void working() {
    if (stage == Stage.OPEN) dialer.working();
  }

  /** Drops the connection, so that the dialer tries again. The text is whole sentences. */
  public void fail(String why) {
    if (stage == Stage.ENDED) return;
    if (session != null) session.end();
    if (stage == Stage.OPEN) output.frame(0, new Performative.Close(null));
    stage = Stage.ENDED;
    input.ignore();

    output.end();
    channel.flush().close();
    dialer.ended(announced, why);
  }

  void fail(Throwable failure) {
    Throwable cause =
        failure instanceof DecoderException
            ? requireNonNullElse(failure.getCause(), failure)
            : Failures.unwrap(failure);
    if (stage != Stage.ENDED) fail(explain(cause));
  }

  static String describe(@Nullable AmqpError error) {
    if (error == null) return "it gave no reason.";
    String text = requireNonNullElse(error.description(), error.condition()).strip();
    return text.endsWith(".") ? text : text + ".";
  }

  @Override
  public EventLoop executor() {
    return dialer.loop();
  }

  @Override
  public String protocol() {
    return BrokerLink.PROTOCOL;
  }

  @Override
  public String remoteAddress() {
    return url.getAuthority();
  }

  @Override
  public void disconnected(BrokerException reason) {
    if (reason.reason() != BrokerException.Reason.SHUTTING_DOWN) {
      fail(reason);
      return;
    }
    // A broker that steps down must go quiet at once, and that is no trouble to report.
    dialer.close();
    executor().execute(() -> fail(reason));
  }

  void carry(LinkSession only) {
    session = only;
    MemoryBudget budget = only.link.broker.memory();
    InputMeter inputMeter = new InputMeter(channel, budget, this::backUp);
    outputMeter = new OutputMeter(channel, budget);
    channel.pipeline().addFirst(inputMeter).addLast(outputMeter);
    inputMeter.start();
    only.start();
  }

  @Override
  public void gathered(long change) {
    InputMeter.gathered(channel, change);
  }

  @Override
  public long writtenBytes() {
    OutputMeter meter = outputMeter;
    return meter == null ? 0 : meter.writtenBytes();
  }

  /** Runs a step of this connection, whose faults must cost only the connection. */
  void guarded(Runnable step) {
    try {
      if (stage != Stage.ENDED) step.run();
    } catch (RuntimeException problem) {
      fail(problem);
    }
  }

  @Override
  public void flush() {
    if (stage == Stage.ENDED) return;
    events.endOfBurst();
    channel.flush();
  }

  @Override
  public void pauseReading(boolean paused) {
    this.paused = paused;
    channel.config().setAutoRead(!paused && inputHolds == 0);
  }

  private void backUp(boolean held) {
    inputHolds += held ? 1 : -1;
    pauseReading(paused);
  }

  /** Leaves later frames unread until then. It must complete on the loop. */
  void holdInputUntil(CompletableFuture<?> ready) {
    input.hold();
    ready.thenRun(input::resume);
  }

  /** Waits for what is under way, so that little is left in doubt. */
  void closeGently() {
    if (stage != Stage.OPEN || session == null) {
      fail("It was closed.");
      return;
    }
    executor().schedule(() -> fail("It was closed."), GENTLE_CLOSE_MS, TimeUnit.MILLISECONDS);
    session.finish();
    flush();
  }

  /** The other broker answers once it has dealt with all that came before. */
  void sayClose() {
    if (stage != Stage.OPEN) return;
    requireNonNull(session).end();
    stage = Stage.CLOSING;
    output.frame(0, new Performative.Close(null));
  }

  private void onLoginFrame(Performative frame) {
    try {
      if (!requireNonNull(login).onFrame(frame)) return;
    } catch (SaslException refused) {
      fail(String.valueOf(refused.getMessage()));
      return;
    }
    stage = Stage.OPENING;
    reader.expectProtocolHeader();
    output.protocolHeader(Frames.AMQP_HEADER);
    output.frame(
        0,
        new Performative.Open(
            dialer.containerId,
            Remote.hostOf(url),
            FRAME_BYTES,
            0,
            idleTimeoutMs() / 2,
            List.of(),
            dialer.sole
                ? List.of(SOLE_CONNECTION, LinkEnvelope.CAPABILITY)
                : List.of(LinkEnvelope.CAPABILITY),
            Map.of("product", "Leto")));
  }

  private void onOpen(Performative.Open open) {
    farOpen = open;
    // Such an open is followed by a close that gives the reason.
    if (open.properties().containsKey("amqp:connection-establishment-failed")) return;
    stage = Stage.OPEN;
    if (open.maxFrameSize() > Frames.MIN_MAX_FRAME_SIZE)
      output.allowFramesOf((int) Math.min(open.maxFrameSize(), FRAME_BYTES));
    output.keepAlive(open.idleTimeoutMillis());
    announced = true;
    dialer.connected.accept(this);
  }

  private long idleTimeoutMs() {
    return dialer.remote.settings().get(LinkSettings.IDLE_TIMEOUT);
  }

  private String explain(Throwable cause) {
    if (cause instanceof BrokerException) return "On this broker: " + cause.getMessage();
    if (cause instanceof ConnectTimeoutException) return "Nothing answers there.";
    if (cause instanceof ConnectException) return "Nothing listens there.";
    if (cause instanceof SSLException)
      return "TLS failed: %s. Check the certificates, and that the port speaks TLS."
          .formatted(cause instanceof NotSslRecordException ? "no TLS came" : cause.getMessage());
    if (cause instanceof IOException)
      return announced ? lost() : lost() + " (" + cause.getMessage() + ")";
    if (cause instanceof AmqpException || cause instanceof DecodeException)
      return "What it sent is not valid AMQP 1.0: " + cause.getMessage();
    LOG.error("The link to {} met a fault in this broker", url, cause);
    return "This broker met a fault of its own.";
  }

  private String lost() {
    return announced
        ? "The connection was lost."
        : "The connection ended before the login. Check that the port speaks AMQP, with or without TLS as the URL says.";
  }

  /** Turns the socket's events into frames, and gives each to whom it concerns. */
  private final class Events extends ChannelInboundHandlerAdapter
      implements FrameInput.Reader, FrameReader.Listener {

    @Override
    public void channelActive(ChannelHandlerContext context) {
      guarded(
          () -> {
            login = new SaslLogin(output, dialer.remote);
            output.protocolHeader(Frames.SASL_HEADER);
            flush();
          });
    }

    @Override
    public boolean read(ByteBuf in) {
      try {
        return reader.read(in);
      } catch (RuntimeException problem) {
        fail(problem);
        return false;
      }
    }

    @Override
    public void endOfBurst() {
      if (stage == Stage.ENDED) return;
      if (session != null) session.frames.writeDispositions();
      output.handOver();
    }

    @Override
    public void writable() {
      if (session != null && stage == Stage.OPEN) guarded(session::pump);
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
      if (event instanceof SslHandshakeCompletionEvent handshake && !handshake.isSuccess())
        fail(handshake.cause());
      // While this broker does not read, silence is not the other one's.
      if (event instanceof IdleStateEvent && channel.config().isAutoRead())
        fail("It has been silent for %d ms, the idle-timeout.".formatted(idleTimeoutMs()));
    }

    @Override
    public void socketClosed() {
      fail(lost());
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      fail(cause);
    }

    @Override
    public void onProtocolHeader(long header) {
      long expected = stage == Stage.LOGGING_IN ? Frames.SASL_HEADER : Frames.AMQP_HEADER;
      if (header != expected)
        fail(
            "The port does not speak AMQP 1.0 with SASL. Check it, and whether it needs amqps://.");
    }

    @Override
    public void onFrame(int sessionChannel, Performative frame, ByteBuf buffer, int from, int to) {
      if (stage == Stage.LOGGING_IN) onLoginFrame(frame);
      else if (frame instanceof Performative.Close close)
        fail("The other broker closed the connection: " + describe(close.error()));
      else if (frame instanceof Performative.Open open && farOpen == null) onOpen(open);
      else if (stage == Stage.OPEN && session != null) session.onFrame(frame, buffer, from, to);
    }
  }
}
