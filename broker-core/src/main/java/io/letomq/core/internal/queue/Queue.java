package io.letomq.core.internal.queue;

import static java.util.Objects.requireNonNullElse;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.budget.MemoryUse;
import io.letomq.core.internal.commit.CommitBatcher;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.message.Notes;
import io.letomq.core.plugin.BrokerObserver.Settlement;
import io.letomq.core.selector.MessageFields;
import io.letomq.core.selector.Selector;
import io.letomq.core.session.Broker;
import io.letomq.core.session.Lifetime;
import io.letomq.core.session.QueueInfo;
import io.letomq.core.store.Change;
import io.letomq.core.store.Depth;
import io.letomq.core.store.Entry;
import io.letomq.core.store.Placement;
import io.letomq.core.store.QueueDefinition;
import io.letomq.core.store.Recovered;
import io.letomq.core.store.Slot;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A queue's contents: what enters, what leaves, and what comes back. Owned by the loop. */
public final class Queue {
  final QueueContext context;
  @Nullable QueueWatcher watcher;
  final Dispatcher dispatcher = new Dispatcher(this);

  /** How many of its entries are {@link RerouteQueue}. */
  int rerouting;

  private final Lifetime lifetime;
  private final @Nullable Lane[] lanes = new Lane[Slot.LANE_COUNT];
  private final QueueCounters counters;
  final Scheduler scheduler = new Scheduler(this);
  private final Expiry expiry = new Expiry(this);
  private QueueDefinition definition;
  private QueuePolicy policy;
  private @Nullable Selector filter;
  @Nullable LastValues lastValues;
  private long lastPosition;
  private long readyBytes;
  private boolean deleted;

  /**
   * @param occupiedLanes as in {@link Recovered}, or null for a new queue
   */
  public Queue(
      QueueContext context,
      QueueDefinition definition,
      Lifetime lifetime,
      QueuePolicy policy,
      @Nullable Integer occupiedLanes) {
    this.context = context;
    this.definition = definition;
    this.lifetime = lifetime;
    this.policy = policy;
    this.lastPosition = occupiedLanes == null ? 0 : context.ids().recoveredMark();
    int occupied = requireNonNullElse(occupiedLanes, 0);
    this.counters = new QueueCounters(occupied == 0, context.loop().nanoTime());
    for (int lane = 0; lane < Slot.LANE_COUNT; lane++) {
      if ((occupied & (1 << lane)) != 0) lanes[lane] = new Lane(this, lane, lastPosition);
    }
  }

  /**
   * Applies a definition and starts what it calls for. Call it once the queue is in place, and at
   * each change.
   */
  public void configure(QueueDefinition newDefinition, QueuePolicy newPolicy) {
    if (newPolicy.sqlConsumers && !policy.sqlConsumers) storeAllForSql();
    definition = newDefinition;

    policy = newPolicy;
    String filterText = newDefinition.filter();
    filter = filterText == null ? null : Selector.parse(filterText);
    if (lastValues != null && !lastValues.property.equals(policy.lastValueKey)) dropLastValues();
    if (lastValues == null && !policy.lastValueKey.isEmpty()) {
      lastValues = new LastValues(this, policy.lastValueKey);
      if (!counters.isSurelyEmpty()) lastValues.rebuild();
    }
    if (lanes[Slot.SCHEDULED_LANE] != null)
      scheduler.note(new Slot(id(), Slot.SCHEDULED_LANE, 0, 1));
    if (lifetime == Lifetime.DURABLE) context.receipts().configured(this);
    dispatcher.reconfigured();
  }

  /** A queue has one at most. */
  public void setWatcher(QueueWatcher value) {
    watcher = value;
  }

  public long id() {
    return definition.id();
  }

  public String name() {
    return definition.name();
  }

  public QueueDefinition definition() {
    return definition;
  }

  public Lifetime lifetime() {
    return lifetime;
  }

  public QueuePolicy policy() {
    return policy;
  }

  public QueueCounters counters() {
    return counters;
  }

  public Dispatcher dispatcher() {
    return dispatcher;
  }

  public boolean isDeleted() {
    return deleted;
  }

