package io.letomq.core.internal.routing;

import io.letomq.core.internal.queue.PendingReroute;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.queue.QueueEntry;
import io.letomq.core.internal.queue.ScheduleEntries;
import io.letomq.core.internal.topology.SendTarget;
import io.letomq.core.internal.topology.Topology;
import io.letomq.core.loop.Loop;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.message.Recurrence;
import io.letomq.core.message.RoutingType;
import io.letomq.core.session.Broker;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.store.Origin;

/**
 * Keeps each {@link Recurrence}'s message as one scheduled entry of {@link Broker#SCHEDULES}. The
 * commit that routes an occurrence also replaces that entry, so none is lost or doubled.
 */
public record ScheduleQueue(Loop loop, Topology topology, Router router) {
  private static final int MAX_SCHEDULES = 100_000;

  /**
   * The schedule as it is to be kept.
   *
   * @throws BrokerException if it cannot be
   */
  public Message admit(Message schedule) {
    if (schedule.largeBody() != null)
      throw new BrokerException(
          Reason.MESSAGE_TOO_LARGE,
          "A message that is repeated has at most 1,000 KiB. Send each copy by itself.");
    Queue queue = topology.queue(Broker.SCHEDULES);
    if (queue != null && queue.counters().count() >= MAX_SCHEDULES)
      throw new BrokerException(
          Reason.LIMIT_EXCEEDED,
          "The broker has %d repeating messages, which is its limit. Cancel some."
              .formatted(MAX_SCHEDULES));
    return schedule.withHeader(Recurrence.withoutExpiry(schedule.header(), loop.nowMs()));
  }

  void add(Message schedule) {
    String name = Broker.SCHEDULES;
    Queue queue = topology.queue(name);
    if (queue == null)
      queue = topology.createForBroker(name, name, RoutingType.ANYCAST, null, Origin.EXPLICIT);
    ScheduleEntries.add(queue, schedule);
  }

  /** Sends an occurrence, and keeps the schedule for the next. */
  public PendingReroute due(QueueEntry entry, Message occurrence) {
    Header schedule = entry.message().header();

    return router.reroute(
        occurrence,
        begun -> {
          SendTarget target = topology.target(schedule.address());
          if (schedule.destination().temporary() && !target.address().exists()) return;
          router.route(
              occurrence, target, "", target.address().policy().deadLettersUnrouted(), begun);
          Header next = Recurrence.next(schedule, loop.nowMs());
          if (next != null) ScheduleEntries.renew(entry, occurrence.withHeader(next));
        });
  }
}
