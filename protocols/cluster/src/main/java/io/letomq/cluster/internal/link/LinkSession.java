package io.letomq.cluster.internal.link;

import io.letomq.amqpcodec.frame.Performative;
import io.letomq.amqpcodec.frame.SenderSettleMode;
import io.letomq.amqpcodec.frame.SessionFrames;
import io.letomq.amqpcodec.frame.SourceTerminus;
import io.letomq.amqpcodec.frame.TargetTerminus;
import io.letomq.amqpcodec.message.LinkEnvelope;
import io.letomq.cluster.link.Route;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.Message;
import io.letomq.core.message.RoutingType;
import io.letomq.core.plugin.GuardedTransformer;
import io.letomq.core.session.Connection;
import io.letomq.core.session.Session;
import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A route's work during one connection: an AMQP session with one link at the far end, and a session
 * of this broker at the near one.
 */
abstract class LinkSession {
  static final long HANDLE = 0;

  final LinkConnection far;
  final BrokerLink link;
  final Route route;
  final Session near;
  final SessionFrames frames;
  private final Connection nearConnection;

  private final ArrayDeque<CompletableFuture<Message>> transforming = new ArrayDeque<>();

  private boolean attached;
  private boolean finishing;
  private boolean ended;

  LinkSession(LinkConnection far, BrokerLink link) {
    this.far = far;
    this.link = link;
    route = link.route;
    frames = new SessionFrames(far.output, 0);
    nearConnection = link.broker.connectAsBroker(far);
    near = nearConnection.openSession();
  }

  /** Must lead to {@link #attach}. */
  abstract void start();

  /** The other broker has agreed to the link. */
  abstract void onAttach(Performative.Attach answer);

  /** A flow, transfer or disposition of the link. */
  abstract void onLinkFrame(Performative frame, ByteBuf buffer, int from, int to);

  /** Whether no message that it has taken up waits for its outcome. */
  abstract boolean isSettled();

  /** What the other broker refuses, if it detaches: "the address 'x'". */
  abstract String farNode();

  /** The socket takes more. */
  void pump() {}

  final void onFrame(Performative frame, ByteBuf buffer, int from, int to) {
    if (frame instanceof Performative.Begin begin) {
      frames.onBegin(begin);
    } else if (frame instanceof Performative.Attach answer) {
      // A refusal has no terminus, and a detach with the reason follows it.
      attached = (answer.isReceiver() ? answer.target() : answer.source()) != null;
      if (attached) onAttach(answer);
    } else if (frame instanceof Performative.Detach detach) {
      far.fail(
          "The other broker refuses %s: %s"
              .formatted(farNode(), LinkConnection.describe(detach.error())));
    } else if (frame instanceof Performative.End end) {
      far.fail("The other broker ended the session: " + LinkConnection.describe(end.error()));
    } else {
      if (frame instanceof Performative.Transfer) frames.onTransfer();
      if (frame instanceof Performative.Flow flow) frames.onFlow(flow);
      if (attached) onLinkFrame(frame, buffer, from, to);
    }
  }

  /** Takes up no more messages, and closes the connection once those under way are settled. */
  final void finish() {
    finishing = true;
    closeIfFinished();
  }

  /** Gives this broker's unsettled messages back to their queue, uncounted. */
  final void end() {
    if (ended) return;
    frames.writeDispositions();
    ended = true;
    transforming.forEach(call -> call.cancel(false));
    nearConnection.close(true);
  }

  final boolean isFinishing() {
    return finishing || ended;
  }

  final void closeIfFinished() {
    if (finishing && isSettled()) far.sayClose();
  }

  /**
   * The message as it is to arrive. It completes on the link's loop, unless the connection ends
   * first, and fails with {@link MalformedMessageException} if the transformer does.
   */
  final CompletableFuture<Message> prepare(Message message, @Nullable RoutingType type) {
    GuardedTransformer transformer = route.transformer();
    if (transformer == null)
      return CompletableFuture.completedFuture(route.addressed(message, type));
    CompletableFuture<Message> prepared = new CompletableFuture<>();
    CompletableFuture<Message> call = transformer.transform(message);
    transforming.add(call);
    call.whenCompleteAsync(
        (result, failure) -> {
          if (ended) return;
          while (!transforming.isEmpty() && transforming.element().isDone()) transforming.remove();
          if (failure == null) prepared.complete(result);
          else
            prepared.completeExceptionally(
                new MalformedMessageException(String.valueOf(failure.getMessage()), failure));

          far.flush();
        },
        far.executor());
    return prepared.thenApply(result -> route.addressed(result, type));
  }

  /** Goes on with an answer of this broker, unless the connection has ended meanwhile. */
  final <T> void when(CompletableFuture<T> future, Consumer<T> then) {
    whenDone(
        future,
        (value, failure) -> {
          if (failure == null) then.accept(value);
          else far.fail(failure);
        });
  }

  final <T> void whenDone(CompletableFuture<T> future, BiConsumer<T, @Nullable Throwable> then) {
    future.whenComplete(
        (value, failure) -> {
          if (!ended) far.guarded(() -> then.accept(value, failure));
        });
  }

  final void attach(boolean receives, SourceTerminus source, TargetTerminus target) {
    frames.sayBegin((int) Performative.ABSENT, 0);
    frames.say(
        new Performative.Attach(
            link.linkName(),
            HANDLE,
            receives,
            SenderSettleMode.UNSETTLED,
            false,
            source,
            target,
            receives ? Performative.ABSENT : 0,
            0,
            List.of(),
            far.isLeto() ? List.of(LinkEnvelope.CAPABILITY) : List.of(),
            Map.of()));
  }

  final void sayFlow(int deliveryCount, long credit) {
    frames.sayFlow(HANDLE, Integer.toUnsignedLong(deliveryCount), credit, false);
  }

  public final boolean mayTransfer() {
    return !ended && frames.hasWindow() && far.output.takesMore();
  }

  static List<String> capabilitiesOf(@Nullable RoutingType type) {
    return type == null ? List.of() : List.of(type == RoutingType.ANYCAST ? "queue" : "topic");
  }
}
