package io.letomq.stomp.internal.client;

import io.letomq.core.message.Destination;
import io.letomq.core.session.Lifetime;
import io.letomq.core.session.Session;
import io.letomq.core.settings.QueueSettings;
import io.letomq.core.settings.Settings;
import io.letomq.stomp.internal.codec.Command;
import io.letomq.stomp.internal.codec.Input;

/**
 * The headers with which a client asks that a new queue go away after use. They are RabbitMQ's, and
 * Spring applications set them on their per-user queues. They never change a queue that exists.
 *
 * <p>Nobody waits for a declaration: whatever refuses it also refuses the frame that follows.
 */
final class AutoDeleteHeaders {
  private static final String EXPIRES = "x-expires";

  private AutoDeleteHeaders() {}

  static void beforeSubscribe(Session session, Input.Frame subscribe, Destination destination) {
    if (endsWithConsumers(subscribe))
      session.declareQueue(destination, Lifetime.CONSUMERS, Settings.NONE);
    // Also serves a user who may make only durable queues.
    beforeSend(session, subscribe, destination);
  }

  /** The queue is durable, because a confirmed message must last until a consumer has come. */
  static void beforeSend(Session session, Input.Frame frame, Destination destination) {
    boolean atOnce = endsWithConsumers(frame);
    if (!atOnce && frame.header(EXPIRES) == null) return;
    session.declareQueue(
        destination,
        Lifetime.DURABLE,
        Settings.NONE
            .with(QueueSettings.AUTO_DELETE, true)
            .with(QueueSettings.AUTO_DELETE_MESSAGE_COUNT, -1)
            .with(
                QueueSettings.AUTO_DELETE_DELAY,
                atOnce ? 0 : Math.max(0, frame.number(EXPIRES, 0))));
  }

  private static boolean endsWithConsumers(Input.Frame frame) {
    return frame.flag("auto-delete")
        || (frame.command() == Command.SUBSCRIBE && frame.flag("exclusive"));
  }
}
