package io.letomq.core.selector;

import io.letomq.core.message.Destination;
import io.letomq.core.message.Header;
import io.letomq.core.message.Notes;
import org.jspecify.annotations.Nullable;

/** What each name in a selector stands for. */
final class Identifiers {
  private static final String ANNOTATION_PREFIX = "m.";
  private static final String HORNETQ_PREFIX = "_HQ_";

  private Identifiers() {}

  static Expression resolve(String name) {
    return switch (name) {
      case "JMSPriority", "AMQPriority", "HQPriority" -> fields -> header(fields).priority();
      case "JMSDeliveryMode" ->
          fields -> header(fields).durable() ? "PERSISTENT" : "NON_PERSISTENT";
      case "AMQDurable", "HQDurable" ->
          fields -> header(fields).durable() ? "DURABLE" : "NON_DURABLE";
      case "JMSTimestamp", "AMQTimestamp", "HQTimestamp" ->
          fields -> fields.envelope().timestampMs();
      case "JMSExpiration", "AMQExpiration", "HQExpiration" ->
          fields -> header(fields).expiresAtMs();
      case "JMSDeliveryTime" -> fields -> header(fields).deliverAtMs();
      case "JMSMessageID", "AMQUserID", "HQUserID" -> fields -> fields.envelope().messageId();
      case "JMSCorrelationID" ->
          either(fields -> fields.envelope().correlationId(), property(name));
      case Notes.ID -> fields -> fields.message().id();
      case "JMSType" -> either(fields -> fields.envelope().type(), property(name));
      case "JMSDestination", "AMQAddress" -> fields -> header(fields).address();
      case "JMSReplyTo" -> Identifiers::replyTo;
      case "AMQSize", "HQSize" -> fields -> fields.message().size();
      case "JMSXGroupID", "AMQGroupID", "_AMQ_GROUP_ID", "_HQ_GROUP_ID" ->
          fields -> header(fields).groupId();
      case "JMSXGroupSeq", "_AMQ_GROUP_SEQUENCE" -> fields -> header(fields).groupSequence();
      case "JMSXUserID" -> either(property(Notes.VALIDATED_USER), property(name));
      case "_AMQ_DUPL_ID", "_HQ_DUPL_ID" ->
          either(fields -> header(fields).duplicateId(), property(name));
      case "_AMQ_SCHED_DELIVERY", "_HQ_SCHED_DELIVERY" -> Identifiers::scheduledTime;
      // Core clients express no-local as __AMQ_CID<>'id'. Were the value unknown for a message from
      // another protocol, such a subscriber would never get it.
      case "__AMQ_CID", "__HQ_CID" ->
          either(property("__AMQ_CID"), either(property("__HQ_CID"), fields -> ""));
      default -> byPrefix(name);
    };
  }

  private static Expression byPrefix(String name) {
    if (name.startsWith(ANNOTATION_PREFIX)) {
      String annotation = name.substring(ANNOTATION_PREFIX.length());
      return either(property(name), fields -> fields.envelope().annotations().get(annotation));
    }
    if (name.startsWith(HORNETQ_PREFIX)) {
      return either(property("_AMQ_" + name.substring(HORNETQ_PREFIX.length())), property(name));
    }
    return property(name);
  }

  private static Expression property(String name) {
    return fields -> fields.property(name);
  }

  private static Expression either(Expression first, Expression second) {
    return fields -> {
      Object value = first.evaluate(fields);
      return value != null ? value : second.evaluate(fields);
    };
  }

  private static Header header(MessageFields fields) {
    return fields.message().header();
  }

  private static @Nullable Object replyTo(MessageFields fields) {
    Destination replyTo = fields.envelope().replyTo();
    return replyTo == null ? null : replyTo.name();
  }

  private static @Nullable Object scheduledTime(MessageFields fields) {
    long deliverAtMs = header(fields).deliverAtMs();
    return deliverAtMs == 0 ? null : deliverAtMs;
  }
}
