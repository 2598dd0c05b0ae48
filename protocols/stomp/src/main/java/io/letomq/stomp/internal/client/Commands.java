package io.letomq.stomp.internal.client;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.allOf;

import io.letomq.core.message.Destination;
import io.letomq.core.message.Message;
import io.letomq.core.session.Scope;
import io.letomq.core.session.Upload;
import io.letomq.stomp.internal.codec.Command;
import io.letomq.stomp.internal.codec.Input;
import io.letomq.stomp.internal.codec.StompRefusal;
import io.letomq.stomp.internal.codec.StompVersion;
import io.letomq.stomp.internal.message.StompFormat;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Carries out the frames of a client that has logged in. */
final class Commands {
  /** A long SEND that is still arriving. */
  private record Arriving(Scope scope, Message start, Upload rest) {}

  private final StompContext context;
  private final StompSubscriptions subscriptions;
  private final Map<String, OpenTransaction> transactions = new HashMap<>();
  private @Nullable Arriving arriving;

  Commands(StompContext context) {
    this.context = context;
    subscriptions = new StompSubscriptions(context);
  }

  /**
   * Returns what completes once a frame's effect is durable, or null if nobody is to wait for it.
   *
   * @throws StompRefusal if the frame makes no sense
   */
  @Nullable CompletableFuture<?> run(Input input) {
    if (input instanceof Input.MoreBody more) return continueSend(more);
    Input.Frame frame = (Input.Frame) input;
    return switch (frame.command()) {
      case CONNECT, STOMP -> throw new StompRefusal("this client is already connected");
      case SEND -> send(frame);
      case SUBSCRIBE -> subscriptions.subscribe(frame);
      case UNSUBSCRIBE ->
          subscriptions.unsubscribe(
              frame, leaving -> transactions.values().forEach(open -> open.secure(leaving)));
      case ACK, NACK -> settle(frame);
      case BEGIN -> begin(frame.required("transaction"));
      case COMMIT -> finish(frame).commit();
      case ABORT -> finish(frame).abort();
      case DISCONNECT -> disconnect();
    };
  }

  private @Nullable CompletableFuture<Void> send(Input.Frame frame) {
    OpenTransaction open = transactionOf(frame);
    Scope scope = open == null ? context.session() : open.transaction;
    Message message =
        StompFormat.message(frame, context.destinations(), System.currentTimeMillis());
    Destination destination = message.header().destination();
    AutoDeleteHeaders.beforeSend(context.session(), frame, destination);
    if (!frame.continues()) return scope.send(message);
    arriving = new Arriving(scope, message, context.session().upload(destination));
    return null;
  }

  private @Nullable CompletableFuture<Void> continueSend(Input.MoreBody more) {
    Arriving large = requireNonNull(arriving);
    large.rest().append(more.bytes());
    if (!more.last()) return null;
    arriving = null;
    return large.scope().send(large.start(), large.rest());
  }

  private @Nullable CompletableFuture<Void> settle(Input.Frame frame) {
    boolean consumed = frame.command() == Command.ACK;
    if (!consumed && context.version() == StompVersion.V1_0)
      throw new StompRefusal("NACK needs STOMP 1.1 or later");
    OpenTransaction transaction = transactionOf(frame);
    for (StompSubscription.Unacknowledged message : subscriptions.takeNamedBy(frame)) {
      if (transaction != null) transaction.settle(message, consumed);
      else if (consumed) context.session().acknowledge(message.delivery());
      else message.delivery().fail();
    }
    return frame.header("receipt") == null ? null : context.session().sync();
  }

  private CompletableFuture<Void> begin(String name) {
    if (transactions.containsKey(name))
      throw new StompRefusal("the transaction " + StompRefusal.quote(name) + " has already begun");
    transactions.put(name, new OpenTransaction(context.session().begin()));
    return allOf();
  }

  private OpenTransaction finish(Input.Frame frame) {
    String name = frame.required("transaction");
    OpenTransaction transaction = requireNonNull(transactionOf(frame));
    transactions.remove(name);
    return transaction;
  }

  private @Nullable OpenTransaction transactionOf(Input.Frame frame) {
    String name = frame.header("transaction");
    if (name == null) return null;
    OpenTransaction transaction = transactions.get(name);
    if (transaction == null)
      throw new StompRefusal(
          "no transaction " + StompRefusal.quote(name) + " is open; send BEGIN first");
    return transaction;
  }

  private CompletableFuture<Void> disconnect() {
    return allOf(subscriptions.closeAll(), context.session().sync());
  }
}
