package io.letomq.core.internal.connection;

import static java.util.Objects.requireNonNull;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.budget.MemoryUse;
import io.letomq.core.internal.connection.UnsentMessages.UnsentSize;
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
  /** A smaller copy is part of what each socket may hold anyway. */
  private static final long FREE_CONVERSION_BYTES = 4 << 10;

  private final ClientConsumer consumer;
  private final UnsettledEntry claim;
  private final long messageId;
  private final ChunkCache.@Nullable Reader chunks;
  private final @Nullable Ticket ticket;
  private @Nullable UnsentSize charge;
  private long conversionBytes;

  /** The transaction that its outcome belongs to, if any. */
  @Nullable ClientTransaction transaction;

  ClientDelivery(
      ClientConsumer consumer,
      UnsettledEntry claim,
      Message message,
      @Nullable Ticket ticket,
      UnsentSize charge) {
    this.ticket = ticket;
    this.consumer = consumer;
    this.claim = claim;
    this.messageId = message.id();
    LargeBody large = message.largeBody();
    this.chunks =
        large == null ? null : consumer.session.connection.broker.chunks.new Reader(large.id());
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
    ChunkCache.Reader reader = requireNonNull(chunks, "the message has no large body");
    CompletableFuture<byte[]> chunk = new CompletableFuture<>();
    LoopHandoff handoff = consumer.session.handoff;
    handoff.post(
        () -> {
          consumer.window.chunkAsked();
          reader.read(
              index,
              found -> {
                consumer.window.chunkRead();
                if (found.isPresent()) handoff.tell(() -> chunk.complete(found.get()));
                else handoff.tell(() -> chunk.completeExceptionally(gone()));
              });
        });
    return chunk;
  }

  @Override
  public CompletableFuture<Void> reserveConversion(long bytes) {
    if (bytes <= FREE_CONVERSION_BYTES || conversionBytes > 0) return CompletableFuture.allOf();
    MemoryBudget budget = budget();
    CompletableFuture<Void> reserved = new CompletableFuture<>();
    Runnable take =
        () -> {
          conversionBytes += bytes;
          consumer.window.converting(bytes);
          if (isInWindow()) LoopHandoff.complete(reserved);
          else {
            endConversion();
            reserved.completeExceptionally(gone());
          }
        };
    if (budget.mustWait(MemoryUse.CONVERSIONS)) {
      budget.await(
          MemoryUse.CONVERSIONS,
          () -> {
            budget.charge(MemoryUse.CONVERSIONS, bytes);
            consumer.session.handoff.tell(take);
          });
    } else {
      budget.charge(MemoryUse.CONVERSIONS, bytes);
      take.run();
    }
    return reserved;
  }

  private void endConversion() {
    if (conversionBytes == 0) return;
    budget().charge(MemoryUse.CONVERSIONS, -conversionBytes);
    consumer.window.converting(-conversionBytes);
    conversionBytes = 0;
  }

  private MemoryBudget budget() {
    return consumer.session.connection.broker.budget;
  }

  private static BrokerException gone() {
    return new BrokerException(
        BrokerException.Reason.MESSAGE_GONE, "The message was removed while it was being read.");
  }

  @Override
  public void keepOnRollback(Runnable kept) {
    LoopHandoff handoff = consumer.session.handoff;
    Runnable onClientsThread =
        () -> {
          transaction = null;
          kept.run();
        };
    handoff.post(() -> claim.keepOnRollback(() -> handoff.tell(onClientsThread)));
  }

  @Override
  public void countFailure() {
    consumer.session.handoff.post(claim::countFailure);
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
    UnsentSize held = charge;
    charge = null;
    endConversion();
    if (held == null) return;
    consumer.window.leave(held);
    if (chunks != null) consumer.session.handoff.post(chunks::close);
  }
}
