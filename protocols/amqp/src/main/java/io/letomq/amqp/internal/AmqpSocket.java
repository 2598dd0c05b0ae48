package io.letomq.amqp.internal;

import io.letomq.amqpcodec.frame.AmqpError;
import io.letomq.amqpcodec.frame.AmqpException;
import io.letomq.amqpcodec.frame.FrameOutput;
import io.letomq.amqpcodec.frame.FrameReader;
import io.letomq.amqpcodec.frame.Frames;
import io.letomq.amqpcodec.frame.Performative;
import io.letomq.core.message.Destination;
import io.letomq.core.session.Broker;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Connection;
import io.letomq.core.settings.Limits;
import io.letomq.transport.Endpoint;
import io.letomq.transport.Failures;
import io.letomq.transport.frames.FrameInput;
import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One socket's bytes: feeds frames to the handshake or the connection, and flushes after each
 * burst.
 *
 * <p>While the broker works on a login, an attach or a close, later frames wait. So no frame ever
 * meets a connection, session or link that is half made or half gone.
 */
final class AmqpSocket implements FrameInput.Reader, FrameReader.Listener, Endpoint.Listener {
  private static final Logger LOG = LoggerFactory.getLogger(AmqpSocket.class);

  private final Endpoint endpoint;
  final Limits limits;
  final AcceptorOptions options;
  final FrameOutput output;
  private final FrameReader reader;
  private final Sasl sasl;
  private final AmqpConnection connection;
  private final FrameInput input;
  private boolean inAmqpLayer;

  private boolean closed;

  private AmqpSocket(Broker broker, Endpoint endpoint) {
    this.endpoint = endpoint;
    this.input = new FrameInput(endpoint, this);
    this.limits = broker.config().limits();
    this.options = AcceptorOptions.of(endpoint.settings());
    this.output = new FrameOutput(endpoint.channel());
    this.reader =
        new FrameReader(
            this, limits.frameSizeBeforeLogin().mostAsInt(), limits.nestingDepth().mostAsInt());
    this.sasl = new Sasl(this, broker, endpoint);
    this.connection = new AmqpConnection(this, broker, endpoint);
  }

  static void serve(Broker broker, Endpoint endpoint) {
    endpoint.channel().pipeline().addLast(new AmqpSocket(broker, endpoint).input);
  }

  /** The destination that a terminus names, by its capabilities and the acceptor's prefixes. */
  Destination resolve(String address, List<String> capabilities) {
    return options.prefixes().resolve(Termini.destination(address, capabilities));
  }

  /** Runs {@code then} with the future's value or its failure, unless the socket has closed. */
  <T> void when(CompletableFuture<T> future, BiConsumer<@Nullable T, @Nullable Throwable> then) {
    future.whenComplete(
        (value, failure) -> {
          try {
            if (!closed) then.accept(value, failure);
          } catch (RuntimeException problem) {
            fail(problem);
          }
        });
  }

  /** As {@link #when}, and reads no further frame until then. */
  <T> void await(CompletableFuture<T> future, BiConsumer<@Nullable T, @Nullable Throwable> then) {
    input.hold();
    when(
        future,
        (value, failure) -> {
          then.accept(value, failure);
          input.resume();
        });
  }

  void loggedIn(Connection login) {
    reader.allowFramesOf(options.frameBytes());
    connection.loggedIn(login);
  }

  void expectProtocolHeader() {
    reader.expectProtocolHeader();
  }

  /** Tells the client why, as far as the layer it has reached can, and closes the socket. */
  void fail(Throwable cause) {
    if (closed) return;
    AmqpError error = Errors.of(cause);
    if (!(Failures.unwrap(cause) instanceof BrokerException)) {
      LOG.info(
          "Closing the AMQP connection from {}: {}", endpoint.remoteAddress(), error.description());
    }
    try {
      if (inAmqpLayer) connection.sayClose(error);
    } finally {
      close();
    }
  }

  void close() {
    socketClosed();
    endpoint.closeAfterWrites();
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
  public void writable() {
    try {
      connection.resumeDeliveries();
    } catch (RuntimeException problem) {
      fail(problem);
    }
  }

  @Override
  public void endOfBurst() {
    beforeFlush();
  }

  /** The transport ends the broker's side. */
  @Override
  public void socketClosed() {
    closed = true;
    output.end();

    input.ignore();
  }

  @Override
  public void onProtocolHeader(long header) {
    if (header == Frames.AMQP_HEADER) {
      inAmqpLayer = true;
      output.protocolHeader(Frames.AMQP_HEADER);
    } else if (header == Frames.SASL_HEADER && !sasl.hasStarted()) {
      output.protocolHeader(Frames.SASL_HEADER);
      sasl.start();
    } else {
      output.protocolHeader(sasl.hasStarted() ? Frames.AMQP_HEADER : Frames.SASL_HEADER);
      close();
    }
  }

  @Override
  public void onFrame(int channel, Performative performative, ByteBuf buffer, int from, int to) {
    if (inAmqpLayer == (performative instanceof Performative.Sasl)) {
      throw new AmqpException(
          AmqpError.FRAMING_ERROR,
          "A frame does not belong to the layer that the protocol header chose.");
    }
    if (inAmqpLayer) {
      connection.onFrame(channel, performative, buffer, from, to);
    } else {
      sasl.onFrame(performative);
    }
  }

  @Override
  public void disconnected(BrokerException reason) {
    fail(reason);
  }

  @Override
  public void beforeFlush() {
    connection.writeDispositions();
    output.handOver();
  }
}
