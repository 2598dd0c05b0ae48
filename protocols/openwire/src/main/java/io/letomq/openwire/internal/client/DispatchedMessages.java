package io.letomq.openwire.internal.client;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.letomq.core.session.Delivery;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.MessageId;
import org.jspecify.annotations.Nullable;

/** The messages that one consumer's client holds, and which of them an acknowledgement means. */
final class DispatchedMessages {
  /** One that has been written and is not settled. */
  static final class Dispatched {
    final Delivery delivery;
    final long sequence;
    final QueueFeed feed;
    final int priority;
    private boolean inWindow = true;

    /** The client has said that its application has it. */
    boolean delivered;

    /** The client has said that its application failed on it. */
    boolean redelivered;

    /** It may be one that {@link ConsumedMessages} left undecided. */
    boolean inDoubt;

    /** The client may have given up on it, so only its own id proves that it was consumed. */
    private boolean mayBePoison;

    /** The acknowledgement that has settled it, unless the client sorts. */
    @Nullable MessageAck settledIfInOrder;

    Dispatched(Delivery delivery, long sequence, int priority, QueueFeed feed) {
      this.priority = priority;
      this.delivery = delivery;
      this.sequence = sequence;
      this.feed = feed;
    }

    /** Whether every client takes it before the other. */
    boolean goesBefore(Dispatched other) {
      return sequence < other.sequence && priority >= other.priority;
    }

    private boolean isAcknowledgedIfInOrder() {
      return settledIfInOrder != null && settledIfInOrder.isStandardAck();
    }

    /** It no longer counts against the prefetch. */
    void leaveWindow() {
      if (inWindow) feed.freed();
      inWindow = false;
    }
  }

  private final DispatchIds ids;
  private final NavigableMap<Long, Dispatched> bySequence = new TreeMap<>();
  private final Long2ObjectMap<Dispatched> byMessageId = new Long2ObjectOpenHashMap<>(0);

  private final ConsumedMessages consumed = new ConsumedMessages();

  /** Whether a client that sorts by priority would take what it holds in another order. */
  private boolean sortable;

  /** Whether it has shown that it does. Nothing can show that it does not. */
  private boolean sorts;

  /** How many it holds that the client has settled, whichever they are. */
  private int leftOver;

  private int lastPriority;

  DispatchedMessages(DispatchIds ids) {
    this.ids = ids;
  }

  void add(Dispatched message) {
    if (bySequence.isEmpty()) {
      sortable = false;
      leftOver = 0;

      consumed.forgetUndecided();
    } else if (message.priority > lastPriority) sortable = true;
    lastPriority = message.priority;
    bySequence.put(message.sequence, message);
    byMessageId.put(message.delivery.messageId(), message);
  }

  void remove(Dispatched message) {
    message.leaveWindow();
    bySequence.remove(message.sequence);
    byMessageId.remove(message.delivery.messageId(), message);
  }

  Collection<Dispatched> all() {
    return bySequence.values();
  }

  void clear() {
    bySequence.clear();
    byMessageId.clear();
  }

  /** From the first that it names to the last, in the order written. */
  List<Dispatched> range(MessageAck ack) {
    Dispatched last = find(ack.getLastMessageId());
    if (last == null) return List.of();
    if (ack.getMessageCount() == 1 && !ack.isDeliveredAck()) return List.of(last);
    Dispatched first = find(ack.getFirstMessageId());
    if (first == null)
      return ack.getFirstMessageId() == null && ack.getMessageCount() == 1
          ? List.of(last)
          : List.copyOf(bySequence.headMap(last.sequence, true).values());
    return first.sequence > last.sequence
        ? List.of(last, first)
        : List.copyOf(bySequence.subMap(first.sequence, true, last.sequence, true).values());
  }

  /** In a transaction, a client that sorts acknowledges each message by itself. */
  boolean mayBeSorted(MessageAck ack) {
    return sortable && !ack.isInTransaction();
  }

  /** The client has said that its application has them. */
  void markDelivered(MessageAck ack, List<Dispatched> range) {
    Dispatched last = find(ack.getLastMessageId());
    for (Dispatched message : range) {
      if (!mayBeSorted(ack) || message.equals(last) || message.goesBefore(requireNonNull(last)))
        message.delivered = true;
    }
  }

  /** A client that sorts may have taken others than the range's, and waits for as many more. */
  void leaveWindow(MessageAck ack, List<Dispatched> range) {
    int left = ack.getMessageCount();
    for (Dispatched message : range) {
      if (message.inWindow) left--;
      message.leaveWindow();
    }
    if (!mayBeSorted(ack) || !ack.isDeliveredAck()) return;
    for (Dispatched message : all()) {
      if (left <= 0) return;
      if (message.inWindow) left--;
      message.leaveWindow();
    }
  }

