package io.letomq.core.internal.events;

import io.letomq.core.internal.queue.Queue;
import io.letomq.core.loop.Loop;
import io.letomq.core.message.Body;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.message.NeutralFormat;
import io.letomq.core.message.RoutingType;
import io.letomq.core.session.Broker;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Tells the subscribers of {@code activemq.notifications} what happens. With none, it costs
 * nothing.
 */
public record Notifier(Loop loop, BooleanSupplier isHeard, Consumer<Message> publisher) {
  public static final String TYPE = "_AMQ_NotifType";
  public static final String ADDRESS = "_AMQ_Address";
  public static final String ROUTING_NAME = "_AMQ_RoutingName";
  public static final String CONSUMER_COUNT = "_AMQ_ConsumerCount";
  public static final String USER = "_AMQ_User";
  public static final String REMOTE_ADDRESS = "_AMQ_RemoteAddress";
  public static final String SESSION_NAME = "_AMQ_SessionName";
  public static final String CONNECTION_NAME = "_AMQ_ConnectionName";
  public static final String CLIENT_ID = "_AMQ_Client_ID";
  public static final String FILTER = "_AMQ_FilterString";
  public static final String CHECK_TYPE = "_AMQ_CheckType";

  /** The values of {@code _AMQ_NotifType}. */
  public enum Type {
    ADDRESS_ADDED,
    ADDRESS_REMOVED,
    BINDING_ADDED,
    BINDING_UPDATED,
    BINDING_REMOVED,
    CONSUMER_CREATED,
    CONSUMER_CLOSED,
    CONSUMER_SLOW,
    CONNECTION_CREATED,
    CONNECTION_DESTROYED,
    SESSION_CREATED,
    SESSION_CLOSED,
    MESSAGE_EXPIRED,
    SECURITY_AUTHENTICATION_VIOLATION,
    SECURITY_PERMISSION_VIOLATION
  }

  /**
   * Publishes an event.
   *
   * @param details adds the properties, and is called only if someone listens
   */
  public void tell(Type type, Consumer<Map<String, Object>> details) {
    if (!isHeard.getAsBoolean()) return;
    Map<String, Object> properties = new HashMap<>();
    properties.put(TYPE, type.name());
    properties.put("_AMQ_NotifTimestamp", loop.nowMs());
    details.accept(properties);
    Header header =
        Header.of(Destination.of(Broker.NOTIFICATION_ADDRESS, RoutingType.MULTICAST), true);
    Message message = NeutralFormat.message(header, Envelope.of(properties), new Body.Empty());
    // Routing it may make a queue, which must not happen within the change that it tells of.
    loop.execute(() -> publisher.accept(message));
  }

  public static void describe(Queue queue, Map<String, Object> properties) {
    properties.put(ADDRESS, queue.definition().address());
    properties.put(ROUTING_NAME, queue.name());
    properties.put(CONSUMER_COUNT, queue.dispatcher().consumerCount());
    String filter = queue.definition().filter();
    if (filter != null) properties.put(FILTER, filter);
  }
}