  public QueueInfo info() {
    QueueDefinition resolved = definition.withSettings(policy.settings());
    return new QueueInfo(resolved, lifetime, dispatcher.consumerCount(), counters.count());
  }

  /** Entries that are with a consumer or in a transaction. */
  public int heldCount() {
    int count = 0;
    for (Lane lane : lanes) count += lane == null ? 0 : lane.held().size();
    return count;
  }

  /** Of the oldest message that waits or is held, or 0. If it is paged, the answer lags. */
  public long oldestAgeMs(long nowMs) {
    long ageMs = 0;
    for (int index = 0; index <= Header.MAX_PRIORITY && !counters.isSurelyEmpty(); index++) {
      Lane lane = lanes[index];
      if (lane != null) ageMs = Math.max(ageMs, lane.oldestAgeMs(nowMs));
    }
    return ageMs;
  }

  public boolean mayDeliver() {
    return context.host().mayDeliver();
  }

  public boolean isOpenToSenders() {
    return policy.enabled && !(policy.purgeOnNoConsumers && dispatcher.consumerCount() == 0);
  }

  /** Whether the message has a new last-value key, which would take more than so much memory. */
  public boolean needsMoreForKey(long spareBytes, Message message) {
    return lastValues != null && lastValues.needsMoreThan(spareBytes, message);
  }

  /** Whether routing may put this message here. */
  public boolean admits(MessageFields message, String senderId) {
    return isOpenToSenders()
        && (policy.noLocal.isEmpty() || !policy.noLocal.equals(senderId))
        && (filter == null || filter.matches(message));
  }

  /**
   * Stores a message once for all its queues. Consumers get it when the commit is durable. Only the
   * router calls this.
   *
   * @param failures its failed deliveries on another member
   * @param page keeps it out of memory, because its address is full
   */
  public static void enqueue(Message unnumbered, List<Queue> queues, int failures, boolean page) {
    long deliverAtMs = unnumbered.header().deliverAtMs();
    QueueContext context = queues.get(0).context;
    long nowMs = context.loop().nowMs();
    boolean receipts = false;
    for (Queue queue : queues) {
      queue.counters.countSend();
      receipts |= queue.policy.receipts;
    }
    Message message = Displacement.without(unnumbered);
    if (receipts && message.header().durable())
      message = Displacement.with(message, Notes.MOVED_BY, 0);

    place(message, nowMs, queues, deliverAtMs > nowMs ? deliverAtMs : 0, failures, page);
  }

  /** Whether this is the queue of repeating messages. */
  public boolean holdsSchedules() {
    return name().equals(Broker.SCHEDULES);
  }

  /** Removes an entry for good, in the current commit. False if it was gone already. */
  public boolean remove(QueueEntry entry, Outcome why) {
    return remove(entry, why, null);
  }

  /** The same at the request of a user, whom the queue's history names. */
  public boolean remove(QueueEntry entry, Outcome why, @Nullable String user) {
    if (entry.gone || deleted) return false;
    entry.gone = true;
    entry.endHold(why == Outcome.ACKNOWLEDGED ? Settlement.ACKNOWLEDGED : Settlement.REMOVED);
    if (lastValues != null) lastValues.removed(entry);
    if (keepsHistory()) keep(entry.slot, entry.size, entry, why, user);
    if (entry.receiptIssued && why == Outcome.ACKNOWLEDGED) context.receipts().settled(entry);
    takeOut(entry.slot, entry.size, entry.isStored(), why);
    return true;
  }

  /** Removes an entry that was acknowledged in SQL, whoever holds it. */
  boolean removeClaimed(QueueEntry entry, String user) {
    entry.receiptIssued = false;
    if (!remove(entry, Outcome.ACKNOWLEDGED, user)) return false;
    context.reroutes().skipIfGone();
    return true;
  }

