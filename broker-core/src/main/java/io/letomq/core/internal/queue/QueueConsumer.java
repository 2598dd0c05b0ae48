package io.letomq.core.internal.queue;

import io.letomq.core.budget.MemoryUse;
import io.letomq.core.message.Message;
import io.letomq.core.selector.MessageFields;
import io.letomq.core.selector.Selector;
import io.letomq.core.session.BrokerException;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A consumer, as its queue sees it: its credit, and what it has not settled. */
public final class QueueConsumer {

  /** Each asks for all that is there, so the oldest add nothing to the newest. */
  private static final int MAX_PENDING_DRAINS = 100;

  private record Drain(boolean revoke, Runnable done) {}

  final Queue queue;
  final QueueCursor cursor;
  private final @Nullable Selector selector;
  private final boolean browse;

  private final DeliverySink sink;
  private final Set<UnsettledEntry> unsettled = new LinkedHashSet<>();
  private final LongSet refused = new LongOpenHashSet(0);
  private final List<Drain> drains = new ArrayList<>(0);
  private long allowedMessages;
  private long allowedBytes;
  private long deliveredMessages;
  private long deliveredBytes;
  private long settledMessages;
  private int inTransactions;
  private boolean overloaded;
  private boolean closed;

  QueueConsumer(Queue queue, @Nullable Selector selector, boolean browse, DeliverySink sink) {
    this.queue = queue;
    this.selector = selector;
    this.browse = browse;

    this.sink = sink;
    this.cursor =
        browse || queue.policy().nonDestructive
            ? new BrowsingCursor(queue, this::selects)
            : new ConsumingCursor(
                queue, entry -> queue.dispatcher.groups.permits(this, entry) && selects(entry));
  }

  public Queue queue() {
    return queue;
  }

  public @Nullable Selector selector() {
    return selector;
  }

  public boolean isBrowser() {
    return browse;
  }

  public int unsettledCount() {
    return unsettled.size();
  }

  /** What it has taken and not settled, in the order of delivery. */
  public Stream<QueueEntry> held() {
    return unsettled.stream()
        .map(UnsettledEntry::entry)
        .filter(Objects::nonNull)
        .filter(entry -> !entry.gone);
  }

  public long deliveredCount() {
    return deliveredMessages;
  }

  public long settledCount() {
    return settledMessages;
  }

  public boolean isClosed() {
    return closed;
  }

  /** What it holds and, if it would take any message, its share of what waits. */
  public long backlog() {
    QueuePolicy policy = queue.policy();
    boolean takesAny =
        selector == null && takes() && !policy.paused && !policy.exclusive && !hasCredit();
    long waiting = takesAny ? Math.max(0, queue.counters().published() - queue.heldCount()) : 0;
    return unsettled.size() + waiting / Math.max(1, queue.dispatcher.consumerCount());
  }

  /** Whether it waits for its client to settle, commit or give credit. */
  public boolean awaitsClient() {
    return !unsettled.isEmpty() || inTransactions > 0 || !hasCredit();
  }

  public void allow(long totalMessages, long totalBytes) {
    allowedMessages = totalMessages;
    allowedBytes = totalBytes;
    queue.dispatcher.request();
  }

  public void drain(boolean revoke, Runnable done) {
    if (drains.size() == MAX_PENDING_DRAINS) drains.remove(0).done().run();
    drains.add(new Drain(revoke, done));
    if (closed || !hasCredit()) finishDrains();
    else queue.dispatcher.drain(this);
  }

  public void close(boolean countAsFailed) {
    if (closed) return;
    closed = true;
    cursor.close();
    boolean oldest = true;
    for (UnsettledEntry claim : unsettled()) {
      if (countAsFailed && failsAtClose(claim, oldest)) claim.fail();
      else claim.release();
      oldest = false;
    }
    queue.dispatcher.leave(this);
    finishDrains();
  }

  /** A copy, oldest first. */
  List<UnsettledEntry> unsettled() {
    return new ArrayList<>(unsettled);
  }

  /** Those behind the oldest may only have been prefetched, and must not go down with it. */
  boolean failsAtClose(UnsettledEntry claim, boolean oldest) {
    return claim.wasSent() && (oldest || !isLastRedelivery(claim));
  }

  /** Whether it is marked as redelivered already, and one more failure would make a dead letter. */
  private boolean isLastRedelivery(UnsettledEntry claim) {
    int failures = claim.priorFailures();
    return failures > 0 && queue.policy().redelivery.isExhausted(queue, failures + 1);
  }

  void end(BrokerException reason) {
    close(false);
    sink.ended(reason);
  }

  boolean deliverNext() {
    if (!hasCredit() || !hasRoom()) return false;
    QueueEntry entry = cursor.peek();
    if (entry == null) return false;
    Message message = Displacement.without(entry.message());
    if (takes()) message = queue.dispatcher.groups.assign(this, entry.slot, message);
    if (queue.policy().receipts && sink.countsAttempts())
      message = queue.context.receipts().attach(entry, message);
    cursor.take(entry);

    deliveredMessages++;
    deliveredBytes += entry.size;
    UnsettledEntry claim = new UnsettledEntry(this, entry);
    if (!browse) unsettled.add(claim);
    if (!takes()) entry.message = null;
    else if (countsBeforeDelivery()) queue.storeFailures(entry, entry.failures + 1);
    sink.deliver(claim, message);
    return true;
  }

  /** Whether deliveries must wait until their count is durable. */
  public boolean countsBeforeDelivery() {
    return queue.policy().countBeforeDelivery && sink.countsAttempts();
  }

  boolean isDrained() {
    if (!hasCredit()) return true;
    if (cursor.peek() == null) return !cursor.searching;
    if (hasRoom()) queue.dispatcher.request();
    return false;
  }

  void finishDrains() {
    for (Drain drain : drains) {
      if (drain.revoke()) allowedMessages = deliveredMessages;
      drain.done().run();
    }
    drains.clear();
  }

  String user() {
    return sink.user();
  }

  /** Whether its entries are the queue's own, and not copies. */
  boolean takes() {
    return cursor instanceof ConsumingCursor;
  }

  /** False if the claim was settled before. */
  boolean settle(UnsettledEntry claim) {
    if (overloaded) queue.dispatcher.request();
    if (!unsettled.remove(claim)) return false;
    settledMessages++;
    return true;
  }

  /** Undoes {@link #settle}. False if it has closed. */
  boolean unsettle(UnsettledEntry claim) {
    if (closed) return false;
    settledMessages--;
    return unsettled.add(claim);
  }

  /** An entry has joined (1) or left (-1) a transaction. */
  void countInTransactions(int change) {
    inTransactions += change;
  }

  void refuse(long position) {
    if (closed) return;
    refused.add(position);
    queue.dispatcher.refusers.add(this);
  }

  boolean hasRefused(long position) {
    return refused.contains(position);
  }

  /** Returns whether it has no refusals left. */
  boolean forgetRefusal(long position) {
    refused.remove(position);
    return refused.isEmpty();
  }

  void reportRefusals() {
    sink.refused(refused.size());
  }

  private boolean hasCredit() {
    return deliveredMessages < allowedMessages && deliveredBytes < allowedBytes;
  }

  private boolean hasRoom() {
    overloaded = queue.context.memory().holdsTooMany(unsettled.size());
    if (overloaded) queue.context.budget().await(MemoryUse.QUEUES, queue.dispatcher.requester);
    return !overloaded && sink.hasRoom();
  }

  private boolean selects(QueueEntry entry) {
    return !refused.contains(entry.position())
        && (selector == null || selector.matches(new MessageFields(entry.message())));
  }
}
