package io.letomq.core.internal.admin;

import io.letomq.core.internal.access.Destinations;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.queue.QueueContext;
import io.letomq.core.internal.routing.DuplicateIds;
import io.letomq.core.internal.topology.Address;
import io.letomq.core.internal.topology.Topology;
import io.letomq.core.loop.Loop;
import io.letomq.core.session.Lifetime;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.QueueSettings;
import io.letomq.core.settings.Setting;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.AddressDefinition;
import io.letomq.core.store.Origin;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes queues and addresses that nobody uses: auto-delete, and {@code queue-ttl}. */
public final class AutoDelete {
  private static final Logger LOG = LoggerFactory.getLogger(AutoDelete.class);

  /** How many sends a queue had had, and the scan that first saw that many. */
  private record Activity(long sent, long seenAtNanos) {}

  private final Loop loop;
  private final Topology topology;
  private final Destinations destinations;
  private final DuplicateIds duplicateIds;
  private final long recoveredMark;
  private Map<Queue, Activity> activity = new HashMap<>();

  public AutoDelete(
      QueueContext context,
      Topology topology,
      Destinations destinations,
      DuplicateIds duplicateIds) {
    this.loop = context.loop();
    this.topology = topology;
    this.destinations = destinations;
    this.duplicateIds = duplicateIds;
    this.recoveredMark = context.ids().recoveredMark();
  }

  public void scan() {
    Map<Queue, Activity> before = activity;
    activity = new HashMap<>();
    for (Queue queue : List.copyOf(topology.queues())) {
      if (!isIdle(queue)) continue;
      if (hasOutlivedItsTtl(queue, before.get(queue)) || isAbandoned(queue)) {
        if (queue.counters().count() > 0)
          LOG.info(
              "Deleting the unused queue '{}' with {} messages",
              queue.name(),
              queue.counters().count());
        destinations.delete(queue);
      }
    }
    for (Address address : List.copyOf(topology.addresses())) {
      if (duplicateIds.isLoaded() && isAbandoned(address)) {
        topology.delete(address);
        duplicateIds.forget(address.name());
      }
    }
  }

  /** The address's setting that a queue without its own {@code auto-delete} follows. */
  static Setting<Boolean> ruleFor(Queue queue) {
    return queue.definition().origin() == Origin.ON_DEMAND
        ? AddressSettings.AUTO_DELETE_QUEUES
        : AddressSettings.AUTO_DELETE_CREATED_QUEUES;
  }

  private static boolean isIdle(Queue queue) {
    boolean lasting = queue.lifetime() == Lifetime.DURABLE || queue.lifetime() == Lifetime.PROCESS;
    return lasting
        && queue.definition().origin() != Origin.CONFIGURED
        && queue.counters().isComplete()
        && !queue.dispatcher().hasSubscribers()
        && queue.heldCount() == 0;
  }

  private boolean hasOutlivedItsTtl(Queue queue, @Nullable Activity before) {
    long ttlMs = queue.policy().addressSettings().find(AddressSettings.QUEUE_TTL).orElse(-1L);
    if (ttlMs < 0) return false;
    long sent = queue.counters().sent();
    Activity now =
        before != null && before.sent() == sent
            ? before
            : new Activity(sent, sent == 0 ? queue.counters().sinceNanos() : loop.nanoTime());
    activity.put(queue, now);
    return hasPassed(now.seenAtNanos(), ttlMs) && hasPassed(unusedSinceNanos(queue), ttlMs);
  }

  private boolean isAbandoned(Queue queue) {
    Settings settings = queue.policy().settings();
    if (!settings
        .find(QueueSettings.AUTO_DELETE)
        .orElseGet(() -> queue.policy().addressSettings().get(ruleFor(queue)))) return false;
    // A queue that was made a moment ago is still waiting for its first consumer.
    boolean used =
        queue.dispatcher().lastLeftAtNanos().isPresent()
            || (queue.id() <= recoveredMark && queue.counters().count() == 0);
    int most = settings.get(QueueSettings.AUTO_DELETE_MESSAGE_COUNT);
    return used
        && (most < 0 || queue.counters().count() <= most)
        && hasPassed(unusedSinceNanos(queue), settings.get(QueueSettings.AUTO_DELETE_DELAY));
  }

  private boolean isAbandoned(Address address) {
    AddressDefinition definition = address.definition();
    Settings settings = address.policy().settings();
    return address.queues().isEmpty()
        && definition != null
        && definition.origin() == Origin.ON_DEMAND
        && settings.get(AddressSettings.AUTO_DELETE_ADDRESSES)
        && hasPassed(
            address.emptySinceNanos(), settings.get(AddressSettings.AUTO_DELETE_ADDRESSES_DELAY));
  }

  private static long unusedSinceNanos(Queue queue) {
    return queue.dispatcher().lastLeftAtNanos().orElse(queue.counters().sinceNanos());
  }

  private boolean hasPassed(long sinceNanos, long ms) {
    return TimeUnit.NANOSECONDS.toMillis(loop.nanoTime() - sinceNanos) >= ms;
  }
}
