package io.letomq.transport;

import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Session;
import io.letomq.core.session.Transaction;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A client's local transaction. The broker fails a commit for the sends that it refused itself;
 * this does the same for those that the protocol refused, which the broker never saw. It begins
 * with its first work, and can be used again after its end.
 */
public final class LocalTransaction {
  private final Session session;
  private @Nullable Transaction begun;
  private @Nullable RuntimeException commitFailure;

  public LocalTransaction(Session session) {
    this.session = session;
  }

  /**
   * Where its work goes.
   *
   * @throws BrokerException if no transaction can be begun
   */
  public Transaction open() {
    if (begun == null) begun = session.begin();
    return begun;
  }

  /** Makes the commit roll back, and fail with the first failure that is given here. */
  public void markRollbackOnly(RuntimeException failure) {
    if (commitFailure == null) commitFailure = failure;
  }

  public CompletableFuture<Void> commit() {
    RuntimeException failure = commitFailure;
    if (failure != null)
      return rollback().thenCompose(done -> CompletableFuture.failedFuture(failure));
    Transaction ending = end();
    return ending == null ? session.sync() : ending.commit();
  }

  public CompletableFuture<Void> rollback() {
    Transaction ending = end();
    return ending == null ? session.sync() : ending.rollback();
  }

  private @Nullable Transaction end() {
    Transaction ending = begun;
    begun = null;
    commitFailure = null;
    return ending;
  }
}
