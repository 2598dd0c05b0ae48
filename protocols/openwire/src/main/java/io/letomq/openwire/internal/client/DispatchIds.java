package io.letomq.openwire.internal.client;

import static java.util.Objects.requireNonNull;

import io.letomq.core.session.Delivery;
import io.letomq.core.settings.QueueSettings;
import io.letomq.core.store.QueueDefinition;
import java.util.UUID;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.ProducerId;
import org.jspecify.annotations.Nullable;

/**
 * The ids by which a client acknowledges. They are the broker's own, and not the sender's, so a
 * message has the same one after a failover and no two messages share one.
 */
final class DispatchIds {
  private final String broker;

  /** Starts above those of the client's earlier connections, which it may still mention. */
  private long lastSequence = System.currentTimeMillis() << 20;

  DispatchIds(UUID nodeId) {
    broker = "ID:" + nodeId;
  }

  /**
   * The producer that a queue's messages seem to come from. A client that fails over refuses an id
   * that its connection has had before, and one message may lie in several queues, or reach each
   * consumer of a non-destructive one.
   */
  ProducerId sourceFor(QueueDefinition queue) {
    ProducerId source = new ProducerId();
    source.setConnectionId(broker);
    source.setSessionId(queue.settings().get(QueueSettings.NON_DESTRUCTIVE) ? ++lastSequence : 0);
    source.setValue(queue.id());
    return source;
  }

  /** Its broker sequence is its place among all that the connection has been sent. */
  MessageId next(ProducerId source, Delivery delivery) {
    MessageId id = new MessageId(source, delivery.messageId());
    id.setBrokerSequenceId(++lastSequence);
    return id;
  }

  /** The {@link Delivery#messageId()} that an id stands for, or -1 if it is another broker's. */
  long messageIdOf(@Nullable MessageId id) {
    boolean ours =
        id != null
            && id.getProducerId() != null
            && broker.equals(id.getProducerId().getConnectionId());
    return ours ? requireNonNull(id).getProducerSequenceId() : -1;
  }
}
