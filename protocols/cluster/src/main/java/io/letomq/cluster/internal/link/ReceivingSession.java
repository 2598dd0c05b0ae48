package io.letomq.cluster.internal.link;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.letomq.amqpcodec.frame.AmqpError;
import io.letomq.amqpcodec.frame.AmqpException;
import io.letomq.amqpcodec.frame.DeliveryState;
import io.letomq.amqpcodec.frame.Performative;
import io.letomq.amqpcodec.frame.SourceTerminus;
import io.letomq.amqpcodec.frame.TargetTerminus;
import io.letomq.amqpcodec.frame.TerminusNode;
import io.letomq.amqpcodec.message.LinkMessageAssembler;
import io.letomq.amqpcodec.types.Descriptor;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Message;
import io.letomq.core.message.QualifiedName;
import io.letomq.core.message.RoutingType;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Inlet;
import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes a far queue's messages, a window at a time, and accepts those that are stored here. */
final class ReceivingSession extends LinkSession {
  private static final Logger LOG = LoggerFactory.getLogger(ReceivingSession.class);
  private static final String SELECTOR = "jms-selector";

  private final String address;
  private @Nullable LinkMessageAssembler assembler;

  /** The first frame of the message that is arriving. */
  private Performative.@Nullable Transfer current;

  private int deliveryCount;
  private int credit;
  private int unsettled;

  ReceivingSession(LinkConnection far, BrokerLink link) {
    super(far, link);
    address = requireNonNull(route.address());
  }

  @Override
  void start() {
    if (far.farId().equals(link.broker.nodeId().toString()) && address.equals(route.queue())) {
      far.fail("That is this broker, so the messages would go round for ever. Change the URL.");
      return;
    }
    Destination target = Destination.of(address, route.routing().applyTo(null));
    when(near.openInlet(link.linkName(), target), this::attachTo);
  }

  @Override
  void onAttach(Performative.Attach answer) {
    if (route.filter() != null
        && !requireNonNull(answer.source()).filters().containsKey(SELECTOR)) {
      far.fail("The other broker cannot apply the filter. Remove it.");
      return;
    }
    deliveryCount = (int) Math.max(0, answer.initialDeliveryCount());
    // Artemis counts an attempt for each message that a broken link held, so hold none in vain.
    when(near.reserveRoom(address, 0), room -> renewCredit());
    if (!link.isProbing()) far.working();
  }

  @Override
  void onLinkFrame(Performative frame, ByteBuf buffer, int from, int to) {
    if (frame instanceof Performative.Transfer transfer && !isFinishing())
      onTransfer(transfer, buffer, from, to);
    if (frame instanceof Performative.Flow flow && flow.echo()) sayFlow(deliveryCount, credit);
  }

  @Override
  boolean isSettled() {
    return unsettled == 0;
  }

  @Override
  String farNode() {
    return "the queue '" + route.queue() + "'";
  }

  private void attachTo(Inlet inlet) {
    assembler =
        new LinkMessageAssembler(near, inlet, link.broker.config().limits(), this::addressed);
    String filter = route.filter();
    attach(
        true,
        new SourceTerminus(
            TerminusNode.at(route.queue()),
            null,
            filter == null
                ? Map.of()
                : Map.of(SELECTOR, Descriptor.SELECTOR_FILTER.describe(filter)),
            // A broken link is not the message's fault.
            DeliveryState.Plain.RELEASED,
            List.of(),
            // Of address::queue, the queue may be a subscription.
            capabilitiesOf(
                QualifiedName.parse(route.queue()).queue() != null ? null : RoutingType.ANYCAST)),
        new TargetTerminus.Messages(TerminusNode.at(address), List.of()));
  }

  private CompletableFuture<Message> addressed(Message lead) {
    return prepare(lead, route.routing().applyTo(lead.header().destination().routingType()));
  }

  private void onTransfer(Performative.Transfer transfer, ByteBuf buffer, int from, int to) {
    Performative.Transfer first = requireNonNullElse(current, transfer);
    boolean last = transfer.aborted() || !transfer.more();
    current = last ? null : first;
    if (last) {
      deliveryCount++;
      credit--;
    }
    if (transfer.aborted()) {
      requireNonNull(assembler).discard();
      renewCredit();
      return;
    }
    CompletableFuture<?> taken =
        requireNonNull(assembler).append(first.messageFormat(), buffer, from, to, last);
    unsettled++;
    CompletableFuture<Boolean> goOn = new CompletableFuture<>();
    when(
        taken,
        ready -> {
          if (last) {
            whenDone(
                requireNonNull(assembler).send(),
                (stored, failure) -> settle((int) first.deliveryId(), failure));
          } else {
            unsettled--;
            closeIfFinished();
          }
          goOn.complete(true);
        });
    if (!goOn.isDone()) far.holdInputUntil(goOn);
  }

  private static @Nullable AmqpError flawOf(@Nullable Throwable failure) {
    if (failure instanceof BrokerException refusal
        && refusal.reason() == BrokerException.Reason.MESSAGE_REFUSED)
      return new AmqpError(AmqpError.MESSAGE_REFUSED, refusal.getMessage(), Map.of());
    return failure instanceof AmqpException flaw ? flaw.error() : null;
  }

  private void settle(int deliveryId, @Nullable Throwable failure) {
    AmqpError flaw = flawOf(failure);
    if (failure == null) {
      frames.settle(deliveryId, DeliveryState.Plain.ACCEPTED);
      link.onMoved(far);
    } else if (flaw != null) {
      if (link.deadLetterWarnings.isDue())
        LOG.warn(
            "A message of queue '{}' at {} cannot be taken, and is rejected there: {}",
            route.queue(),
            far.url(),
            failure.getMessage());
      frames.settle(deliveryId, new DeliveryState.Rejected(far.output.fit(flaw)));
    } else {
      link.onRefused();
      far.fail(failure);
      return;
    }
    unsettled--;
    renewCredit();
    closeIfFinished();
  }

  private void renewCredit() {
    int window = link.isProbing() ? 1 : link.window;
    int room = window - unsettled;
    if (isFinishing() || room - credit < Math.max(1, window / 8)) return;
    credit = room;
    // The flow goes behind what is settled, of which the other broker must hear first.

    sayFlow(deliveryCount, credit);
  }
}
