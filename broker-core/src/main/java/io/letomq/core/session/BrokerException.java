package io.letomq.core.session;

import io.letomq.core.settings.Limit;

/** A refusal. Its text names the cause and the remedy, and is meant for the client. */
public final class BrokerException extends RuntimeException {
  /** What each protocol turns into its own error code. */
  public enum Reason {
    LOGIN_FAILED,
    /** The login could not be checked, so the same one may work later. */
    LOGIN_UNAVAILABLE,
    NOT_PERMITTED,
    CLIENT_ID_IN_USE,
    NO_SUCH_ADDRESS,
    NO_SUCH_QUEUE,
    /** Something else that an operator named. */
    NOT_FOUND,
    QUEUE_EXISTS,
    QUEUE_IN_USE,
    QUEUE_DELETED,
    WRONG_ROUTING_TYPE,
    TOO_MANY_CONSUMERS,
    INVALID_NAME,
    INVALID_SELECTOR,
    INVALID_ARGUMENT,
    ADDRESS_FULL,
    MESSAGE_TOO_LARGE,
    /** An interceptor refused this message, or failed on it. Others may pass. */
    MESSAGE_REFUSED,
    MESSAGE_GONE,
    LIMIT_EXCEEDED,
    DUPLICATE_ID,
    TRANSACTION_TIMED_OUT,
    XA,
    /** The session, transaction or upload has already ended. */
    CLOSED,
    SLOW_CONSUMER,
    CLOSED_BY_OPERATOR,
    /**
     * The broker is stopping or has lost its store: the client may try again, here or on a standby.
     */
    SHUTTING_DOWN
  }

  private final Reason reason;
  private final int xaCode;

  public BrokerException(Reason reason, String message) {
    this(reason, message, 0);
  }

  private BrokerException(Reason reason, String message, int xaCode) {
    // A refusal is an answer, not a fault: a stack trace would cost time and say nothing.
    super(message, null, false, false);
    this.reason = reason;
    this.xaCode = xaCode;
  }

  /** For a client that has passed a limit. */
  public static BrokerException past(Limit limit) {
    return new BrokerException(Reason.LIMIT_EXCEEDED, limit.refusal());
  }

  public static void requireWithin(Limit limit, long amount) {
    if (limit.isPassedBy(amount)) throw past(limit);
  }

  /** With one of the codes of {@code javax.transaction.xa.XAException}. */
  public static BrokerException xa(int xaCode, String message) {
    return new BrokerException(Reason.XA, message, xaCode);
  }

  public Reason reason() {
    return reason;
  }

  public int xaCode() {
    return xaCode;
  }
}
