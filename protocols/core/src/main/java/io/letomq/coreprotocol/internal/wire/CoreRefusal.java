package io.letomq.coreprotocol.internal.wire;

import static java.util.Objects.requireNonNullElse;

import io.letomq.core.session.BrokerException;
import io.letomq.transport.Failures;
import io.netty.buffer.ByteBuf;

/** A refusal as the client reads it: the code decides which exception the application sees. */
public final class CoreRefusal extends RuntimeException {
  public static final int INTERNAL_ERROR = 0;
  public static final int NO_SUCH_QUEUE = 100;
  public static final int QUEUE_EXISTS = 101;
  public static final int CLOSED = 102;
  public static final int INVALID_FILTER = 103;
  public static final int ILLEGAL_STATE = 104;
  public static final int SECURITY = 105;
  public static final int LARGE_MESSAGE = 110;
  public static final int ROLLED_BACK = 111;
  public static final int DUPLICATE_ID = 113;
  public static final int METADATA_TAKEN = 114;
  public static final int SUBSCRIPTION_DIFFERS = 118;
  public static final int ADDRESS_FULL = 210;
  public static final int TOO_MANY_CONSUMERS = 214;
  public static final int WRONG_ROUTING_TYPE = 215;
  public static final int INVALID_QUEUE_SETTINGS = 216;
  public static final int SHUTTING_DOWN = 219;
  public static final int GENERIC = 999;

  private final int code;

  public CoreRefusal(int code, String reason) {
    super(reason, null, false, false);
    this.code = code;
  }

  /** What the client is told of a failure, as a future reports it. */
  public static CoreRefusal of(Throwable failure) {
    Throwable cause = Failures.unwrap(failure);
    if (cause instanceof CoreRefusal refusal) return refusal;
    int code = cause instanceof BrokerException refused ? code(refused.reason()) : INTERNAL_ERROR;
    return new CoreRefusal(code, requireNonNullElse(cause.getMessage(), cause.toString()));
  }

  public int code() {
    return code;
  }

  public void write(FrameWriter writer, long channelId, Version version, long correlationId) {
    ByteBuf out = writer.begin(CorePacket.EXCEPTION, channelId).writeInt(code);
    CoreTypes.writeOptionalText(out, getMessage());
    if (version.correlatesSends()) out.writeLong(correlationId);
    writer.end();
  }

  private static int code(BrokerException.Reason reason) {
    return switch (reason) {
      case LOGIN_FAILED, NOT_PERMITTED -> SECURITY;
      case LOGIN_UNAVAILABLE -> INTERNAL_ERROR;
      case CLIENT_ID_IN_USE -> METADATA_TAKEN;
      // Of all the codes, only this one reaches JMS as an InvalidDestinationException.
      case NO_SUCH_ADDRESS, NO_SUCH_QUEUE, QUEUE_DELETED, NOT_FOUND, INVALID_NAME -> NO_SUCH_QUEUE;
      case QUEUE_EXISTS -> QUEUE_EXISTS;
      case QUEUE_IN_USE, MESSAGE_GONE, XA -> ILLEGAL_STATE;
      case WRONG_ROUTING_TYPE -> WRONG_ROUTING_TYPE;
      case TOO_MANY_CONSUMERS -> TOO_MANY_CONSUMERS;
      case INVALID_SELECTOR -> INVALID_FILTER;
      case ADDRESS_FULL -> ADDRESS_FULL;
      case MESSAGE_TOO_LARGE -> LARGE_MESSAGE;
      case DUPLICATE_ID -> DUPLICATE_ID;
      case TRANSACTION_TIMED_OUT -> ROLLED_BACK;
      case CLOSED, CLOSED_BY_OPERATOR, SLOW_CONSUMER -> CLOSED;
      case SHUTTING_DOWN -> SHUTTING_DOWN;
      case INVALID_ARGUMENT, MESSAGE_REFUSED, LIMIT_EXCEEDED -> GENERIC;
    };
  }
}
