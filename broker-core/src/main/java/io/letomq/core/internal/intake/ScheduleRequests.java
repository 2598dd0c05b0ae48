package io.letomq.core.internal.intake;

import io.letomq.core.internal.access.Access;
import io.letomq.core.internal.access.Actor;
import io.letomq.core.internal.queue.Outcome;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.queue.QueueEntry;
import io.letomq.core.internal.queue.QueueScan;
import io.letomq.core.internal.topology.SendTarget;
import io.letomq.core.internal.topology.Topology;
import io.letomq.core.loop.Loop;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.message.Notes;
import io.letomq.core.message.RoutingType;
import io.letomq.core.security.Permission;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.ScheduleRequest;
import io.letomq.core.store.Slot;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.Iterator;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Carries out each {@link ScheduleRequest} on the messages that its user has the right to. */
public record ScheduleRequests(Loop loop, Topology topology, Access access, Intake intake) {

  /**
   * Goes through the scheduled messages of one queue after another.
   *
   * @param done is told why it stopped early, if it did
   */
  public void run(Actor actor, ScheduleRequest request, Consumer<@Nullable BrokerException> done) {
    new RequestScan(actor, request, done).nextQueue();
  }

  private final class RequestScan implements QueueScan.Visitor {
    private final Actor actor;
    private final ScheduleRequest request;
    private final Consumer<@Nullable BrokerException> done;
    private final Iterator<Queue> queues =
        topology.queues().stream()
            .filter(queue -> queue.counters().scheduled() > 0 || !queue.counters().isComplete())
            .toList()
            .iterator();

    /** A delayed publication waits in each subscription, and is listed once. */
    private final LongSet listed = new LongOpenHashSet(0);

    private @Nullable BrokerException refusal;

    RequestScan(Actor actor, ScheduleRequest request, Consumer<@Nullable BrokerException> done) {
      this.actor = actor;
      this.request = request;
      this.done = done;
    }

    void nextQueue() {
      if (refusal != null || !queues.hasNext()) {
        done.accept(refusal);
        return;
      }
      Queue queue = queues.next();
      Slot start = Slot.start(queue.id(), Slot.SCHEDULED_LANE);
      QueueScan.from(queue, start, this, () -> loop.execute(this::nextQueue));
    }

    @Override
    public boolean visit(QueueEntry entry) {
      if (!isMeant(entry)) return true;
      try {
        Destination listTo = request.listTo();
        if (listTo == null) cancel(entry);
        else list(entry, listTo);
      } catch (BrokerException refused) {
        refusal = refused;
      }
      return refusal == null;
    }

    /** One that only waits for a redelivery has been due already. */
    private boolean isMeant(QueueEntry entry) {
      Header header = entry.message().header();
      Object jobId = header.notes().get(Notes.SCHEDULED_JOB_ID);
      return jobId != null
          && (request.jobId() == null || jobId.equals(request.jobId()))
          && (entry.queue().holdsSchedules() || header.deliverAtMs() == entry.slot().dueMs())
          && header.deliverAtMs() >= request.fromMs()
          && header.deliverAtMs() <= request.throughMs();
    }

    /** A sender may take back what it can name. */
    private void cancel(QueueEntry entry) {
      if (!permits(Permission.CONSUME, entry)) {
        if (request.jobId() == null) return;
        access.checkSending(actor, targetOf(entry));
      }
      entry.queue().remove(entry, Outcome.DELETED, actor.userName());
    }

    private void list(QueueEntry entry, Destination to) {
      Message message = entry.message();
      boolean shared = entry.queue().definition().routingType() == RoutingType.MULTICAST;
      if (!permits(Permission.BROWSE, entry) || (shared && !listed.add(message.id()))) return;
      Header header = message.header();
      byte type = (byte) (header.destination().routingType() == RoutingType.MULTICAST ? 0 : 1);
      Map<String, Object> origin =
          Map.of(Notes.ORIG_ADDRESS, header.address(), Notes.ORIG_ROUTING_TYPE, type);
      Header listing = Header.of(to, false).withNotes(header.notes()).plusNotes(origin);
      intake.sendNow(actor, message.withHeader(listing));
    }

    private boolean permits(Permission permission, QueueEntry entry) {
      SendTarget target = targetOf(entry);
      Queue queue = entry.queue();
      String name = target.queueName() != null ? target.queueName() : target.address().name();
      return access.permits(
          actor, permission, target.address(), queue.holdsSchedules() ? name : queue.name());
    }

    private SendTarget targetOf(QueueEntry entry) {
      return topology.target(entry.message().header().address());
    }
  }
}
