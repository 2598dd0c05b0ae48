package io.letomq.core.plugin;

import io.letomq.core.message.Message;
import java.util.Map;

/**
 * Checks what is sent, and observes clients, whatever their protocol.
 *
 * <p>Calls come off the broker's threads, and may block for up to 5 s. Those of {@link #send} come
 * on several threads at once, though one after another for each session. The others come one at a
 * time, in the order of their events: the broker does not wait for them, and skips some if they
 * fall far behind.
 */
public interface Interceptor extends Plugin {
  /**
   * Decides on a message before it reaches any queue. If it throws or takes too long, this send
   * fails. {@link Message#body()} throws for a large message, of which only the start is at hand.
   */
  default Verdict send(ClientInfo sender, Message message) {
    return Verdict.accept();
  }

  /** A client has logged in. It may name itself only later. */
  default void connected(ClientInfo client) {}

  default void disconnected(ClientInfo client) {}

  /** A consumer is handed a message, for the first time or again. Browsers do not count. */
  default void delivered(ClientInfo consumer, String queue, Message message) {}

  /** A message that was delivered has been acknowledged, and any transaction has committed. */
  default void acknowledged(ClientInfo consumer, String queue, long messageId) {}

  /** What becomes of a send. */
  sealed interface Verdict {
    static Verdict accept() {
      return new Allowed(Map.of());
    }

    /** Adds properties, which replace the sender's of the same names. */
    static Verdict accept(Map<String, ?> properties) {
      return new Allowed(Map.copyOf(properties));
    }

    /** The sender is told the reason. */
    static Verdict refuse(String reason) {
      return new Refused(reason);
    }

    /** The values are strings, booleans, or numbers of Java's primitive types. */
    record Allowed(Map<String, Object> properties) implements Verdict {}

    /** The message reaches no queue. */
    record Refused(String reason) implements Verdict {}
  }
}
