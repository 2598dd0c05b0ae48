package io.letomq.core.plugin;

import io.letomq.core.message.Message;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The engine's hook for interceptors and traces. It is called on the loop, so it must neither block
 * nor throw. It is not public API: a plug-in observes as an {@link Interceptor}.
 */
public interface BrokerObserver {
  /** How a consumer's hold on a message ended. */
  enum Settlement {
    ACKNOWLEDGED,
    /** It went back to its queue, or counted as a failed delivery. */
    RETURNED,
    /** It was rejected, or left its queue for another reason. */
    REMOVED
  }

  default void connected(ClientInfo client) {}

  default void disconnected(ClientInfo client) {}

  /** A message enters queues. Returns what to run once that is durable, if anything. */
  default @Nullable Runnable enqueued(Message message) {
    return null;
  }

  /** Returns who is to hear how the hold ends, if anyone. That must not keep the message. */
  @Nullable Consumer<Settlement> delivered(
      ClientInfo consumer, String queue, Message message, int priorFailures);
}
