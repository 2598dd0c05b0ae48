package io.letomq.openwire.internal.client;

import static java.util.Objects.requireNonNull;

import io.letomq.core.session.Delivery;
import java.util.UUID;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.ProducerId;
import org.jspecify.annotations.Nullable;

/**
 * The ids by which a client acknowledges. They are the broker's own, and not the sender's, so a
 * message has the same one after a failover and no two messages share one.
 */
final class DispatchIds {
  private final ProducerId broker = new ProducerId();

  /** Starts above those of the client's earlier connections, which it may still mention. */
  private long lastSequence = System.currentTimeMillis() << 20;

  DispatchIds(UUID nodeId) {
    broker.setConnectionId("ID:" + nodeId);
  }

  /** Its broker sequence is its place among all that the connection has been sent. */
  MessageId next(Delivery delivery) {
    MessageId id = new MessageId(broker, delivery.messageId());
    id.setBrokerSequenceId(++lastSequence);
    return id;
  }

  /** The {@link Delivery#messageId()} that an id stands for, or -1 if it is another broker's. */
  long messageIdOf(@Nullable MessageId id) {
    boolean ours =
        id != null
            && id.getProducerId() != null
            && broker.getConnectionId().equals(id.getProducerId().getConnectionId());
    return ours ? requireNonNull(id).getProducerSequenceId() : -1;
  }
}
