package io.letomq.core.internal.queue;

import java.util.HashSet;
import java.util.Set;
import java.util.function.ToLongFunction;

/** What an address's queues hold together, kept up to date so that no send has to add them up. */
public final class AddressTotals {
  /** Of messages, or of bytes. */
  public final class Total {
    private final ToLongFunction<QueueCounters> measure;
    private long inAll;
    private long inSubscriptions;

    /** Negative once the fullest has shrunk, until somebody asks. */
    private long fullestSubscription;

    private Total(ToLongFunction<QueueCounters> measure) {
      this.measure = measure;
    }

    public long inAllQueues() {
      return inAll;
    }

    /** Of the anycast queues and the fullest subscription. */
    public long withFullestSubscription() {
      if (fullestSubscription < 0)
        fullestSubscription = subscriptions.stream().mapToLong(measure).max().orElse(0);
      return inAll - inSubscriptions + fullestSubscription;
    }

    void changed(boolean subscription, long before, long after) {
      inAll += after - before;
      if (!subscription) return;
      inSubscriptions += after - before;
      if (before == fullestSubscription && after < before) fullestSubscription = -1;
      else if (fullestSubscription >= 0) fullestSubscription = Math.max(fullestSubscription, after);
    }
  }

  public final Total messages = new Total(QueueCounters::count);
  public final Total bytes = new Total(QueueCounters::bytes);
  private final Set<QueueCounters> subscriptions = new HashSet<>(0);

  public void add(QueueCounters queue, boolean subscription) {
    queue.totals = this;
    queue.subscription = subscription;
    if (subscription) subscriptions.add(queue);
    messages.changed(subscription, 0, queue.count());
    bytes.changed(subscription, 0, queue.bytes());
  }

  public void remove(QueueCounters queue) {
    queue.totals = null;
    subscriptions.remove(queue);
    messages.changed(queue.subscription, queue.count(), 0);
    bytes.changed(queue.subscription, queue.bytes(), 0);
  }
}
