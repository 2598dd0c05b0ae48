package io.letomq.stomp.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.letomq.core.security.Credentials;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Connection;
import io.letomq.core.session.Session;
import io.letomq.core.settings.Wildcards;
import io.letomq.stomp.internal.codec.Command;
import io.letomq.stomp.internal.codec.Input;
import io.letomq.stomp.internal.codec.StompDecoder;
import io.letomq.stomp.internal.codec.StompFrameWriter;
import io.letomq.stomp.internal.codec.StompRefusal;
import io.letomq.stomp.internal.codec.StompVersion;
import io.letomq.stomp.internal.message.DestinationHeaders;
import io.letomq.transport.Endpoint;
import io.letomq.transport.Failures;
import io.letomq.transport.Prefixes;
import io.letomq.transport.frames.FrameInput;
import io.letomq.transport.frames.OutboundQueue;
import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One client's socket, from CONNECT to its end. */
public final class StompConnection implements FrameInput.Reader, Endpoint.Listener {
  private static final Logger LOG = LoggerFactory.getLogger(StompConnection.class);

  private static final int MAX_UNFINISHED_FRAMES = 50_000;
  private static final String SILENT =
      "the connection was silent for too long; send heart-beats, or ask for heart-beat:0,0";

  /** A frame whose effect is not yet durable. */
  private record Unfinished(CompletableFuture<?> work, @Nullable String receipt, boolean last) {}

  private final Endpoint endpoint;
  private final Wildcards wildcards;
  private final FrameInput frames;
  private final OutboundQueue output;
  private final StompDecoder decoder;
  private final ArrayDeque<Unfinished> unfinished = new ArrayDeque<>(0);
  private StompVersion version = StompVersion.V1_0;
  private @Nullable Connection connection;
  private @Nullable Commands commands;
  private boolean throttled;

  private boolean leaving;
  private boolean ended;

  private StompConnection(Endpoint endpoint, Wildcards wildcards) {
    this.wildcards = wildcards;
    this.endpoint = endpoint;
    frames = new FrameInput(endpoint, this);
    output = new OutboundQueue(endpoint.channel());
    decoder = new StompDecoder(endpoint.limits());
  }

  public static void serve(Endpoint endpoint, Wildcards wildcards) {
    endpoint.channel().pipeline().addLast(new StompConnection(endpoint, wildcards).frames);
  }

  @Override
  public boolean read(ByteBuf in) {
    try {
      Input input = decoder.next(in);
      if (input == null) return false;
      if (commands == null) logIn((Input.Frame) input);
      else run(input, commands);
    } catch (StompRefusal | BrokerException refusal) {
      // Earlier frames still get their receipts.
      frames.ignore();
      await(new Unfinished(failedFuture(refusal), decoder.receipt(), true));
    }
    return true;
  }

  private void run(Input input, Commands session) {
    CompletableFuture<?> work = session.run(input);
    if (work == null) return;
    Command command = input instanceof Input.Frame frame ? frame.command() : Command.SEND;
    if (command == Command.DISCONNECT) {
      leaving = true;
      frames.ignore();
      work = work.thenCompose(done -> logOut());
    }
    await(new Unfinished(work, decoder.receipt(), leaving));
    if (command == Command.UNSUBSCRIBE && !work.isDone() && !ended) holdInputUntil(work);
  }

  /**
   * Ending a subscription takes several steps. Neither a SUBSCRIBE of the same name nor the end of
   * the socket may come between them.
   */
  private void holdInputUntil(CompletableFuture<?> unsubscribed) {
    frames.hold();
    unsubscribed.whenComplete(
        (done, failure) -> {
          answerInOrder();
          frames.resume();
        });
  }

  /**
   * What the login holds is free by the time of the receipt. Earlier sends may still wait for room.
   */
  private CompletableFuture<Void> logOut() {
    return CompletableFuture.allOf(
            unfinished.stream()
                .filter(frame -> !frame.last())
                .map(Unfinished::work)
                .toArray(CompletableFuture<?>[]::new))
        .thenCompose(done -> requireNonNull(connection).close(true));
  }

  private void await(Unfinished frame) {
    unfinished.add(frame);
    if (unfinished.size() > MAX_UNFINISHED_FRAMES && !frame.last() && !throttled) {
      throttled = true;
      frames.hold();
    }
    frame.work().whenComplete((done, failure) -> answerInOrder());
  }

