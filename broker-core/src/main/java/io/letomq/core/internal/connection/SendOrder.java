package io.letomq.core.internal.connection;

import io.letomq.core.internal.intake.BlockReason;
import io.letomq.core.internal.intake.BlockedSenders;
import io.letomq.core.internal.queue.QueueConsumer;
import io.letomq.core.session.BrokerException;
import java.util.ArrayDeque;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a session's sends and commits in order while the first of them waits for room. Owned by the
 * loop.
 *
 * <p>When so much waits that the socket is no longer read, the connection's consumers cannot
 * acknowledge, and they may be the ones to make room. If the line then stands still, what waits for
 * a full address is refused. A sender that keeps to its protocol's credit does not get that far.
 */
final class SendOrder {
  /** Something that may have to wait. */
  interface Step {
    BlockReason blockReason();

    /** The memory that it holds until it is performed. */
    default long bytes() {
      return 0;
    }

    /** False if it has only begun, and must be performed again once its obstacle has gone. */
    boolean perform();

    /** Ends it without effect. */
    void refuse(BrokerException cause);

    /** False if its session could not go on rightly after a refusal. */
    default boolean isRefusable() {
      return false;
    }
  }

  private static final Logger LOG = LoggerFactory.getLogger(SendOrder.class);
  private static final long STALL_MS = 1000;

  private final ClientConnection connection;
  private final BlockedSenders blockedSenders;
  private final ArrayDeque<Step> waiting = new ArrayDeque<>(0);
  private final Runnable retry = this::advance;
  private long stepsTaken;
  private boolean watching;
  private boolean closed;

  SendOrder(ClientConnection connection, BlockedSenders blockedSenders) {
    this.connection = connection;
    this.blockedSenders = blockedSenders;
  }

  void submit(Step step) {
    if (closed) step.refuse(ClientConnection.closed("session"));
    else if (!waiting.isEmpty() || step.blockReason() != BlockReason.NONE || !step.perform()) {
      waiting.add(step);
      connection.handoff.parked(step.bytes());
      if (waiting.size() == 1) connection.handoff.sessionWaits();
      blockedSenders.await(retry);
      watchForStall();
    }
  }

  /**
   * What waits only for its address goes through, as far as that may be overfilled: a sender that
   * wanted no confirmation has left, believing it sent.
   */
  void close() {
    closed = true;
    advance();
  }

  private void refuseAll() {
    if (first() == BlockReason.ADDRESS_OVERFULL)
      LOG.warn(
          "The client at {} left without waiting for room in a full address, so its last {} requests were not carried out. Have it wait for confirmations.",
          connection.client().remoteAddress(),
          waiting.size());
    while (!waiting.isEmpty()) takeFirst().refuse(ClientConnection.closed("session"));
  }

  boolean isClosed() {
    return closed;
  }

  private void advance() {
    while (!waiting.isEmpty()
        && (closed ? first().yieldsToLeavingSender() : first() == BlockReason.NONE)) {
      if (waiting.element().perform()) takeFirst();
    }
    if (waiting.isEmpty()) return;
    if (closed && first().compareTo(BlockReason.ADDRESS_OVERFULL) >= 0) refuseAll();
    else blockedSenders.await(retry);
  }

  private void watchForStall() {
    if (watching || waiting.isEmpty()) return;
    watching = true;
    long takenBefore = stepsTaken;
    connection.broker.loop.schedule(
        () -> {
          watching = false;
          if (stepsTaken == takenBefore && starvesOwnConsumers()) refuseWhatFindsNoRoom();
          watchForStall();
        },
        STALL_MS);
  }

  private boolean starvesOwnConsumers() {
    return connection.handoff.isPaused()
        && connection.subscribers().values().stream().anyMatch(QueueConsumer::awaitsClient);
  }

  private void refuseWhatFindsNoRoom() {
    BrokerException full =
        new BrokerException(
            BrokerException.Reason.ADDRESS_FULL,
            "The address is full, and so much waits for it that this connection's consumers could not be heard. Wait for confirmations, or send on a connection of its own.");
    while (!waiting.isEmpty() && waiting.element().isRefusable() && first().isFullAddress()) {
      takeFirst().refuse(full);
      advance();
    }
  }

  private BlockReason first() {
    return waiting.element().blockReason();
  }

  private Step takeFirst() {
    Step step = waiting.remove();
    stepsTaken++;
    connection.handoff.parked(-step.bytes());
    if (waiting.isEmpty()) connection.handoff.sessionGoesOn();
    return step;
  }
}
