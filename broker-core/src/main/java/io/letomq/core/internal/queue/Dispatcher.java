package io.letomq.core.internal.queue;

import static java.util.Objects.requireNonNull;

import io.letomq.core.message.Header;
import io.letomq.core.selector.Selector;
import io.letomq.core.session.BrokerException;
import io.letomq.core.store.Slot;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A queue's consumers, and whose turn it is. */
public final class Dispatcher {
  /** Entries looked at in one round, after which other queues get their turn. */
  private static final int STEPS_PER_ROUND = 2000;

  private static final long OWNERSHIP_RETRY_MS = 50;

  private final Queue queue;
  final Runnable requester = this::request;
  final Groups groups;
  private final DispatchGate gate;

  /** By priority, highest first. Whoever is served goes to the back. */
  private final TreeMap<Integer, ArrayDeque<QueueConsumer>> tiers =
      new TreeMap<>(Comparator.reverseOrder());

  private final Set<QueueConsumer> browsers = new LinkedHashSet<>();
  private final Set<QueueConsumer> consumers = new LinkedHashSet<>();
  private final Set<QueueConsumer> draining = new LinkedHashSet<>();
  final Set<QueueConsumer> refusers = new LinkedHashSet<>(0);
  private @Nullable QueueConsumer exclusive;
  private @Nullable Redistributor redistributor;

  /** By lane, the first entry that has come back since the cursors were told. */
  private @Nullable Slot @Nullable [] returns;

  private boolean requested;
  private boolean rebalancing;
  private int suspensions;
  private int stepsLeft;
  private OptionalLong lastLeftAtNanos = OptionalLong.empty();

  Dispatcher(Queue queue) {
    this.queue = queue;
    this.groups = new Groups(queue);
    this.gate = new DispatchGate(queue);
  }

  /** Browsers do not count. */
  public int consumerCount() {
    return consumers.size();
  }

  /** One for each consumer that has one. */
  public List<Selector> selectors() {
    return consumers.stream().map(QueueConsumer::selector).filter(Objects::nonNull).toList();
  }

  int browserCount() {
    return browsers.size();
  }

  public boolean hasSubscribers() {
    return !consumers.isEmpty() || !browsers.isEmpty();
  }

  /** When a consumer or browser last left, if one has. */
  public OptionalLong lastLeftAtNanos() {
    return lastLeftAtNanos;
  }

  public QueueConsumer subscribe(
      @Nullable Selector selector, boolean browse, int priority, DeliverySink sink) {
    QueuePolicy policy = queue.policy();
    if (!browse && policy.sqlConsumers) throw onlyForSql();
    if (!browse && policy.maxConsumers >= 0 && consumers.size() >= policy.maxConsumers) {
      throw new BrokerException(
          BrokerException.Reason.TOO_MANY_CONSUMERS,
          "Queue '%s' allows %d consumers at a time. Close one, or raise its max-consumers."
              .formatted(queue.name(), policy.maxConsumers));
    }
    QueueConsumer subscriber = new QueueConsumer(queue, selector, browse, sink);
    if (browse) {
      browsers.add(subscriber);
      return subscriber;
    }
    consumers.add(subscriber);
    tiers.computeIfAbsent(priority, key -> new ArrayDeque<>()).add(subscriber);
    rebalancing |= policy.groupRebalance;
    gate.update(consumers.size());
    request();
    queue.context.host().changed(queue);
    return subscriber;
  }

  /** Delivers nothing until {@link #resume} has been called as often. */
  public void suspend() {
    suspensions++;
  }

  public void resume() {
    suspensions--;
    request();
  }

  public void request() {
    if (requested) return;
    requested = true;
    queue.context.loop().execute(this::run);
  }

  void leave(QueueConsumer subscriber) {
    lastLeftAtNanos = OptionalLong.of(queue.context.loop().nanoTime());
    draining.remove(subscriber);
    refusers.remove(subscriber);
    if (browsers.remove(subscriber) || !consumers.remove(subscriber)) return;
    tiers.values().removeIf(tier -> tier.remove(subscriber) && tier.isEmpty());
    if (exclusive == subscriber) exclusive = null;
    groups.free(subscriber);
    reconfigured();
  }

  void reconfigured() {
    gate.update(consumers.size());
    if (queue.policy().purgeOnNoConsumers
        && consumers.isEmpty()
        && !queue.counters().isSurelyEmpty()) queue.purge();
    request();
    queue.context.host().changed(queue);
  }

  void setRedistributor(@Nullable Redistributor value) {
    redistributor = value;
    request();
  }

