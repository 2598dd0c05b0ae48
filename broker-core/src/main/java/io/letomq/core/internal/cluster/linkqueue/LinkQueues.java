package io.letomq.core.internal.cluster.linkqueue;

import io.letomq.core.cluster.Cluster;
import io.letomq.core.internal.cluster.state.Peer;
import io.letomq.core.internal.commit.CommitBatcher;
import io.letomq.core.internal.intake.Intake;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.queue.QueueCounters;
import io.letomq.core.internal.queue.QueueWatcher;
import io.letomq.core.internal.topology.Address;
import io.letomq.core.internal.topology.Topology;
import io.letomq.core.message.Message;
import io.letomq.core.message.RoutingType;
import io.letomq.core.session.Lifetime;
import io.letomq.core.session.QueueSpec;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.Origin;
import io.letomq.core.store.Recovered;
import io.letomq.core.store.Slot;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The queues in which messages and updates wait for each neighbour. */
public final class LinkQueues {
  /**
   * How far redistribution runs ahead of a link: enough to fill a long one, and little to strand.
   */
  private static final int AHEAD_MESSAGES = 10_000;

  private static final long AHEAD_BYTES = 32 << 20;

  private final CommitBatcher log;
  private final Topology topology;
  public final Intake intake;
  private final LinkBacklog backlog;
  private final Runnable beforeMessage;
  private final Map<UUID, Queue> queues = new HashMap<>();
  private final Map<Queue, InDoubtMessages> inDoubtByLink = new HashMap<>();
  private final Map<String, byte[]> storedInDoubt = new HashMap<>();

  /**
   * @param beforeMessage sends the updates that a message must not overtake
   */
  public LinkQueues(
      CommitBatcher log,
      Topology topology,
      Intake intake,
      LinkBacklog backlog,
      Runnable beforeMessage) {
    this.intake = intake;
    this.backlog = backlog;
    this.log = log;
    this.topology = topology;
    this.beforeMessage = beforeMessage;
  }

  /** The neighbour whose link this is, if it is one. */
  public static @Nullable UUID neighbourOf(Queue queue) {
    if (!queue.definition().address().equals(Cluster.ADDRESS)) return null;
    try {
      return UUID.fromString(queue.name().substring(queue.name().indexOf('.') + 1));
    } catch (IllegalArgumentException another) {
      return null;
    }
  }

  public CompletableFuture<Boolean> load(Recovered recovered) {
    return log.readSpace(
        recovered,
        InDoubtMessages.SPACE,
        record -> storedInDoubt.put(record.key(), record.value()));
  }

  /** Once the stored queues are in place, and before any gets a message. */
  public void start() {
    all().forEach(this::inDoubt);
  }

  public List<Queue> all() {
    return topology.address(Cluster.ADDRESS).queues().stream()
        .filter(queue -> neighbourOf(queue) != null)
        .toList();
  }

  public InDoubtMessages inDoubt(Queue link) {
    return inDoubtByLink.computeIfAbsent(link, this::watch);
  }

  public @Nullable Queue existing(UUID neighbour) {
    return topology.queue(Cluster.linkQueue(neighbour));
  }

  /** Makes it if need be, as after an operator has deleted it. */
  public Queue to(Peer neighbour) {
    Queue queue = queues.get(neighbour.id);
    if (queue != null && !queue.isDeleted()) return queue;
    queue = existing(neighbour.id);
    if (queue == null) {
      QueueSpec spec =
          new QueueSpec(
              Cluster.linkQueue(neighbour.id),
              Cluster.ADDRESS,
              RoutingType.ANYCAST,
              null,
              Lifetime.DURABLE,
              false,
              Settings.NONE);
      queue = topology.create(openAddress(), spec, Origin.EXPLICIT, null);
      inDoubtByLink.keySet().removeIf(Queue::isDeleted);
      inDoubt(queue);
    }
    queues.put(neighbour.id, queue);
    return queue;
  }

  public Address openAddress() {
    return topology.define(Cluster.ADDRESS, Set.of(RoutingType.ANYCAST), Origin.EXPLICIT);
  }

  public void send(Peer neighbour, Message message) {
    beforeMessage.run();
    intake.transfer(message, List.of(to(neighbour)), 0);
  }

  public boolean hasRoom(Peer neighbour) {
    QueueCounters tally = to(neighbour).counters();
    return tally.count() < AHEAD_MESSAGES && tally.bytes() < AHEAD_BYTES;
  }

  private InDoubtMessages watch(Queue link) {
    InDoubtMessages inDoubt = new InDoubtMessages(log, link, storedInDoubt.remove(link.name()));
    link.setWatcher(
        new QueueWatcher() {
          @Override
          public void added(Slot slot, Message message) {
            backlog.added(slot, message);
          }

          @Override
          public void removed(Slot slot) {
            backlog.removed(slot);
            inDoubt.removed(slot);
          }

          @Override
          public void returnedAfterSending(Slot slot) {
            inDoubt.returnedAfterSending(slot);
          }
        });
    return inDoubt;
  }
}
