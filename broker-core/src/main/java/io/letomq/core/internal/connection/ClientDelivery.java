package io.letomq.core.internal.connection;

import static java.util.Objects.requireNonNull;

import io.letomq.core.internal.queue.UnsettledEntry;
import io.letomq.core.message.LargeBody;
import io.letomq.core.message.Message;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Delivery;
import io.letomq.core.session.Ticket;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A delivery in the protocol's hands. Used on the client's thread. */
final class ClientDelivery implements Delivery {
  private final ClientConsumer consumer;
  private final UnsettledEntry claim;
  private final long messageId;
  private final @Nullable LargeBody largeBody;
  private final @Nullable Ticket ticket;
  private UnsentMessages.@Nullable Charge charge;

  /** The transaction that its outcome belongs to, if any. */
  @Nullable ClientTransaction transaction;

  ClientDelivery(
      ClientConsumer consumer,
      UnsettledEntry claim,
      Message message,
      @Nullable Ticket ticket,
      UnsentMessages.Charge charge) {
    this.ticket = ticket;
    this.consumer = consumer;
    this.claim = claim;
    this.messageId = message.id();
    this.largeBody = message.largeBody();
    this.charge = charge;
  }

  @Override
  public long messageId() {
    return messageId;
  }

  @Override
  public Ticket ticket() {
    return requireNonNull(ticket, "the consumer is not a link's");
  }

  @Override
  public int priorAttempts() {
    return claim.priorFailures();
  }

  @Override
  public void sent() {
    claim.markSent();
    leaveWindow();
  }

  @Override
  public CompletableFuture<byte[]> readChunk(int index) {
    long id = requireNonNull(largeBody, "the message has no large body").id();
    CompletableFuture<byte[]> chunk = new CompletableFuture<>();
    LoopHandoff handoff = consumer.session.handoff;
    ChunkCache chunks = consumer.session.connection.broker.chunks;
    handoff.post(
        () ->
            chunks.read(
                id,
                index,
                found ->
                    handoff.tell(
                        () ->
                            found.ifPresentOrElse(
                                chunk::complete,
                                () ->
                                    chunk.completeExceptionally(
                                        new BrokerException(
                                            BrokerException.Reason.MESSAGE_GONE,
                                            "The message was removed while it was being read."))))));
    return chunk;
  }

  @Override
  public void release() {
    settle(UnsettledEntry::release);
  }

  @Override
  public void fail() {
    settle(UnsettledEntry::fail);
  }

  @Override
  public void refuse(boolean countAsFailed) {
    settle(settled -> settled.refuse(countAsFailed));
  }

  @Override
  public void reject(String reason) {
    settle(settled -> settled.reject(reason));
  }

  @Override
  public void expire() {
    settle(UnsettledEntry::expire);
  }

  void settle(java.util.function.Consumer<UnsettledEntry> outcome) {
    leaveWindow();
    ClientTransaction joined = transaction;
    consumer.session.handoff.post(
        () -> {
          if (consumer.session.isStopped()) return;
          if (joined == null) outcome.accept(claim);
          else joined.gather(claim, outcome);
        });
  }

  /** For a caller that takes the claim to the loop itself. */
  UnsettledEntry settled() {
    leaveWindow();
    return claim;
  }

  boolean isInWindow() {
    return charge != null;
  }

  void leaveWindow() {
    UnsentMessages.Charge held = charge;
    charge = null;
    if (held != null) consumer.window.leave(held);
  }
}