  void endAll() {
    BrokerException reason =
        new BrokerException(
            BrokerException.Reason.QUEUE_DELETED,
            "Queue '%s' was deleted.".formatted(queue.name()));
    Stream.concat(consumers.stream(), browsers.stream())
        .toList()
        .forEach(subscriber -> subscriber.end(reason));
  }

  void drain(QueueConsumer subscriber) {
    draining.add(subscriber);
    request();
  }

  void returned(Slot slot) {
    if (returns == null) returns = new Slot[Slot.LANE_COUNT];
    Slot first = returns[slot.lane()];
    if (first == null || slot.position() < first.position()) returns[slot.lane()] = slot;
    request();
  }

  /** Before a cursor looks. A rollback so costs one step for each consumer, whatever its size. */
  void announceReturns() {
    if (returns == null) return;
    for (Slot slot : returns) {
      if (slot == null) continue;
      for (QueueConsumer consumer : consumers) consumer.cursor.returned(slot);
      if (redistributor != null) redistributor.cursor.returned(slot);
    }
    returns = null;
  }

  List<QueueConsumer> refusersOf(long position) {
    return refusers.stream().filter(consumer -> consumer.hasRefused(position)).toList();
  }

  void removed(Slot slot) {
    if (!refusers.isEmpty()) refusers.removeIf(consumer -> consumer.forgetRefusal(slot.position()));
    if (!browsers.isEmpty()) browsers.forEach(browser -> browser.cursor.removed(slot));
    if (queue.policy().nonDestructive) consumers.forEach(consumer -> consumer.cursor.removed(slot));
    if (rebalancing) request();
  }

  /** Consumers may now want entries that they passed over. */
  void rescan() {
    for (QueueConsumer consumer : consumers) consumer.cursor.rescan();
    request();
  }

  /** They may now want entries that they passed over behind this slot. */
  void rescanAfter(Slot slot) {
    for (QueueConsumer consumer : consumers) consumer.cursor.rescanAfter(slot);
    request();
  }

  /** False once this round has done its share; another then follows. */
  boolean step() {
    if (--stepsLeft >= 0) return true;
    request();
    return false;
  }

  private void run() {
    requested = false;
    if (queue.isDeleted()) return;
    if ((hasSubscribers() || redistributor != null) && !queue.mayDeliver()) {
      requested = true;
      queue.context.loop().schedule(this::run, OWNERSHIP_RETRY_MS);
      return;
    }
    if (queue.policy().sqlConsumers)
      List.copyOf(consumers).forEach(consumer -> consumer.end(onlyForSql()));
    if (suspensions > 0) return;

    stepsLeft = STEPS_PER_ROUND;
    if (rebalancing && (!queue.policy().groupRebalancePauses || queue.heldCount() == 0)) {
      rebalancing = false;
      groups.freeAll();
    }
    if (exclusive == null && !tiers.isEmpty()) exclusive = tiers.firstEntry().getValue().peek();
    if (isOpen() && queue.policy().exclusive) serveAlone(exclusive);
    else if (isOpen()) tiers.values().forEach(this::serveInTurn);
    browsers.forEach(this::serveAlone);
    if (redistributor != null) redistributor.run();
    if (stepsLeft >= 0) {
      if (!draining.isEmpty()) finishDrains();
      RingLimit.trim(queue);
    }
  }

  private BrokerException onlyForSql() {
    return new BrokerException(
        BrokerException.Reason.NOT_PERMITTED,
        "Queue '%s' has consumers: sql. Take its messages with leto.receive, or remove that setting."
            .formatted(queue.name()));
  }

  private boolean isOpen() {
    return !queue.policy().paused && gate.isReached() && !rebalancing;
  }

  private void serveAlone(@Nullable QueueConsumer subscriber) {
    boolean served = subscriber != null;
    while (served) served = requireNonNull(subscriber).deliverNext();
  }

  private void serveInTurn(ArrayDeque<QueueConsumer> tier) {
    for (int passed = 0; passed < tier.size() && stepsLeft >= 0 && hasWaiting(); ) {
      QueueConsumer next = tier.remove();
      tier.add(next);
      passed = next.deliverNext() ? 0 : passed + 1;
    }
  }

  private boolean hasWaiting() {
    for (int index = Header.MAX_PRIORITY; index >= 0; index--) {
      Lane lane = queue.existingLane(index);
      if (lane != null && lane.hasAfter(0)) return true;
    }
    return false;
  }

  private void finishDrains() {
    for (QueueConsumer subscriber : List.copyOf(draining)) {
      boolean served =
          browsers.contains(subscriber)
              || (isOpen() && (!queue.policy().exclusive || exclusive == subscriber));
      if (!served || subscriber.isDrained()) {
        draining.remove(subscriber);
        subscriber.finishDrains();
      }
    }
  }
}
