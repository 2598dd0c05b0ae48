package io.letomq.core.message;

import java.util.ServiceLoader;

/**
 * Reads one protocol's bytes into the neutral model. Found with {@link ServiceLoader}; stateless,
 * and called from any thread. The readers throw only {@link MalformedMessageException}.
 */
public interface MessageFormat {
  /** The tag that stores keep, such as "amqp". It can never change. */
  String name();

  /**
   * Everything but the body, which it must not decode: selectors and SQL stores call it for each
   * message.
   */
  Envelope envelope(Message message);

  /** The body of a message that has no large body. */
  Body body(Message message);

  /** The message with an edit. A format that says more than the neutral model keeps that too. */
  default Message edited(Message message, MessageEdit edit) {
    return edit.inNeutralFormat(message);
  }

  /** Reads a large body whose payload is {@link Payload.Kind#STRUCTURED}. */
  default BodyParser parser(Message message, BodyVisitor visitor) {
    throw new MalformedMessageException(
        "the format '" + name() + "' cannot read a large map or list");
  }
}