  /** Returns a held entry as a failed delivery. */
  public void fail(QueueEntry entry) {
    if (entry.gone) return;
    entry.endHold(Settlement.RETURNED);
    entry.failures++;
    if (policy.redelivery.isExhausted(this, entry.failures)) {
      giveUp(entry);
      return;
    }
    long delayMs = policy.redelivery.delayMs(entry.failures, context.random());
    if (delayMs > 0) {
      onceLabelled(entry, () -> delay(entry, delayMs));
    } else {
      storeFailures(entry, entry.failures);
      putBack(entry);
    }
  }

  /** SQL sees only durable entries, and only at new positions, so the others go to the back. */
  private void storeAllForSql() {
    QueueScan.over(
        this,
        entry -> {
          storeForSql(entry);
          return entry.slot.lane() != Slot.SCHEDULED_LANE;
        },
        () -> {});
  }

  /** False if there is no need. A scheduled entry is stored anew when it falls due. */
  private boolean storeForSql(QueueEntry entry) {
    if (!policy.sqlConsumers || entry.isDurable() || entry.slot.lane() == Slot.SCHEDULED_LANE)
      return false;
    withMessage(entry, message -> move(entry, message, 0));
    return true;
  }

  private void dropLastValues() {
    if (lastValues != null) lastValues.release();
    lastValues = null;
  }

  private void delay(QueueEntry entry, long delayMs) {
    if (entry.lastValueKey == null) {
      long dueMs = context.loop().nowMs() + delayMs;
      withMessage(entry, message -> move(entry, message, dueMs));
    } else {
      // A new position would make it the newest value, so it waits in its old one.
      storeFailures(entry, entry.failures);
      context.loop().schedule(() -> putBack(entry), delayMs);
    }
  }

  /** Removes every waiting message, and delivers none meanwhile. */
  void purge() {
    dispatcher.suspend();
    QueueScan.over(this, entry -> remove(entry, Outcome.PURGED), dispatcher::resume);
  }

  /** Holds an entry that a prepared branch had acknowledged before a restart, unless it is gone. */
  public CompletableFuture<Boolean> recoverHeld(Slot slot, Consumer<QueueEntry> found) {
    CompletableFuture<Boolean> read = new CompletableFuture<>();
    Lane lane = lane(slot.lane());
    lane.peek(
        lane.slot(slot.position() - 1),
        1,
        0,
        stretch -> {
          for (QueueEntry entry : stretch.entries()) {
            if (!entry.slot.equals(slot)) continue;
            entry.receiptIssued = policy.receipts;
            lane.hold(entry);
            found.accept(entry);
          }
          read.complete(true);
        });
    return read;
  }

  /** Adds what the store held at the start. */
  public void counted(Depth recovered) {
    if (counters.isComplete()) return;
    counters.addRecovered(recovered);
    context.host().roomFreed();
    expiry.noteRecovered(recovered.lastExpiryMs());
    dispatcher.request();
  }

  public void scanForExpired() {
    expiry.scan();
  }

  /**
   * Drops everything, and ends its consumers.
   *
   * @param user who asked for it, if anyone did
   */
  public void delete(@Nullable String user) {
    deleted = true;
    if (policy.receipts) context.receipts().deleted(this);

    boolean kept =
        keepsHistory() && !counters.isSurelyEmpty() && context.host().keepWhole(this, user);
    if (!kept && (lifetime == Lifetime.DURABLE || counters.hasSpilled()))
      context.log().add(new Change.DeleteQueue(id()));
    for (Lane lane : lanes) {
      if (lane != null) lane.clear();
    }
    scheduler.stop();
    context.reroutes().skipIfGone();
    dropLastValues();
    dispatcher.endAll();
    context.host().changed(this);
    context.host().roomFreed();
  }

  void putBack(QueueEntry entry) {
    if (entry.gone) return;
    entry.endHold(Settlement.RETURNED);
    if (storeForSql(entry)) return;
    onceLabelled(
        entry,
        () -> {
          lane(entry.slot.lane()).putBack(entry);
          if (lastValues != null) lastValues.offer(entry);
          expiry.note(entry.expiresAtMs);
          dispatcher.returned(entry.slot);
        });
  }

