package io.letomq.core.engine;

import io.letomq.core.message.Message;
import io.letomq.core.plugin.BrokerObserver;
import io.letomq.core.plugin.ClientInfo;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Two observers as one. */
record ObserverPair(BrokerObserver first, BrokerObserver second) implements BrokerObserver {
  @Override
  public void connected(ClientInfo client) {
    first.connected(client);
    second.connected(client);
  }

  @Override
  public void disconnected(ClientInfo client) {
    first.disconnected(client);
    second.disconnected(client);
  }

  @Override
  public @Nullable Runnable enqueued(Message message) {
    Runnable one = first.enqueued(message);
    Runnable other = second.enqueued(message);
    if (one == null || other == null) return one == null ? other : one;
    return () -> {
      one.run();
      other.run();
    };
  }

  @Override
  public @Nullable Consumer<Settlement> delivered(
      ClientInfo consumer, String queue, Message message, int priorFailures) {
    Consumer<Settlement> one = first.delivered(consumer, queue, message, priorFailures);
    Consumer<Settlement> other = second.delivered(consumer, queue, message, priorFailures);
    if (one == null || other == null) return one == null ? other : one;
    return one.andThen(other);
  }
}
