package io.letomq.openwire.internal.client;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.allOf;

import io.letomq.core.message.Message;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Consumer;
import io.letomq.core.session.ConsumerSpec;
import io.letomq.core.session.Delivery;
import io.letomq.core.session.Receiver;
import io.letomq.core.session.Session;
import java.util.concurrent.CompletableFuture;
import org.apache.activemq.command.ProducerId;
import org.jspecify.annotations.Nullable;

/** One queue's part in a consumer, and the credit that the queue is given. */
final class QueueFeed implements Receiver {
  private final OpenWireConsumer owner;
  private @Nullable Consumer controls;
  private @Nullable ProducerId source;
  private long received;
  private long written;
  private long freed;
  private long allowed;

  QueueFeed(OpenWireConsumer owner) {
    this.owner = owner;
  }

  CompletableFuture<Void> open(Session session, ConsumerSpec spec, DispatchIds ids) {
    return session
        .consume(spec, this)
        .thenAccept(
            started -> {
              controls = started;
              source = ids.sourceFor(started.queue().definition());
            });
  }

  ProducerId source() {
    return requireNonNull(source);
  }

  @Override
  public void deliver(Delivery delivery, Message message) {
    received++;
    owner.deliver(this, delivery, message);
  }

  @Override
  public void ended(BrokerException reason) {
    owner.ended(reason);
  }

  /** A delivery has been written, or will never be. */
  void written() {
    written++;
  }

  void freed() {
    freed++;
  }

  /** Lets the client hold so many. The queue hears of room in batches, not of each message's. */
  void allowWindow(int prefetch, boolean exactly) {
    if (exactly || freed + prefetch - allowed > prefetch / 16) allow(freed + prefetch);
  }

  void allowOne() {
    allow(written + 1);
  }

  void allowNone() {
    allow(0);
  }

  boolean isOutOfCredit() {
    return received >= allowed;
  }

  /** Completes after all that waits and fits the credit, with whether that was all that waits. */
  CompletableFuture<Boolean> drain(boolean revoke) {
    long credit = allowed;
    if (revoke) allowed = -1;
    return requireNonNull(controls).drain(revoke).thenApply(drained -> received < credit);
  }

  CompletableFuture<Void> close(boolean countAsFailed) {
    return controls == null ? allOf() : controls.close(countAsFailed);
  }

  private void allow(long total) {
    if (controls == null || total == allowed) return;
    allowed = total;
    controls.allow(total, Consumer.UNLIMITED);
  }
}
