package io.letomq.openwire.internal.wire;

import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import javax.transaction.xa.XAException;
import org.apache.activemq.command.Command;
import org.apache.activemq.command.LocalTransactionId;
import org.apache.activemq.command.TransactionInfo;
import org.jspecify.annotations.Nullable;

/** The exception that a client is to throw for a failure. */
final class ClientErrors {
  private ClientErrors() {}

  static String className(@Nullable Command failed, Throwable failure, String jmsPackage) {
    if (!(failure instanceof BrokerException refusal)) return jmsPackage + ".JMSException";
    if (refusal.reason() == Reason.XA) return XAException.class.getName();
    if (failed instanceof TransactionInfo info
        && info.getTransactionId() instanceof LocalTransactionId)
      return jmsPackage + ".TransactionRolledBackException";
    return switch (refusal.reason()) {
      // The client makes a JMSSecurityException of it, and gives up a failover.
      case LOGIN_FAILED, NOT_PERMITTED -> SecurityException.class.getName();
      case CLIENT_ID_IN_USE -> jmsPackage + ".InvalidClientIDException";
      case NO_SUCH_ADDRESS, NO_SUCH_QUEUE, QUEUE_DELETED, WRONG_ROUTING_TYPE, INVALID_NAME ->
          jmsPackage + ".InvalidDestinationException";
      case INVALID_SELECTOR -> jmsPackage + ".InvalidSelectorException";
      case ADDRESS_FULL, MESSAGE_TOO_LARGE, LIMIT_EXCEEDED, TOO_MANY_CONSUMERS ->
          jmsPackage + ".ResourceAllocationException";
      default -> jmsPackage + ".JMSException";
    };
  }

  static String text(Throwable failure, int mostChars) {
    boolean expected = failure instanceof BrokerException || failure instanceof ProtocolViolation;
    String whole =
        expected ? String.valueOf(failure.getMessage()) : "The broker failed. See its log.";
    String text = whole.substring(0, Math.min(whole.length(), mostChars));
    // Only an exception's text crosses the wire, so the client looks for the code there.
    return failure instanceof BrokerException refusal && refusal.reason() == Reason.XA
        ? text + " xaErrorCode:" + refusal.xaCode()
        : text;
  }
}
