package io.letomq.openwire.internal.client;

import static io.letomq.openwire.internal.client.ClientContext.required;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.allOf;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.letomq.core.message.Destination;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.session.Scope;
import io.letomq.openwire.internal.message.IncomingMessage;
import io.letomq.openwire.internal.message.SchedulerManagement;
import io.letomq.transport.body.BodyInflater;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQTextMessage;
import org.apache.activemq.command.TransactionId;
import org.jspecify.annotations.Nullable;

/**
 * One send, from the first byte of its content to its end. Whether a large content is compressed is
 * said only after it, so one that looks compressed is kept both ways until then.
 */
final class IncomingSend {
  private final ClientContext context;
  private final ActiveMQMessage start;
  private final boolean large;
  private OpenWireTransactions.@Nullable Work work;
  private List<Destination> destinations = List.of();
  private @Nullable ArrivingContent plain;
  private @Nullable CompressedContent compressed;
  private @Nullable BrokerException refusal;
  private boolean begun;

  /**
   * @param start all of the message, or if it is large what comes before its content
   */
  IncomingSend(
      ClientContext context,
      OpenWireTransactions transactions,
      ActiveMQMessage start,
      boolean large) {
    this.context = context;
    this.start = start;
    this.large = large;
    try {
      work =
          transactions.work(
              start.getTransactionId(), required(start.getProducerId()).getSessionId());
      destinations = context.destinations.resolve(start.getDestination());
    } catch (BrokerException refused) {
      refusal = refused;
    }
  }

  /** Completes when the next piece, or the end, may follow. */
  CompletableFuture<Void> append(ByteBuffer piece) {
    if (refusal != null) return allOf();
    if (!begun) begin(piece);
    CompletableFuture<Void> inflated =
        compressed == null ? allOf() : compressed.append(piece.duplicate());
    if (plain != null) plain.append(piece);
    return inflated;
  }

  void refuse(BrokerException cause) {
    if (refusal == null) refusal = cause;
  }

  /** Sends it, now that all of its fields are known. A refusal also fails its transaction. */
  CompletableFuture<Void> finish(ActiveMQMessage whole) {
    try {
      if (refusal != null) throw refusal;
      Scope scope = requireNonNull(work).scope();
      if (scope == null) {
        abort();
        return allOf();
      }
      if (SchedulerManagement.isAddress(destinations.get(0))) return manageSchedules(whole);
      ArrivingContent content = contentOf(whole);
      IncomingMessage incoming =
          IncomingMessage.of(
              whole, destinations, mayBeResent(), content.isAlsoUtf8(), context.endpoint.limits());
      return content.send(incoming, scope, !start.isInTransaction());
    } catch (BrokerException refused) {
      abort();
      if (work != null) work.markRollbackOnly(refused);
      return failedFuture(refused);
    }
  }

  /** At once, also in a transaction. What the client sends next must not be cancelled with it. */
  private CompletableFuture<Void> manageSchedules(ActiveMQMessage request) {
    abort();
    Destination replyTo =
        request.getReplyTo() == null ? null : context.destinations.resolveOne(request.getReplyTo());
    return context.holdInputUntil(
        requireNonNull(work)
            .session()
            .manageSchedules(SchedulerManagement.requestOf(request, replyTo)));
  }

  void abort() {
    if (plain != null) plain.abort();
    if (compressed != null) compressed.abort();
  }

  private void begin(ByteBuffer first) {
    begun = true;
    if (!start.isCompressed() || !first.hasRemaining()) plain = newContent();
    if ((large || start.isCompressed()) && CompressedContent.mayBegin(start, first)) {
      compressed =
          new CompressedContent(
              start, requireNonNull(work).session(), newContent(), context.endpoint.settings());
    }
  }

  private ArrivingContent newContent() {
    return new ArrivingContent(
        requireNonNull(work).session(),
        destinations.get(0),
        start instanceof ActiveMQTextMessage,
        large);
  }

  private ArrivingContent contentOf(ActiveMQMessage whole) {
    if (whole.isCompressed() && compressed != null) {
      if (plain != null) plain.abort();
      return compressed.finish();
    }
    if (plain == null || (large && whole.isCompressed()))
      throw new BrokerException(Reason.INVALID_ARGUMENT, BodyInflater.NOT_ZLIB);
    if (compressed != null) compressed.abort();
    return plain;
  }

  /**
   * After a failover a client repeats what was not answered, and all the work of an XA branch. A
   * local transaction that may have committed is not repeated.
   */
  private boolean mayBeResent() {
    TransactionId transaction = start.getTransactionId();
    boolean repeated =
        transaction == null
            ? start.isResponseRequired() || start.isPersistent()
            : transaction.isXATransaction();
    return context.failsOver
        && repeated
        && context.endpoint.settings().get(OpenWireSettings.DUPLICATE_DETECTION_ON_FAILOVER);
  }
}
