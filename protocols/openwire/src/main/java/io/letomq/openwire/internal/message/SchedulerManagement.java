package io.letomq.openwire.internal.message;

import static org.apache.activemq.ScheduledMessage.AMQ_SCHEDULED_ID;
import static org.apache.activemq.ScheduledMessage.AMQ_SCHEDULER_ACTION;
import static org.apache.activemq.ScheduledMessage.AMQ_SCHEDULER_ACTION_BROWSE;
import static org.apache.activemq.ScheduledMessage.AMQ_SCHEDULER_ACTION_END_TIME;
import static org.apache.activemq.ScheduledMessage.AMQ_SCHEDULER_ACTION_REMOVE;
import static org.apache.activemq.ScheduledMessage.AMQ_SCHEDULER_ACTION_REMOVEALL;
import static org.apache.activemq.ScheduledMessage.AMQ_SCHEDULER_ACTION_START_TIME;
import static org.apache.activemq.ScheduledMessage.AMQ_SCHEDULER_MANAGEMENT_DESTINATION;

import io.letomq.core.message.Destination;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.ScheduleRequest;
import io.letomq.openwire.internal.wire.Negotiation;
import java.util.Map;
import org.apache.activemq.command.ActiveMQMessage;
import org.jspecify.annotations.Nullable;

/** The messages with which ActiveMQ's users list and cancel what is scheduled. */
public final class SchedulerManagement {
  private SchedulerManagement() {}

  public static boolean isAddress(Destination destination) {
    return destination.name().equalsIgnoreCase(AMQ_SCHEDULER_MANAGEMENT_DESTINATION);
  }

  /**
   * What the message asks for.
   *
   * @throws BrokerException if it makes no sense
   */
  public static ScheduleRequest requestOf(ActiveMQMessage sent, @Nullable Destination replyTo) {
    Map<String, Object> properties =
        IncomingMessage.read(Negotiation.bytesOf(sent.getMarshalledProperties()));
    Object action = properties.get(AMQ_SCHEDULER_ACTION);
    long fromMs = Schedule.take(properties, AMQ_SCHEDULER_ACTION_START_TIME);
    long throughMs =
        properties.containsKey(AMQ_SCHEDULER_ACTION_END_TIME)
            ? Schedule.take(properties, AMQ_SCHEDULER_ACTION_END_TIME)
            : Long.MAX_VALUE;
    if (AMQ_SCHEDULER_ACTION_BROWSE.equals(action) && replyTo != null)
      return new ScheduleRequest(replyTo, null, fromMs, throughMs);
    if (AMQ_SCHEDULER_ACTION_REMOVEALL.equals(action))
      return new ScheduleRequest(null, null, fromMs, throughMs);
    if (AMQ_SCHEDULER_ACTION_REMOVE.equals(action)
        && properties.get(AMQ_SCHEDULED_ID) instanceof String jobId)
      return new ScheduleRequest(null, jobId, 0, Long.MAX_VALUE);
    throw new BrokerException(
        BrokerException.Reason.INVALID_ARGUMENT,
        "Set AMQ_SCHEDULER_ACTION to BROWSE with a reply-to, to REMOVE with a scheduledJobId, or to REMOVEALL.");
  }
}