  /** An entry may be held from before the queue had its present key, as a prepared branch's is. */
  private void onceLabelled(QueueEntry entry, Runnable then) {
    if (lastValues == null || entry.labelledBy == lastValues) {
      then.run();
      return;
    }
    withMessage(
        entry,
        message -> {
          if (lastValues != null) lastValues.label(entry, message);
          then.run();
        });
  }

  void giveUp(QueueEntry entry) {
    String times = entry.failures == 1 ? " time" : " times";
    deadLetter(entry, "delivery failed " + entry.failures + times, null);
  }

  public void deadLetter(QueueEntry entry, String reason, @Nullable String user) {
    depart(
        entry, Outcome.DEAD_LETTERED, user, dead -> context.host().deadLetter(this, dead, reason));
  }

  public void expire(QueueEntry entry, @Nullable String user) {
    depart(entry, Outcome.EXPIRED, user, message -> context.host().expired(this, message));
  }

  void depart(
      QueueEntry entry, Outcome why, @Nullable String user, Function<Message, PendingReroute> way) {
    withMessage(
        entry,
        message -> {
          PendingReroute reroute = way.apply(message);
          // A consumer may have committed its work a moment ago.
          boolean mayBeClaimed = (policy.receipts || policy.sqlConsumers) && entry.isDurable();
          if (mayBeClaimed || rerouting > 0 || reroute.needsTransformer()) {
            lane(entry.slot.lane()).hold(entry);
            var ready = mayBeClaimed ? context.claims().drain() : CompletableFuture.allOf();
            context.reroutes().add(entry, ready, () -> remove(entry, why, user), way);
          } else if (remove(entry, why, user)) reroute.route();
        });
  }

  /** Gives an entry a new position: in the scheduled lane or, with a due time of 0, in its own. */
  void move(QueueEntry entry, Message message, long dueMs) {
    List<QueueConsumer> refusers = dispatcher.refusersOf(entry.position());
    if (!remove(entry, Outcome.RESCHEDULED)) return;
    // A scheduled message is new when it falls due, and one that failed is as old as it was.
    boolean returns = dueMs > 0 || entry.firstPosition < entry.position();
    Message moved =
        returns
            ? Displacement.with(message, Notes.DISPLACED_BY, lastPosition + 1 - entry.firstPosition)
            : message;
    if (entry.isDurable()) {
      moved = Displacement.with(moved, Notes.MOVED_BY, lastPosition + 1 - entry.receiptPosition);
      context.claims().moved(entry);
    }

    place(moved, message.enqueuedAtMs(), List.of(this), dueMs, entry.failures, false);
    // A refusal follows its entry through a redelivery delay.
    refusers.forEach(consumer -> consumer.refuse(lastPosition));
  }

  /** Removes a superseded last value, which may be in the store alone. */
  void removeReplaced(Slot slot, long size, boolean stored) {
    if (keepsHistory())
      keep(slot, size, lane(slot.lane()).readyAt(slot.position()), Outcome.REPLACED, null);
    takeOut(slot, size, stored, Outcome.REPLACED);
  }

  private void keep(
      Slot slot, long size, @Nullable QueueEntry resident, Outcome why, @Nullable String user) {
    if (why.inHistory == null) return;
    Message message = resident == null ? null : resident.message;
    int failures = resident == null ? 0 : resident.failures;
    context.host().keep(this, new RemovedEntry(slot, size, message, failures, why.inHistory, user));
  }

  public boolean keepsHistory() {
    return policy.historyMs() > 0 && lifetime == Lifetime.DURABLE;
  }

  /** The one way out of a queue. */
  private void takeOut(Slot slot, long size, boolean stored, Outcome why) {
    lane(slot.lane()).remove(slot.position());
    if (stored) context.log().addLazily(new Change.Remove(slot));
    counters.add(slot, -1, -size);
    if (policy.receipts) context.receipts().leaving(this, slot.position());
    counters.countRemoval(why);

    dispatcher.removed(slot);
    if (watcher != null) watcher.removed(slot);
    context.host().roomFreed();
  }

  void storeFailures(QueueEntry entry, int failures) {
    if (entry.isDurable() && !entry.gone)
      context.log().addLazily(new Change.SetDeliveryCount(entry.slot, failures));
  }

