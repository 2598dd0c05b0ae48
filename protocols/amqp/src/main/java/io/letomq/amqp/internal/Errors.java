package io.letomq.amqp.internal;

import io.letomq.amqpcodec.frame.AmqpError;
import io.letomq.amqpcodec.frame.AmqpException;
import io.letomq.amqpcodec.types.DecodeException;
import io.letomq.amqpcodec.types.Symbol;
import io.letomq.core.session.BrokerException;
import io.letomq.transport.Failures;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Says in AMQP's terms why something failed. */
final class Errors {
  private static final Logger LOG = LoggerFactory.getLogger(Errors.class);

  private Errors() {}

  static boolean is(Throwable failure, BrokerException.Reason reason) {
    return Failures.unwrap(failure) instanceof BrokerException refusal
        && refusal.reason() == reason;
  }

  static AmqpError of(Throwable failure) {
    Throwable cause = Failures.unwrap(failure);
    if (cause instanceof BrokerException refusal) {
      // JMS clients tell a taken client id from other invalid fields by this entry.
      Map<String, Object> info =
          refusal.reason() == BrokerException.Reason.CLIENT_ID_IN_USE
              ? Map.of("invalid-field", new Symbol("container-id"))
              : Map.of();
      return new AmqpError(condition(refusal.reason()), refusal.getMessage(), info);
    } else if (cause instanceof AmqpException violation) {
      return violation.error();
    } else if (cause instanceof DecodeException) {
      return new AmqpError(
          AmqpError.DECODE_ERROR, "This is not valid AMQP 1.0: " + cause.getMessage() + ".");
    }
    LOG.error("An AMQP connection met a fault in the broker", cause);
    return new AmqpError(
        AmqpError.INTERNAL_ERROR, "The broker met a fault of its own. Its log has the details.");
  }

  private static String condition(BrokerException.Reason reason) {
    return switch (reason) {
      case LOGIN_FAILED, NOT_PERMITTED -> AmqpError.UNAUTHORIZED_ACCESS;
      case LOGIN_UNAVAILABLE -> AmqpError.INTERNAL_ERROR;
      case NO_SUCH_ADDRESS, NO_SUCH_QUEUE, NOT_FOUND, MESSAGE_GONE -> AmqpError.NOT_FOUND;
      case CLIENT_ID_IN_USE, INVALID_NAME, INVALID_SELECTOR, INVALID_ARGUMENT ->
          AmqpError.INVALID_FIELD;
      case QUEUE_EXISTS, QUEUE_IN_USE -> AmqpError.RESOURCE_LOCKED;
      case QUEUE_DELETED -> AmqpError.RESOURCE_DELETED;
      case WRONG_ROUTING_TYPE, CLOSED, XA -> AmqpError.ILLEGAL_STATE;
      case TOO_MANY_CONSUMERS, ADDRESS_FULL, LIMIT_EXCEEDED, SLOW_CONSUMER ->
          AmqpError.RESOURCE_LIMIT_EXCEEDED;
      case MESSAGE_TOO_LARGE -> AmqpError.MESSAGE_SIZE_EXCEEDED;
      case MESSAGE_REFUSED -> AmqpError.MESSAGE_REFUSED;
      case DUPLICATE_ID -> AmqpError.PRECONDITION_FAILED;
      case TRANSACTION_TIMED_OUT -> AmqpError.TRANSACTION_TIMEOUT;
      case CLOSED_BY_OPERATOR, SHUTTING_DOWN -> AmqpError.CONNECTION_FORCED;
    };
  }
}
