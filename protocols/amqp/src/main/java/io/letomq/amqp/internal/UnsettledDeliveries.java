package io.letomq.amqp.internal;

import io.letomq.amqpcodec.frame.AmqpError;
import io.letomq.amqpcodec.frame.DeliveryState;
import io.letomq.amqpcodec.frame.Performative;
import io.letomq.core.session.Delivery;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A session's outgoing deliveries that wait for their outcome, and what each outcome does. */
final class UnsettledDeliveries {
  private record Sent(OutgoingLink link, Delivery delivery) {}

  private final AmqpSession session;
  private final Map<Integer, Sent> byId = new LinkedHashMap<>();

  UnsettledDeliveries(AmqpSession session) {
    this.session = session;
  }

  void add(int deliveryId, OutgoingLink link, Delivery delivery) {
    byId.put(deliveryId, new Sent(link, delivery));
  }

  void forget(int deliveryId) {
    byId.remove(deliveryId);
  }

  void forget(OutgoingLink link) {
    byId.values().removeIf(sent -> sent.link() == link);
  }

  void clear() {
    byId.clear();
  }

  void onDisposition(Performative.Disposition disposition) {
    DeliveryState state = disposition.state();
    if (!disposition.settled() && outcomeOf(state) == null) return;
    int first = (int) disposition.first();
    long count = Integer.toUnsignedLong((int) disposition.last() - first) + 1;
    if (count <= byId.size()) {
      for (int i = 0; i < count; i++) apply(first + i, state);
    } else {
      // A range may name four billion ids, so the work is bounded by what is unsettled.
      for (int id : List.copyOf(byId.keySet())) {
        if (Integer.toUnsignedLong(id - first) < count) apply(id, state);
      }
    }
    if (!disposition.settled()) {
      var settlement =
          new Performative.Disposition(false, disposition.first(), disposition.last(), true, state);
      session.socket.when(
          session.broker.sync(),
          (durable, failure) -> {
            if (failure == null) session.say(settlement);
          });
    }
  }

  private void apply(int deliveryId, @Nullable DeliveryState state) {
    Sent sent = byId.remove(deliveryId);
    if (sent == null) return;
    Delivery delivery = sent.delivery();
    if (state instanceof DeliveryState.Transactional transactional) {
      DeclaredTransactions.Open open =
          session.connection.transactions.find(transactional.transactionId());
      if (open == null) {
        sent.link().fail(DeclaredTransactions.unknown().error());
        return;
      }
      open.transaction().open().enlist(delivery);
    }
    DeliveryState stated = outcomeOf(state);
    DeliveryState outcome = stated == null ? sent.link().defaultOutcome() : stated;
    if (outcome == DeliveryState.Plain.ACCEPTED) {
      session.broker.acknowledge(delivery);
    } else if (outcome instanceof DeliveryState.Rejected rejected) {
      delivery.reject(reason(rejected.error()));
    } else if (outcome instanceof DeliveryState.Modified modified && modified.undeliverableHere()) {
      delivery.refuse(modified.deliveryFailed());
    } else if (outcome instanceof DeliveryState.Modified modified && modified.deliveryFailed()) {
      delivery.fail();
    } else {
      delivery.release();
    }
  }

  private static @Nullable DeliveryState outcomeOf(@Nullable DeliveryState state) {
    DeliveryState inner =
        state instanceof DeliveryState.Transactional transactional
            ? transactional.outcome()
            : state;
    return inner instanceof DeliveryState.Received ? null : inner;
  }

  private static String reason(@Nullable AmqpError error) {
    if (error == null) return "rejected by its consumer";
    return "rejected by its consumer: "
        + Objects.requireNonNullElse(error.description(), error.condition());
  }
}
