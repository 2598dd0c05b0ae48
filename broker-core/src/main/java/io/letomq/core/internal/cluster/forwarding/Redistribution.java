package io.letomq.core.internal.cluster.forwarding;

import static java.util.Objects.requireNonNull;

import io.letomq.core.internal.cluster.linkqueue.LinkQueues;
import io.letomq.core.internal.cluster.state.Peer;
import io.letomq.core.internal.cluster.state.SharedQueue;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.queue.Redistributor;
import io.letomq.core.loop.Loop;
import io.letomq.core.message.Message;
import io.letomq.core.selector.MessageFields;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.QueueSettings;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Moves the messages that no local consumer wants to members where one does. A message only ever
 * moves towards a consumer whose selector matches it, so it cannot go back and forth.
 */
public final class Redistribution {
  private final Loop loop;
  private final ClusterRouter router;
  private final LinkQueues links;
  private final boolean enabled;
  private final Set<SharedQueue> changed = new LinkedHashSet<>();

  public Redistribution(Loop loop, ClusterRouter router, LinkQueues links, boolean enabled) {
    this.loop = loop;
    this.router = router;
    this.links = links;
    this.enabled = enabled;
  }

  /** Its consumers here have changed. A crowd that comes together costs one review. */
  public void reconsider(SharedQueue queue) {
    if (!enabled || queue.local == null) return;
    if (changed.isEmpty()) loop.execute(this::reviewChanged);
    changed.add(queue);
  }

  public void stop(SharedQueue queue) {
    if (queue.delay != null) queue.delay.cancel();
    if (queue.redistributor != null) queue.redistributor.close();
    queue.delay = null;
    queue.redistributor = null;
  }

  private void reviewChanged() {
    List<SharedQueue> queues = List.copyOf(changed);
    changed.clear();
    queues.forEach(this::review);
  }

  /** Its consumers elsewhere have changed. This cannot wait, or a send could pass the backlog. */
  public void review(SharedQueue queue) {
    Queue local = queue.local;
    long waitMs = !enabled || local == null ? -1 : waitMs(queue, local);
    if (waitMs == 0 && queue.redistributor != null) {
      queue.redistributor.rescan();
      return;
    }
    stop(queue);
    if (waitMs > 0) queue.delay = loop.schedule(() -> review(queue), waitMs);
    else if (waitMs == 0)
      queue.redistributor = new Redistributor(requireNonNull(local), new ToOtherMembers(queue));
  }

  /** How long until it may begin, or -1 if there is no call for it. */
  private long waitMs(SharedQueue queue, Queue local) {
    boolean called =
        queue.twins.stream()
                .anyMatch(twin -> twin.peer().reachable && twin.demand().consumers() > 0)
            && queue.localDemand().unselective() == 0
            && !local.policy().isPaused()
            // On another member a message would have another receipt, and could be claimed twice.
            && !local.policy().addressSettings().get(AddressSettings.SQL_RECEIPTS)
            && !QueueSettings.hasSqlConsumers(local.policy().settings())
            && !local.policy().settings().get(QueueSettings.NON_DESTRUCTIVE);
    if (!called) return -1;
    long delayMs = local.policy().addressSettings().get(AddressSettings.REDISTRIBUTION_DELAY);
    return delayMs < 0
        ? -1
        : Math.max(0, delayMs - TimeUnit.NANOSECONDS.toMillis(loop.nanoTime() - queue.leftAtNanos));
  }

  private final class ToOtherMembers implements Redistributor.Sink {
    private final SharedQueue queue;
    private @Nullable Peer lastUsed;

    ToOtherMembers(SharedQueue queue) {
      this.queue = queue;
    }

    @Override
    public boolean wants(Message message) {
      MessageFields fields = new MessageFields(message);
      return !queue.localDemand().wants(fields) && queue.isWantedElsewhere(fields);
    }

    @Override
    public boolean hasRoom() {
      // A link that is down must not hold up what could go to other members.
      return lastUsed == null || !lastUsed.linked || links.hasRoom(lastUsed);
    }

    @Override
    public void take(Message message, int failures) {
      Fanout fanout = router.redistribute(queue, message, failures);
      fanout.neighbours().forEach(neighbour -> lastUsed = neighbour);
      router.send(fanout);
    }
  }
}
