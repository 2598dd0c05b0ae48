package io.letomq.openwire.internal.client;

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
    private boolean inWindow = true;

    /** The client has said that its application has it. */
    boolean delivered;

    /** The client has said that its application failed on it. */
    boolean redelivered;

    Dispatched(Delivery delivery, long sequence, QueueFeed feed) {
      this.delivery = delivery;
      this.sequence = sequence;
      this.feed = feed;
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

  DispatchedMessages(DispatchIds ids) {
    this.ids = ids;
  }

  void add(Dispatched message) {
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

  /**
   * Those of the range that the application is sure to have had. After a failover, or if the client
   * sorts by priority, others may lie between them, and settling one of those would lose it.
   */
  List<Dispatched> meantBy(MessageAck ack, List<Dispatched> range) {
    if (range.size() <= 1 || (range.size() <= ack.getMessageCount() && !isLeftOver(ack)))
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
