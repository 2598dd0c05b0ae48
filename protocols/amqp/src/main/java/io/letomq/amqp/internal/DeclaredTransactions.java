package io.letomq.amqp.internal;

import static java.util.Objects.requireNonNull;

import io.letomq.amqpcodec.frame.AmqpError;
import io.letomq.amqpcodec.frame.AmqpException;
import io.letomq.amqpcodec.frame.DeliveryState;
import io.letomq.amqpcodec.types.Binary;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Session;
import io.letomq.transport.LocalTransaction;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A connection's open transactions, by the ids that its client knows them by. */
final class DeclaredTransactions {
  /** One that has been declared and not discharged, with the outcome of the sends that it takes. */
  record Open(LocalTransaction transaction, DeliveryState accepted) {}

  private final Map<Binary, Open> byId = new HashMap<>();
  private long declared;

  static AmqpException unknown() {
    return new AmqpException(
        AmqpError.UNKNOWN_TRANSACTION, "No open transaction has this id. Declare one first.");
  }

  /** Throws {@link BrokerException} if no transaction can be begun. */
  Binary declare(Session session) {
    var transaction = new LocalTransaction(session);
    transaction.open();
    var id = new Binary(ByteBuffer.allocate(Long.BYTES).putLong(++declared).array());
    var accepted = new DeliveryState.Transactional(id, DeliveryState.Plain.ACCEPTED);
    byId.put(id, new Open(transaction, accepted));
    return id;
  }

  @Nullable Open find(Binary id) {
    return byId.get(id);
  }

  /** A message never reached the broker, so its transaction, if any, must not commit without it. */
  void markRollbackOnly(@Nullable Binary id, RuntimeException cause) {
    Open open = id == null ? null : byId.get(id);
    if (open != null) open.transaction().markRollbackOnly(cause);
  }

  /** For the link that declared it, which knows that it is open. */
  LocalTransaction remove(Binary id) {
    return requireNonNull(byId.remove(id)).transaction();
  }
}
