package io.letomq.core.internal.cluster.state;

import io.letomq.core.internal.cluster.format.Binding;
import io.letomq.core.internal.cluster.format.Demand;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.queue.Redistributor;
import io.letomq.core.internal.rules.Selectors;
import io.letomq.core.loop.Loop;
import io.letomq.core.selector.MessageFields;
import io.letomq.core.selector.Selector;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One queue of the cluster: its twins on all the members that have one. */
public final class SharedQueue {
  /** The twin on another member. */
  public record Twin(Peer peer, Demand demand) {
    /** Whether it can be reached, and has a consumer for the message. */
    public boolean wants(MessageFields message) {
      return peer.reachable && demand.wants(message);
    }
  }

  public final List<Twin> twins = new ArrayList<>(0);
  private final @Nullable Selector filter;

  /** This member's own description if it has a twin, and otherwise the latest heard. */
  public Binding binding;

  public @Nullable Queue local;

  /** Present while the local twin is being redistributed. */
  public @Nullable Redistributor redistributor;

  public Loop.@Nullable Timer delay;

  /** When a local consumer last left, or the local twin began. */
  public long leftAtNanos;

  private int consumers;
  private long consumedSinceMs;
  private @Nullable Demand localDemand;
  private long turns;

  SharedQueue(Binding binding) {
    this.binding = binding;
    filter = Selectors.parse(binding.filter());
  }

  public boolean admits(MessageFields message, String senderId) {
    return (binding.noLocal().isEmpty() || !binding.noLocal().equals(senderId))
        && (filter == null || filter.matches(message));
  }

  /** The local twin, or its consumers, may have changed. */
  public void localChanged(Loop loop) {
    int now = local == null ? 0 : local.dispatcher().consumerCount();
    if (now < consumers) leftAtNanos = loop.nanoTime();
    if (consumers == 0) consumedSinceMs = loop.nowMs();
    consumers = now;
    localDemand = null;
  }

  /** Worked out when asked for, so that a crowd of consumers is not counted once for each. */
  public Demand localDemand() {
    if (localDemand == null)
      localDemand = local == null ? Demand.NONE : Demand.of(local, consumedSinceMs);
    return localDemand;
  }

  /** Whether a message must join the local backlog so as not to overtake it on its way out. */
  public boolean isQueuedBehindBacklog(MessageFields message) {
    return redistributor != null
        && local != null
        && (local.counters().count() > 0 || !local.counters().isComplete())
        && !localDemand().wants(message);
  }

  public boolean isWantedAnywhere(MessageFields message) {
    return localDemand().wants(message) || isWantedElsewhere(message);
  }

  public boolean isWantedElsewhere(MessageFields message) {
    for (Twin twin : twins) if (twin.wants(message)) return true;
    return false;
  }

  public @Nullable Twin twinOn(UUID member) {
    for (Twin twin : twins) {
      if (twin.peer().id.equals(member)) return twin;
    }
    return null;
  }

  /** Counts from 0 to one less than the bound, again and again. */
  public int nextTurn(int bound) {
    return (int) (turns++ % bound);
  }
}