  /**
   * Those that the application is sure to have had. After a failover, or if the client sorts by
   * priority, the range may hold others, and settling one of those would lose it.
   */
  List<Dispatched> meantBy(MessageAck ack, List<Dispatched> range) {
    if (!mayBeSorted(ack) || range.isEmpty() || ack.isIndividualAck() || ack.isExpiredAck())
      return meantInOrder(ack, range, true);
    if (!sorts && !ack.isRedeliveredAck() && !isLeftOver(ack)) readInOrder(ack);
    if (!sorts && ack.isStandardAck() && areAllAcknowledged()) return List.copyOf(all());
    if (!ack.isStandardAck()) consumed.forgetUndecided();
    if (ack.getMessageCount() == 1 && consumed.undecided() == 0) return range;
    if (!ack.isStandardAck()) {
      // What has been rolled back is known.
      List<Dispatched> known = all().stream().filter(message -> message.delivered).toList();
      if (known.size() == ack.getMessageCount() && known.contains(find(ack.getLastMessageId())))
        return known;
    }
    Dispatched first = find(ack.getFirstMessageId());
    Dispatched last = requireNonNull(find(ack.getLastMessageId()));
    boolean fromBeforeFailover =
        last.sequence != ack.getLastMessageId().getBrokerSequenceId()
            || (first != null && first.sequence != ack.getFirstMessageId().getBrokerSequenceId());
    if (fromBeforeFailover) return meantInOrder(ack, range, false);
    List<Dispatched> meant = consumed.among(all(), first, last, ack.getMessageCount());
    if (!ack.isStandardAck()) consumed.forgetUndecided();
    if (ack.isPoisonAck()
        && (meant == null || leftOver > 0 || meant.size() < ack.getMessageCount()))
      suspect(last, ack.getMessageCount());

    if (meant == null) meant = meantInOrder(ack, range, false);
    else if (ack.isStandardAck())
      meant.removeIf(held -> held.mayBePoison && !held.equals(first) && !held.equals(last));
    if (!ack.isRedeliveredAck()) leftOver += ack.getMessageCount() - meant.size();
    return meant;
  }

  /**
   * Of those written after the last, a client that sorts has taken the first of the higher ones.
   */
  private void suspect(Dispatched last, int count) {
    bySequence.headMap(last.sequence).values().forEach(message -> message.mayBePoison = true);
    // Earlier acknowledgements may have left some that it took before.
    int left = count + leftOver;
    for (Dispatched message : bySequence.tailMap(last.sequence).values()) {
      if (left <= 0) return;
      if (message.priority <= last.priority) continue;
      message.mayBePoison = true;
      left--;
    }
  }

  /**
   * For a consumer that ends: removes those that only a client that sorts would still be owed, if
   * nothing has shown that this one does.
   *
   * @param lastDelivered the sequence of the last message that the application got
   */
  List<Dispatched> takeProbablySettled(long lastDelivered) {
    Dispatched last = bySequence.get(lastDelivered);
    if (sorts || (last != null && last.settledIfInOrder != null)) return List.of();
    List<Dispatched> settled =
        all().stream().filter(message -> message.settledIfInOrder != null).toList();
    settled.forEach(this::remove);
    return settled;
  }

  /** If the counts add up to all that it holds, the order does not matter. */
  private boolean areAllAcknowledged() {
    return bySequence.descendingMap().values().stream()
        .allMatch(Dispatched::isAcknowledgedIfInOrder);
  }

  /** A client that keeps the order acknowledges the oldest that it holds, and skips none. */
  private void readInOrder(MessageAck ack) {
    Dispatched last = requireNonNull(find(ack.getLastMessageId()));
    Dispatched first = requireNonNullElse(find(ack.getFirstMessageId()), last);
    List<Dispatched> oldest =
        bySequence.headMap(last.sequence, true).values().stream()
            .filter(message -> message.settledIfInOrder == null)
            .toList();
    if (last.settledIfInOrder == null
        && oldest.size() == ack.getMessageCount()
        && oldest.get(0).equals(first)) oldest.forEach(message -> message.settledIfInOrder = ack);
    // Any client may give up on one message out of turn.
    else sorts = ack.isStandardAck();
  }

  /**
   * @param trusted whether the client is known to have taken them in the order written
   */
  private List<Dispatched> meantInOrder(MessageAck ack, List<Dispatched> range, boolean trusted) {
    if (range.size() <= 1 || (trusted && range.size() <= ack.getMessageCount() && !isLeftOver(ack)))
      return range;
    Dispatched first = find(ack.getFirstMessageId());
    Dispatched last = find(ack.getLastMessageId());
    Predicate<Dispatched> named = message -> message.equals(first) || message.equals(last);
    List<Dispatched> known = range.stream().filter(named.or(message -> message.delivered)).toList();
    return known.size() == ack.getMessageCount() ? known : range.stream().filter(named).toList();
  }

  /**
   * One from before a failover counts other deliveries than these. In a transaction the client
   * itself checks that it got the same again.
   */
  private boolean isLeftOver(MessageAck ack) {
    return ack.isStandardAck()
        && !ack.isInTransaction()
        && !bySequence.containsKey(ack.getLastMessageId().getBrokerSequenceId());
  }

  /** An id from before a failover has another sequence. */
  private @Nullable Dispatched find(@Nullable MessageId id) {
    if (id == null) return null;
    long messageId = ids.messageIdOf(id);
    Dispatched exact = bySequence.get(id.getBrokerSequenceId());
    return exact != null && exact.delivery.messageId() == messageId
        ? exact
        : byMessageId.get(messageId);
  }
}
