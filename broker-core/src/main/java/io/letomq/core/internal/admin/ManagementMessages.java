package io.letomq.core.internal.admin;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.letomq.core.internal.access.Actor;
import io.letomq.core.internal.connection.Connections;
import io.letomq.core.internal.intake.Intake;
import io.letomq.core.loop.Loop;
import io.letomq.core.management.Management;
import io.letomq.core.management.ManagementProtocol;
import io.letomq.core.management.Operator;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.Header;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.Message;
import io.letomq.core.message.NeutralFormat;
import io.letomq.core.message.QualifiedName;
import io.letomq.core.security.User;
import io.letomq.core.session.Broker;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hands a management message to the installed protocol, and sends its reply as the requester. */
public final class ManagementMessages implements Connections.ManagementHandler {
  private static final Logger LOG = LoggerFactory.getLogger(ManagementMessages.class);
  private static final int MAX_UNANSWERED = 10_000;

  private final Loop loop;
  private final Intake intake;
  private final Function<Operator, Management> managementFor;
  private @Nullable ManagementProtocol protocol;
  private int unanswered;

  public ManagementMessages(
      Loop loop, Intake intake, Function<Operator, Management> managementFor) {
    this.loop = loop;
    this.intake = intake;
    this.managementFor = managementFor;
  }

  @Override
  public void handle(Actor actor, Message request) {
    Envelope envelope = envelopeOf(request);
    Destination replyTo = envelope.replyTo();
    User user = actor.user();
    if (user == null
        || (replyTo != null
            && QualifiedName.parse(replyTo.name()).address().equals(Broker.MANAGEMENT_ADDRESS)))
      throw new BrokerException(
          Reason.INVALID_ARGUMENT,
          "A management message needs a user, and a reply-to other than the management address.");
    if (unanswered == MAX_UNANSWERED)
      throw new BrokerException(
          Reason.LIMIT_EXCEEDED,
          MAX_UNANSWERED + " management messages wait for answers. Send this one later.");
    // Someone who could not get the reply learns so before anything is done.
    if (replyTo != null) intake.check(actor, replyTo, 0);
    // Found at the first request, since most brokers never get one.
    if (protocol == null) protocol = ManagementProtocol.installed();
    ManagementProtocol installed = protocol;
    unanswered++;
    completedFuture(managementFor.apply(new Operator(user, "management message", actor.login())))
        .thenCompose(management -> installed.answer(request, management))
        .whenCompleteAsync(
            (reply, failure) -> {
              unanswered--;
              if (failure != null) LOG.error("A management message could not be answered", failure);
              else if (replyTo != null) send(actor, replyTo, envelope, reply);
            },
            loop);
  }

  private void send(
      Actor actor, Destination replyTo, Envelope request, ManagementProtocol.Reply reply) {
    Object correlationId =
        request.correlationId() != null ? request.correlationId() : request.messageId();
    Message message =
        NeutralFormat.message(
            Header.of(replyTo, false),
            Envelope.of(reply.properties()).withCorrelationId(correlationId),
            reply.body());
    try {
      intake.sendNow(actor, message);
    } catch (BrokerException refused) {
      LOG.info("Dropped the reply to a management message: {}", refused.getMessage());
    }
  }

  private static Envelope envelopeOf(Message request) {
    try {
      return request.envelope();
    } catch (MalformedMessageException unreadable) {
      throw new BrokerException(
          Reason.INVALID_ARGUMENT,
          "The management message cannot be read: " + unreadable.getMessage());
    }
  }
}
