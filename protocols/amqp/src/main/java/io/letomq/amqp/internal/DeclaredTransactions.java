package io.letomq.amqp.internal;

import io.letomq.amqpcodec.frame.AmqpError;
import io.letomq.amqpcodec.frame.AmqpException;
import io.letomq.amqpcodec.frame.DeliveryState;
import io.letomq.amqpcodec.types.Binary;
import io.letomq.core.session.Transaction;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A connection's open transactions, by the ids that its client knows them by. */
final class DeclaredTransactions {
  /** One that has been declared and not discharged. */
  static final class Open {
    private final Transaction transaction;
    private final DeliveryState accepted;
    private @Nullable AmqpError doom;

    private Open(Binary id, Transaction transaction) {
      this.transaction = transaction;
      this.accepted = new DeliveryState.Transactional(id, DeliveryState.Plain.ACCEPTED);
    }

    Transaction transaction() {
      return transaction;
    }

    DeliveryState accepted() {
      return accepted;
    }

    /** One of its messages never reached the broker, so it must not commit without it. */
    void doom(AmqpError reason) {
      if (doom == null) {
        doom = reason;
      }
    }

    @Nullable AmqpError doom() {
      return doom;
    }
  }

  private final Map<Binary, Open> byId = new HashMap<>();
  private long declared;

  static AmqpException unknown() {
    return new AmqpException(
        AmqpError.UNKNOWN_TRANSACTION, "No open transaction has this id. Declare one first.");
  }

  Binary add(Transaction transaction) {
    var id = new Binary(ByteBuffer.allocate(Long.BYTES).putLong(++declared).array());
    byId.put(id, new Open(id, transaction));
    return id;
  }

  @Nullable Open find(Binary id) {
    return byId.get(id);
  }

  @Nullable Open remove(Binary id) {
    return byId.remove(id);
  }
}
