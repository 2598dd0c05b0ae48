package io.letomq.core.internal.connection;

import io.letomq.core.internal.intake.Admitted;
import io.letomq.core.internal.intake.BlockReason;
import io.letomq.core.internal.intake.Intake;
import io.letomq.core.internal.transaction.PendingTransaction;
import io.letomq.core.message.Message;
import io.letomq.core.message.QualifiedName;
import io.letomq.core.session.Broker;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Scope;
import io.letomq.core.session.Upload;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Sends and acknowledgements, which differ between scopes only in the transaction that they join.
 */
abstract class ClientScope implements Scope {
  abstract ClientSession session();

  /**
   * On the loop: the transaction to join, or null to take effect at once.
   *
   * @throws BrokerException if the scope has ended
   */
  @Nullable PendingTransaction work() {
    return null;
  }

  /** On the loop: whether a send now would only be gathered, and so need not wait for room. */
  boolean isGathering() {
    return work() != null;
  }

  @Override
  public CompletableFuture<Void> send(Message message) {
    return session().inLine(new ClientSend(message, null));
  }

  @Override
  public CompletableFuture<Void> send(Message start, Upload rest) {
    return session().inLine(new ClientSend(start, rest));
  }

  private final class ClientSend extends SendRequest {
    private final ClientSession session = session();
    private final Intake intake = session.services.intake();
    private @Nullable PendingTransaction work;

    ClientSend(Message start, @Nullable Upload rest) {
      super(session().handoff, start, rest);
    }

    @Override
    BlockReason room() {
      return isGathering() ? BlockReason.NONE : session.reservations.blockReason(start);
    }

    @Override
    @Nullable Admitted admit() {
      session.checkNotStopped();
      work = work();
      Message message = whole();
      String address = message.header().address();
      if (QualifiedName.parse(address).address().equals(Broker.MANAGEMENT_ADDRESS)) {
        manage(message);
        return null;
      }
      Admitted admitted = intake.admit(session.actor, session.actor.clientId(), message);
      if (session.reservations.spend(admitted.message()) && work != null) work.hasRoomOn(address);
      return admitted;
    }

    @Override
    void accept(Admitted ready) {
      if (work == null) intake.route(ready);
      else work.send(ready);
    }

    @Override
    void abandon(BrokerException cause) {
      dropUpload();
      session.sendRefused();
      if (work != null) work.markRollbackOnly(cause);
    }

    @Override
    public boolean writes() {
      return !isGathering();
    }

    @Override
    public boolean isRefusable() {
      return true;
    }

    private void manage(Message request) {
      intake.check(session.actor, request.header().destination(), request.size());
      if (request.largeBody() != null)
        throw new BrokerException(
            BrokerException.Reason.MESSAGE_TOO_LARGE,
            "A management message may have at most %d bytes.".formatted(Message.MAX_INLINE_BYTES));
      session.reservations.spend(request);
      session.services.management().handle(session.actor, request);
    }
  }
}
