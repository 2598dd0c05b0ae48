package io.letomq.coreprotocol.internal.message;

import io.letomq.core.message.Header;
import java.util.List;

/** The properties that mean something to Core clients or to the broker. */
final class PropertyNames {
  static final String CORRELATION_ID = "JMSCorrelationID";
  static final String TYPE = "JMSType";
  static final String REPLY_TO = "JMSReplyTo";
  static final String CONTENT_TYPE = "_AMQ_CONTENT_TYPE";
  static final String ROUTING_TYPE = "_AMQ_ROUTING_TYPE";
  static final String GROUP_ID = "_AMQ_GROUP_ID";
  static final String GROUP_SEQUENCE = "_AMQ_GROUP_SEQUENCE";
  static final String DELIVER_AT = "_AMQ_SCHED_DELIVERY";
  static final String DUPLICATE_ID = "_AMQ_DUPL_ID";
  static final String LARGE_SIZE = "_AMQ_LARGE_SIZE";
  static final String COMPRESSED = "_AMQ_LARGE_COMPRESSED";
  static final String MANAGED_RESOURCE = "_AMQ_ResourceName";

  /** The id of a message whose own is not a UUID, which is all that a Core header can hold. */
  static final String NATIVE_MESSAGE_ID = "NATIVE_MESSAGE_ID";

  /** Marks the empty message that answers a forced delivery. */
  static final String FORCED_DELIVERY = "_hornetq.forced.delivery.seq";

  /** The sender's connection, for no-local. */
  static final String SENDER = "__AMQ_CID";

  static final String HORNETQ_SENDER = "__HQ_CID";

  /** They describe one hop, and would mislead a consumer's client on the next. */
  static final List<String> OF_ONE_HOP = List.of(LARGE_SIZE, COMPRESSED, FORCED_DELIVERY);

  /** The broker's {@link Header} holds their values. */
  static final List<String> IN_HEADER = List.of(ROUTING_TYPE, GROUP_ID, GROUP_SEQUENCE, DELIVER_AT);

  private PropertyNames() {}
}
