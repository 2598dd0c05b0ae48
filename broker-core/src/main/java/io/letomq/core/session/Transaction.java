package io.letomq.core.session;

import io.letomq.core.store.Change;
import java.util.concurrent.CompletableFuture;

/** A local transaction. It is used once; its timeout runs from its first work. */
public interface Transaction extends Scope {
  /**
   * Makes the outcome that is next given to the delivery, such as {@link Delivery#reject}, wait for
   * the commit. A rollback treats it as it does an acknowledgement.
   */
  void enlist(Delivery delivery);

  /** Changes one of the protocol's own records at commit. */
  void write(Change.ToRecord change);

  /**
   * The same for the one record that keeps a copy of a message that is sent here. If the broker or
   * an interceptor gives that message notes, they follow the record's value, as a binary map.
   */
  void writeCopy(Change.PutRecord copy);

  /**
   * Makes everything take effect or, when it fails, rolls back. A duplicate id among the sends
   * fails it with DUPLICATE_ID.
   */
  default CompletableFuture<Void> commit() {
    return commit(() -> {});
  }

  /**
   * As {@link #commit()}.
   *
   * @param tookEffect runs on the broker's thread as the commit succeeds, before it is durable, and
   *     must neither wait nor throw
   */
  CompletableFuture<Void> commit(Runnable tookEffect);

  /**
   * Drops the sends. Each delivery that was acknowledged goes back to its queue as a failed one.
   */
  CompletableFuture<Void> rollback();
}
