package io.letomq.stomp.internal.client;

import static java.util.concurrent.CompletableFuture.allOf;

import io.letomq.core.message.Destination;
import io.letomq.core.message.RoutingType;
import io.letomq.core.session.ConsumerSpec;
import io.letomq.stomp.internal.codec.Command;
import io.letomq.stomp.internal.codec.Input;
import io.letomq.stomp.internal.codec.StompRefusal;
import io.letomq.stomp.internal.codec.StompVersion;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A client's subscriptions, and which of their messages an ACK or a NACK means. */
final class StompSubscriptions {
  private final StompContext context;
  private final Map<String, StompSubscription> byId = new HashMap<>();
  private final Map<Long, StompSubscription> bySerial = new HashMap<>();
  private long lastSerial;

  /** Whether a subscription has ended while the client held messages of it. */
  private boolean returnedAny;

  StompSubscriptions(StompContext context) {
    this.context = context;
  }

  CompletableFuture<Void> subscribe(Input.Frame frame) {
    Destination destination = context.destinations().of(frame, "subscription-type");
    String id = idOf(frame);
    if (byId.containsKey(id))
      throw new StompRefusal(
          "the subscription id " + StompRefusal.quote(id) + " is already in use");
    String durableQueue =
        destination.routingType() == RoutingType.ANYCAST ? null : durableQueueOf(frame);
    ConsumerSpec.Source source =
        durableQueue == null
            ? new ConsumerSpec.FromDestination(destination)
            : new ConsumerSpec.FromSubscription(destination.name(), durableQueue, true, false);
    ConsumerSpec spec =
        new ConsumerSpec(
            source,
            frame.header("selector"),
            frame.flag("no-local"),
            false,
            frame.smallNumber("consumer-priority", 0));
    StompSubscription subscription = new StompSubscription(context, frame, ++lastSerial);
    byId.put(id, subscription);
    bySerial.put(subscription.serial(), subscription);
    if (durableQueue == null)
      AutoDeleteHeaders.beforeSubscribe(context.session(), frame, destination);
    return subscription.open(spec);
  }

  CompletableFuture<Void> unsubscribe(
      Input.Frame frame, Consumer<StompSubscription> beforeClosing) {
    String durableQueue = durableQueueOf(frame);
    String id = durableQueue == null ? idOf(frame) : frame.firstOf("id", "destination");
    StompSubscription subscription = byId.remove(id);
    CompletableFuture<Void> closed = allOf();
    if (subscription != null) {
      bySerial.remove(subscription.serial());
      beforeClosing.accept(subscription);
      returnedAny |= subscription.holdsAny();
      closed = subscription.close();
    } else if (durableQueue == null) {
      throw new StompRefusal("no subscription has the id " + StompRefusal.quote(idOf(frame)));
    }
    return durableQueue == null ? closed : closed.thenCompose(done -> deleteDurable(durableQueue));
  }

  /** A client id and a name can spell any queue, but only a subscription may go this way. */
  private CompletableFuture<Void> deleteDurable(String queueName) {
    return context
        .session()
        .queryQueue(queueName)
        .thenCompose(
            queue -> {
              if (queue.isEmpty()
                  || queue.get().definition().routingType() != RoutingType.MULTICAST) {
                throw new StompRefusal(
                    "there is no durable subscription " + StompRefusal.quote(queueName));
              }
              return context.session().deleteQueue(queueName);
            });
  }

  CompletableFuture<Void> closeAll() {
    return allOf(
        byId.values().stream().map(StompSubscription::close).toArray(CompletableFuture<?>[]::new));
  }

  /**
   * Takes the messages that an ACK or NACK settles. One that was settled before, or whose
   * subscription has ended, is no mistake: a cumulative ACK or an UNSUBSCRIBE may have overtaken
   * it. Only a transaction cannot do without the ACK of a message that has gone back.
   */
  List<StompSubscription.Unacknowledged> takeNamedBy(Input.Frame frame) {
    boolean hasId =
        context.version() == StompVersion.V1_2
            && (frame.header("id") != null || frame.header("message-id") == null);
    String id = frame.required(hasId ? "id" : "message-id");
    int dash = id.indexOf('-');
    long messageId = number(id.substring(dash + 1), id);
    StompSubscription holder;
    if (dash >= 0) {
      long serial = number(id.substring(0, dash), id);
      if (serial > lastSerial) throw unknown(id);
      holder = bySerial.get(serial);
    } else if (frame.header("subscription") != null) {
      holder = byId.get(frame.required("subscription"));
    } else {
      holder =
          byId.values().stream().filter(open -> open.holds(messageId)).findFirst().orElse(null);
      if (holder == null && !returnedAny) return List.of();
    }
    if (holder != null) return holder.take(messageId);
    // The commit would confirm work on a message that another consumer will do again.
    if (frame.command() == Command.ACK && frame.header("transaction") != null) {
      throw new StompRefusal(
          "the message went back to its queue when its subscription ended, so the transaction is rolled back; send ACK before UNSUBSCRIBE");
    }
    return List.of();
  }

  private static long number(String text, String id) {
    try {
      return Long.parseLong(text);
    } catch (NumberFormatException foreign) {
      throw unknown(id);
    }
  }

  private static StompRefusal unknown(String id) {
    return new StompRefusal(
        "no message was sent as "
            + StompRefusal.quote(id)
            + "; give the value of its ack or message-id header");
  }

  /** STOMP 1.0 lets the destination stand for the id. */
  private String idOf(Input.Frame frame) {
    return frame.required(
        context.version() == StompVersion.V1_0 && frame.header("id") == null
            ? "destination"
            : "id");
  }

  private @Nullable String durableQueueOf(Input.Frame frame) {
    String name =
        frame.firstOf(
            "durable-subscription-name", "durable-subscriber-name", "activemq.subscriptionName");
    if (name == null) return null;
    if (context.clientId() == null)
      throw new StompRefusal("a durable subscription needs a client-id header in CONNECT");
    return context.clientId() + "." + name;
  }
}
