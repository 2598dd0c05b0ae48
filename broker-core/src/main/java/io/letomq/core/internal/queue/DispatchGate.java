package io.letomq.core.internal.queue;

import io.letomq.core.loop.Loop;
import org.jspecify.annotations.Nullable;

/**
 * Holds deliveries back until {@code consumers-before-dispatch} are there, or {@code
 * delay-before-dispatch} has passed.
 */
final class DispatchGate {
  private final Queue queue;
  private boolean reached;
  private Loop.@Nullable Timer timer;

  DispatchGate(Queue queue) {
    this.queue = queue;
  }

  boolean isReached() {
    return reached;
  }

  void update(int consumers) {
    QueuePolicy policy = queue.policy();
    if (consumers == 0 || consumers >= policy.consumersBeforeDispatch) {
      reached = consumers > 0;
      if (timer != null) timer.cancel();
      timer = null;
    } else if (timer == null && policy.delayBeforeDispatchMs >= 0) {
      timer = queue.context.loop().schedule(this::open, policy.delayBeforeDispatchMs);
    }
  }

  private void open() {
    reached = true;
    queue.dispatcher.request();
  }
}