  /** A receipt also vouches for every frame before its own. */
  private void answerInOrder() {
    while (!ended && !unfinished.isEmpty() && unfinished.peek().work().isDone()) {
      Unfinished frame = unfinished.remove();
      try {
        frame.work().join();
        if (frame.receipt() != null)
          output.reply(
              new StompFrameWriter("RECEIPT", version)
                  .header("receipt-id", frame.receipt())
                  .end(""));
        if (frame.last()) end(true);
      } catch (CompletionException failure) {
        fail(Failures.unwrap(failure), frame.receipt());
      }
    }
    if (throttled && unfinished.size() < MAX_UNFINISHED_FRAMES / 2) {
      throttled = false;
      frames.resume();
    }
  }

  private void logIn(Input.Frame frame) {
    if (!frame.command().connects()) throw new StompRefusal("the first frame must be CONNECT");
    StompVersion agreed = StompVersion.negotiate(frame.header("accept-version"));
    if (agreed == null)
      throw new StompRefusal(
          "no version in accept-version is spoken; offer one of " + StompVersion.ALL);
    version = agreed;
    HeartBeats beats =
        HeartBeats.negotiate(
            agreed == StompVersion.V1_0 ? null : frame.header("heart-beat"), endpoint.settings());
    Credentials credentials =
        Credentials.of(loginHeader(frame, "login"), loginHeader(frame, "passcode"));
    String clientId = loginHeader(frame, "client-id");
    frames.hold();
    endpoint
        .login(credentials, this)
        .thenAccept(admitted -> establish(admitted, clientId.isEmpty() ? null : clientId, beats))
        .whenComplete(
            (done, failure) -> {
              if (failure != null) fail(Failures.unwrap(failure), null);
            });
  }

  /** The specification exempts only CONNECT from escaping; some clients exempt STOMP too. */
  private String loginHeader(Input.Frame frame, String name) {
    String value = frame.headers().getOrDefault(name, "");
    if (version == StompVersion.V1_0) return value.stripLeading();
    return frame.command() == Command.STOMP ? version.unescapeIfValid(value) : value;
  }

  private void establish(Connection admitted, @Nullable String clientId, HeartBeats beats) {
    connection = admitted;
    String sessionId = UUID.randomUUID().toString();
    // No-local needs some id to go by.
    admitted.setClientId(clientId != null ? clientId : sessionId);
    Session session = admitted.openSession();
    session.stopAtRefusedSend();
    var destinations = new DestinationHeaders(Prefixes.of(endpoint.settings()), wildcards);
    commands =
        new Commands(
            new StompContext(
                session,
                version,
                output,
                clientId,
                endpoint.settings(),
                destinations,
                this::disconnected));
    decoder.connected(version);
    output.reply(
        new StompFrameWriter("CONNECTED", StompVersion.V1_0)
            .header("version", version.number())
            .header("session", sessionId)
            .header("server", "Leto")
            .header("heart-beat", version == StompVersion.V1_0 ? null : beats.header())
            .end(""));
    beats.start(output);
    endpoint.closeWhenSilentFor(
        beats.allowedSilenceMs(), () -> fail(new StompRefusal(SILENT), null));
    frames.resume();
  }

  @Override
  public void disconnected(BrokerException reason) {
    fail(reason, null);
  }

  @Override
  public int keptBytes() {
    return decoder.headBytes();
  }

  @Override
  public void writable() {
    output.pump();
  }

  @Override
  public void socketClosed() {
    output.close();
  }

  @Override
  public void inputEnded() {
    end(leaving);
  }

  private void fail(Throwable cause, @Nullable String receipt) {
    if (ended) return;
    boolean expected = cause instanceof StompRefusal || cause instanceof BrokerException;
    if (expected)
      LOG.debug("Closing the STOMP connection from {} with an ERROR", endpoint.remoteAddress());
    else LOG.warn("Closing the STOMP connection from {}", endpoint.remoteAddress(), cause);
    String text =
        expected
            ? String.valueOf(cause.getMessage()).replace('\0', '\uFFFD')
            : "the broker failed; see its log";
    output.reply(
        new StompFrameWriter("ERROR", version)
            .header("message", text)
            .header("receipt-id", receipt)
            .header("version", commands == null ? StompVersion.ALL : null)
            .header("content-type", "text/plain")
            .header("content-length", text.getBytes(UTF_8).length)
            .end(text));
    // A missing permission is no fault of the messages that the client holds.
    end(
        cause instanceof BrokerException refusal
            && refusal.reason() == BrokerException.Reason.NOT_PERMITTED);
  }

  private void end(boolean orderly) {
    if (ended) return;
    ended = true;
    if (connection != null) connection.close(orderly);
    output.close();
    frames.ignore();
    endpoint.closeAfterWrites();
  }
}
