package io.letomq.core.internal.connection;

import io.letomq.core.internal.access.Access;
import io.letomq.core.internal.access.Actor;
import io.letomq.core.internal.queue.QueueConsumer;
import io.letomq.core.internal.topology.Topology;
import io.letomq.core.internal.transaction.PendingTransaction;
import io.letomq.core.management.Management;
import io.letomq.core.security.Permission;
import io.letomq.core.session.BrokerException;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes from a connection what its user may no longer have. Each send is checked as it comes, so
 * that leaves consumers and open transactions. What they held returns without a failed delivery:
 * the messages are not to blame, and must not become dead letters.
 */
record Revocation(Topology topology, Access access) {
  private static final Logger AUDIT = LoggerFactory.getLogger(Management.AUDIT_LOGGER);

  /** On the loop, when the user's roles or the security settings have changed. */
  void review(ClientConnection connection) {
    if (connection.actor.isRevoked()) disconnect(connection);
    else withdrawWhatIsForbidden(connection);
  }

  private static void disconnect(ClientConnection connection) {
    String user = connection.actor.userName();
    BrokerException reason =
        new BrokerException(
            BrokerException.Reason.NOT_PERMITTED,
            "The login of '%s' is no longer valid: the user was removed, or has another password, or its token has expired. Log in again."
                .formatted(user));
    AUDIT.info(
        "User '{}' ({} {}) was disconnected: its login is no longer valid",
        user,
        connection.client().protocol(),
        connection.client().remoteAddress());
    connection.openWork().forEach(work -> work.revoke(reason));
    connection.disconnect(reason, true);
  }

  private void checkPermissions(Actor actor, PendingTransaction work) {
    work.messages()
        .forEach(
            message -> access.checkSending(actor, topology.target(message.header().address())));
    work.acknowledged()
        .forEach(entry -> access.checkReading(actor, Permission.CONSUME, entry.queue()));
  }

  private void withdrawWhatIsForbidden(ClientConnection connection) {
    Actor actor = connection.actor;

    List<PendingTransaction> transactions = connection.openWork();
    // Transactions first: their messages were delivered first.
    for (PendingTransaction work : transactions) {
      BrokerException refusal = LoopHandoff.attempt(() -> checkPermissions(actor, work));
      if (refusal != null) work.revoke(refusal);
    }
    for (ClientConsumer consumer : connection.consumers().toList()) {
      QueueConsumer subscriber = consumer.subscriber();
      Permission needed = subscriber.isBrowser() ? Permission.BROWSE : Permission.CONSUME;
      BrokerException refusal =
          LoopHandoff.attempt(() -> access.checkReading(actor, needed, subscriber.queue()));
      if (refusal == null || subscriber.isClosed()) continue;
      consumer.dismiss(refusal, false);
      // STOMP and MQTT can only end the whole connection, and the other transactions with it.
      transactions.forEach(PendingTransaction::excuse);
    }
  }
}
