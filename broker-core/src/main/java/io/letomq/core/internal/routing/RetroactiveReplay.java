package io.letomq.core.internal.routing;

import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.queue.QueueScan;
import io.letomq.core.internal.topology.Address;
import io.letomq.core.loop.Loop;
import io.letomq.core.message.Message;
import io.letomq.core.message.RoutingType;
import io.letomq.core.selector.MessageFields;
import java.util.List;

/** Starts a new queue off with its address's latest messages, which a hidden ring queue keeps. */
public record RetroactiveReplay(Loop loop, Router router, Runnable ended) {

  public void replay(Address address, Queue queue) {
    Queue history = address.history();
    if (history == null) return;
    // Senders wait meanwhile, so that what they send comes after the history.
    address.countReplays(1);
    QueueScan.over(
        history,
        entry -> {
          Message message = entry.message();
          RoutingType type = message.header().destination().routingType();
          boolean wanted =
              (type == null || type == queue.definition().routingType())
                  && !message.header().isExpiredAt(loop.nowMs());
          if (wanted && !queue.isDeleted() && queue.admits(new MessageFields(message), ""))
            router.place(message, List.of(queue), 0);
          return !queue.isDeleted();
        },
        () -> {
          address.countReplays(-1);
          ended.run();
        });
  }
}
