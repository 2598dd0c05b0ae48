package io.letomq.core.internal.connection;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.budget.MemoryUse;
import io.letomq.core.internal.intake.BlockReason;
import io.letomq.core.session.BrokerException;
import java.util.ArrayDeque;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a session's sends and commits in order while the first of them waits for room. Owned by the
 * loop.
 *
 * <p>When so much waits that the socket is no longer read, the connection's consumers cannot
 * acknowledge, and they may be the ones to make room. If the line then stands still, what waits for
 * a full address is refused. A sender that keeps to its protocol's credit does not get that far.
 * The same goes for senders that together leave no memory for reading any other.
 */
final class SendOrder implements Executor {
  /** Something that may have to wait. */
  interface SendStep {
    default BlockReason blockReason() {
      return BlockReason.NONE;
    }

    /** Whether performing it now adds to a commit, so that it must wait for memory. */
    default boolean writes() {
      return false;
    }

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

  /** A call that was made behind so many steps. */
  private record DeferredCall(long afterSteps, Runnable task) {}

  private static final Logger LOG = LoggerFactory.getLogger(SendOrder.class);
  private static final long STALL_MS = 1000;

  private final ClientConnection connection;
  private final ArrayDeque<SendStep> waiting = new ArrayDeque<>(0);
  private final ArrayDeque<DeferredCall> calls = new ArrayDeque<>(0);
  private final MemoryBudget budget;
  private final Runnable retry = this::retry;
  private final Runnable turn = this::takeTurn;
  private long stepsTaken;
  private boolean watching;
  private boolean closed;
  private @Nullable Runnable onceEmpty;

  SendOrder(ClientConnection connection) {
    this.connection = connection;
    budget = connection.broker.budget;
  }

  void submit(SendStep step) {
    if (closed) step.refuse(ClientConnection.closed("session"));
    else if (!waiting.isEmpty()
        || step.blockReason() != BlockReason.NONE
        || lacksMemory(step, false)
        || !step.perform()) {
      waiting.add(step);
      connection.handoff.parked(step.bytes());
      if (waiting.size() > 1) return;
      connection.handoff.sessionWaits();
      advance(false);
      watchForStall();
    }
  }

  /**
   * What waits only for its address goes through, as far as that may be overfilled: a sender that
   * wanted no confirmation has left, believing it sent.
   *
   * @param whenEmpty runs at once, unless a step waits for memory or a transformer
   */
  void close(Runnable whenEmpty) {
    closed = true;
    onceEmpty = whenEmpty;
    advance(false);
  }

  private void refuseAll() {
    if (first() == BlockReason.ADDRESS_OVERFULL)
      LOG.warn(
          "The client at {} left without waiting for room in a full address, so its last {} requests were not carried out. Have it wait for confirmations.",
          connection.client().remoteAddress(),
          waiting.size());
    while (!waiting.isEmpty()) takeFirst().refuse(ClientConnection.closed("session"));
  }

  /**
   * Runs another call of the session behind the steps that wait for memory or a transformer. It
   * passes those that wait for room, since it may be what makes room.
   */
  @Override
  public void execute(Runnable task) {
    if (letsCallsPass()) task.run();
    else calls.add(new DeferredCall(stepsTaken + waiting.size(), task));
  }

  boolean letsCallsPass() {
    return calls.isEmpty() && (waiting.isEmpty() || waitsForRoom());
  }

  private boolean waitsForRoom() {
    return first().compareTo(BlockReason.ADDRESS_FULL) >= 0;
  }

  private void runCalls(long throughSteps) {
    while (!calls.isEmpty() && calls.element().afterSteps <= throughSteps)
      calls.remove().task.run();
  }

  private void retry() {
    advance(false);
  }

  private void takeTurn() {
    advance(true);
  }

  private boolean lacksMemory(SendStep step, boolean hasTurn) {
    return step.writes()
        && (hasTurn ? !budget.hasRoom(MemoryUse.COMMITS) : budget.mustWait(MemoryUse.COMMITS));
  }

  private void advance(boolean hasTurn) {
    while (!waiting.isEmpty()
        && (closed ? first().yieldsToLeavingSender() : first() == BlockReason.NONE)) {
      if (lacksMemory(waiting.element(), hasTurn)) {
        budget.await(MemoryUse.COMMITS, turn);
        return;
      }
      if (waiting.element().perform()) takeFirst();
      runCalls(stepsTaken);
    }
    if (waiting.isEmpty() || waitsForRoom()) runCalls(Long.MAX_VALUE);
    if (closed && !waiting.isEmpty() && first().compareTo(BlockReason.ADDRESS_OVERFULL) >= 0)
      refuseAll();
    if (!waiting.isEmpty()) connection.broker.services.blockedSenders().await(first(), retry);
    else if (onceEmpty != null) {
      Runnable last = onceEmpty;
      onceEmpty = null;
      last.run();
    }
  }

  private void watchForStall() {
    if (watching || waiting.isEmpty()) return;
    watching = true;
    long takenBefore = stepsTaken;
    connection.broker.loop.schedule(
        () -> {
          watching = false;
          if (stepsTaken == takenBefore) refuseIfOthersStarve();
          watchForStall();
        },
        STALL_MS);
  }

  private void refuseIfOthersStarve() {
    if (starvesOwnConsumers())
      refuseWhatFindsNoRoom(
          "The address is full, and so much waits for it that this connection's consumers could not be heard. Wait for confirmations, or send on a connection of its own.");
    else if (connection.broker.starvedSenders.callForRefusal())
      refuseWhatFindsNoRoom(
          "The address is full, and so much waits for full addresses that the broker could read no other sender. Send again later, or raise global-max-size.");
  }

  private boolean starvesOwnConsumers() {
    return connection.handoff.isPaused()
        && connection.consumers().anyMatch(consumer -> consumer.subscriber().awaitsClient());
  }

  private void refuseWhatFindsNoRoom(String reason) {
    BrokerException full = new BrokerException(BrokerException.Reason.ADDRESS_FULL, reason);
    while (!waiting.isEmpty() && waiting.element().isRefusable() && first().isFullAddress()) {
      takeFirst().refuse(full);
      advance(false);
    }
  }

  private BlockReason first() {
    return waiting.element().blockReason();
  }

  private SendStep takeFirst() {
    SendStep step = waiting.remove();
    stepsTaken++;
    connection.handoff.parked(-step.bytes());
    if (waiting.isEmpty()) connection.handoff.sessionGoesOn();
    return step;
  }
}