  QueueEntry entryOf(Entry stored) {
    QueueEntry entry = new QueueEntry(this, stored);
    if (lastValues != null) lastValues.label(entry, stored.message());
    return entry;
  }

  Lane lane(int index) {
    Lane lane = lanes[index];
    if (lane == null) {
      lane = new Lane(this, index, 0);
      lanes[index] = lane;
    }
    return lane;
  }

  @Nullable Lane existingLane(int index) {
    return lanes[index];
  }

  public long lastPosition() {
    return lastPosition;
  }

  boolean mayCache() {
    return context.memory().mayCache(readyBytes, dispatcher.consumerCount() > 0);
  }

  /** For an entry that waits in memory. */
  void retainReady(QueueEntry entry) {
    readyBytes += entry.footprint();
    context.memory().retain(entry);
  }

  void releaseReady(QueueEntry entry) {
    readyBytes -= entry.footprint();
    context.memory().release(entry);
  }

  void withMessage(QueueEntry entry, Consumer<Message> then) {
    if (entry.gone) return;
    Lane lane = lane(entry.slot.lane());
    MemoryBudget budget = context.budget();
    // A rollback may send a million held entries elsewhere. A waiting one cannot be put off.
    if (lane.isHeld(entry.position()) && budget.mustWait(MemoryUse.COMMITS))
      budget.await(MemoryUse.COMMITS, () -> lane.withMessage(entry, then));
    else lane.withMessage(entry, then);
  }

  /** Gives the message a new id, and a position in each queue. */
  static void place(
      Message unnumbered,
      long enqueuedAtMs,
      List<Queue> queues,
      long dueMs,
      int failures,
      boolean page) {
    QueueContext context = queues.get(0).context;
    Message message = unnumbered.withIdentity(context.ids().next(), enqueuedAtMs);
    QueueEntry[] entries = new QueueEntry[queues.size()];
    List<Placement> placements = new ArrayList<>(entries.length);
    for (int i = 0; i < entries.length; i++) {
      QueueEntry entry = queues.get(i).reserve(message, dueMs, failures, page);
      entries[i] = entry;
      if (entry.isStored()) placements.add(new Placement(entry.slot, failures, !entry.isDurable()));
    }
    CommitBatcher log = context.log();
    if (!placements.isEmpty()) log.add(new Change.Enqueue(message, placements));
    log.afterDurable(
        () -> {
          for (QueueEntry entry : entries) entry.queue.publish(entry, page);
        });
  }

  private QueueEntry reserve(Message message, long dueMs, int failures, boolean page) {
    int lane = dueMs > 0 ? Slot.SCHEDULED_LANE : message.header().priority();
    Slot slot = new Slot(id(), lane, dueMs, context.ids().covered(++lastPosition));
    QueueEntry.Storage storage;
    // SQL sees only durable entries.
    if ((message.header().durable() || policy.sqlConsumers) && lifetime == Lifetime.DURABLE)
      storage = QueueEntry.Storage.DURABLE;
    // Only a stored entry keeps a large body alive.
    else if (page
        || dueMs > 0
        || message.largeBody() != null
        || !context.memory().mayPin(readyBytes)) storage = QueueEntry.Storage.SPILLED;
    else storage = QueueEntry.Storage.NONE;
    QueueEntry entry = new QueueEntry(this, slot, storage, message, failures);
    if (storage == QueueEntry.Storage.NONE) retainReady(entry);
    counters.reserve(entry);
    if (watcher != null) watcher.added(slot, message);
    return entry;
  }

  private void publish(QueueEntry entry, boolean page) {
    if (!entry.isStored()) releaseReady(entry);
    if (deleted) return;
    counters.publish(entry.slot);
    expiry.note(entry.expiresAtMs);
    lane(entry.slot.lane()).publish(entry, !page && mayCache());
    if (entry.slot.lane() == Slot.SCHEDULED_LANE) {
      scheduler.note(entry.slot);
      return;
    }
    if (lastValues != null) {
      lastValues.label(entry, entry.message());
      lastValues.offer(entry);
    }
    dispatcher.request();
  }
}
