package io.letomq.core.selector;

import io.letomq.core.message.Envelope;
import io.letomq.core.message.Message;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A short-lived view of a message, for one thread. The envelope is decoded when first needed, and
 * once, however many selectors look at it. An unreadable message has no properties.
 */
public final class MessageFields {
  private static final Envelope UNREADABLE = Envelope.of(Map.of());

  private final Message message;
  private @Nullable Envelope envelope;

  public MessageFields(Message message) {
    this.message = message;
  }

  public Message message() {
    return message;
  }

  /** The broker's note of that name, or else the sender's property. */
  public @Nullable Object property(String name) {
    Object note = message.header().notes().get(name);
    return note != null ? note : envelope().properties().get(name);
  }

  public Envelope envelope() {
    if (envelope == null) {
      try {
        envelope = message.envelope();
      } catch (RuntimeException unreadable) {
        // Formats are plug-ins, and one message that trips one must not stop its queue.
        envelope = UNREADABLE;
      }
    }
    return envelope;
  }
}
