package io.letomq.mqtt.internal.codec;

import io.letomq.core.session.BrokerException;
import io.letomq.transport.Failures;

/** Why a packet, or a whole connection, is refused. The text is for the client and the log. */
public final class Violation extends RuntimeException {
  private final Reason reason;

  public Violation(Reason reason, String text) {
    super(text, null, false, false);
    this.reason = reason;
  }

  static Violation malformed(String text) {
    return new Violation(Reason.MALFORMED_PACKET, text);
  }

  public static Violation protocolError(String text) {
    return new Violation(Reason.PROTOCOL_ERROR, text);
  }

  /**
   * Puts the failure of a future in MQTT's terms.
   *
   * @param badName the code for a name that the broker does not accept
   */
  public static Violation of(Throwable failure, Reason badName) {
    Throwable cause = Failures.unwrap(failure);
    if (cause instanceof Violation violation) return violation;
    if (!(cause instanceof BrokerException refusal))
      return new Violation(Reason.UNSPECIFIED, cause.toString());
    Reason reason =
        switch (refusal.reason()) {
          case LOGIN_FAILED -> Reason.BAD_USER_OR_PASSWORD;
          case LOGIN_UNAVAILABLE -> Reason.SERVER_UNAVAILABLE;
          case NOT_PERMITTED -> Reason.NOT_AUTHORIZED;
          case INVALID_NAME, NO_SUCH_ADDRESS, NO_SUCH_QUEUE, WRONG_ROUTING_TYPE -> badName;
          case ADDRESS_FULL, LIMIT_EXCEEDED, TOO_MANY_CONSUMERS, MESSAGE_TOO_LARGE, SLOW_CONSUMER ->
              Reason.QUOTA_EXCEEDED;
          case CLOSED_BY_OPERATOR, QUEUE_DELETED -> Reason.ADMINISTRATIVE_ACTION;
          case SHUTTING_DOWN -> Reason.SHUTTING_DOWN;
          default -> Reason.IMPLEMENTATION_SPECIFIC;
        };
    return new Violation(reason, String.valueOf(refusal.getMessage()));
  }

  public Reason reason() {
    return reason;
  }

  public String text() {
    return String.valueOf(getMessage());
  }
}
