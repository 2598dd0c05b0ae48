package io.letomq.core.message;

import java.util.HashMap;
import java.util.Map;

/**
 * The names under which the broker notes things on a message. They are Artemis's where it has one.
 */
public final class Notes {
  /** Text: the address that a message was moved from. The latest move wins. */
  public static final String ORIG_ADDRESS = "_AMQ_ORIG_ADDRESS";

  /** Text: the queue, or the divert, that it was moved from. */
  public static final String ORIG_QUEUE = "_AMQ_ORIG_QUEUE";

  /** Text: the address that it was sent to, if it was moved from a wildcard's subscription. */
  public static final String ORIG_TOPIC = "_AMQ_ORIG_TOPIC";

  /** Long: its id before the move. */
  public static final String ORIG_MESSAGE_ID = "_AMQ_ORIG_MESSAGE_ID";

  /** Byte: its routing type before the move, 0 for multicast and 1 for anycast. */
  public static final String ORIG_ROUTING_TYPE = "_AMQ_ORIG_ROUTING_TYPE";

  /** Long: when it was found expired, in epoch milliseconds. */
  public static final String ACTUAL_EXPIRY = "_AMQ_ACTUAL_EXPIRY";

  /** Text: why it became a dead letter. */
  public static final String DEAD_LETTER_REASON = "_AMQ_DEAD_LETTER_REASON";

  /** Text: the sender's login. */
  public static final String VALIDATED_USER = "_AMQ_VALIDATED_USER";

  /** Long: when it arrived, in epoch milliseconds. */
  public static final String INGRESS_TIMESTAMP = "_AMQ_INGRESS_TIMESTAMP";

  /** Text, on deliveries only: what SQL's acknowledge() takes. */
  public static final String RECEIPT = "_LETO_RECEIPT";

  /** Long, hidden: how many positions a redelivery delay has set it back among last values. */
  public static final String DISPLACED_BY = "_LETO_DISPLACED_BY";

  /** Long, hidden: how many positions all delays have moved it, which its receipt leaves out. */
  public static final String MOVED_BY = "_LETO_MOVED_BY";

  /** Long: the id of the replay that made this copy from a queue's history. */
  public static final String REPLAY = "_LETO_REPLAY";

  /** Long: the id of the message that it is a copy of. */
  public static final String REPLAY_OF = "_LETO_REPLAY_OF";

  /** Text: the operator who edited it. */
  public static final String EDITED_BY = "_LETO_EDITED_BY";

  /** Long, in selectors only: {@link Message#id}. */
  public static final String ID = "_LETO_ID";

  /** Text: what its sender can cancel a delayed or repeated message by. */
  public static final String SCHEDULED_JOB_ID = "scheduledJobId";

  /** Long: which of a {@link Recurrence}'s messages it is, from 1. */
  public static final String OCCURRENCE = "_LETO_OCCURRENCE";

  private Notes() {}

  /** Without those about its place in its queue, which no consumer or operator sees. */
  public static Map<String, Object> shown(Map<String, Object> notes) {
    if (notes.isEmpty() || (!notes.containsKey(MOVED_BY) && !notes.containsKey(DISPLACED_BY)))
      return notes;
    Map<String, Object> shown = new HashMap<>(notes);
    shown.remove(MOVED_BY);
    shown.remove(DISPLACED_BY);
    return Map.copyOf(shown);
  }
}
