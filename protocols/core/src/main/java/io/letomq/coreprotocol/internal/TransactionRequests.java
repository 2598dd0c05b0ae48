package io.letomq.coreprotocol.internal;

import io.letomq.core.session.BrokerException;
import io.letomq.core.session.XaSession;
import io.letomq.core.store.BranchId;
import io.letomq.coreprotocol.internal.consume.Consumers;
import io.letomq.coreprotocol.internal.session.SessionChannel;
import io.letomq.coreprotocol.internal.session.SessionContext;
import io.letomq.coreprotocol.internal.session.TransactionScopes;
import io.letomq.coreprotocol.internal.wire.CorePacket;
import io.letomq.coreprotocol.internal.wire.CoreRefusal;
import io.letomq.coreprotocol.internal.wire.CoreTypes;
import io.letomq.coreprotocol.internal.wire.ProtocolViolation;
import io.letomq.transport.Failures;
import io.netty.buffer.ByteBuf;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/** The packets of local and XA transactions. The state of a branch is the broker's. */
final class TransactionRequests {
  private final SessionContext context;
  private final SessionChannel channel;
  private final TransactionScopes scopes;
  private final Consumers consumers;

  TransactionRequests(SessionContext context, Consumers consumers) {
    this.context = context;
    this.channel = context.channel();
    this.scopes = context.scopes();
    this.consumers = consumers;
  }

  void handle(byte type, ByteBuf in) {
    switch (type) {
      case CorePacket.COMMIT -> commit(in);
      case CorePacket.ROLLBACK -> {
        consumers.returnDeliveries(in.readBoolean());
        channel.answer(true, scopes.rollback());
      }
      case CorePacket.XA_START -> attach(in, XaSession::start);
      case CorePacket.XA_JOIN -> attach(in, XaSession::join);
      case CorePacket.XA_RESUME -> attach(in, XaSession::resume);
      case CorePacket.XA_SUSPEND ->
          consumers.afterAcknowledgements(() -> answer(detach(xa().suspend())));
      case CorePacket.XA_END -> withBranch(in, id -> end(id, in.readBoolean()));
      case CorePacket.XA_PREPARE -> withBranch(in, id -> answer(xa().prepare(id)));
      case CorePacket.XA_COMMIT -> withBranch(in, id -> answer(xa().commit(id, in.readBoolean())));
      case CorePacket.XA_FORGET -> withBranch(in, id -> answer(xa().forget(id)));
      case CorePacket.XA_ROLLBACK -> {
        // Whichever branch this is, the client has emptied its consumers' buffers.
        consumers.returnDeliveries(false);
        withBranch(in, id -> answer(xa().rollback(id)));
      }
      case CorePacket.XA_BRANCH_LOST -> {
        BranchId id = readBranch(in, unanswered -> {});
        if (id == null) return;
        xa().interrupted(id);
        scopes.attachedTo(id);
      }
      case CorePacket.XA_RECOVER ->
          channel.answer(
              xa().recover(), CorePacket.XA_RECOVERED, TransactionRequests::writeBranches);
      case CorePacket.XA_SET_TIMEOUT -> {
        int seconds = in.readInt();
        if (seconds >= 0) xa().setTimeoutSeconds(seconds);
        channel.answer(
            context.session().sync(),
            CorePacket.XA_TIMEOUT_SET,
            (out, done) -> out.writeBoolean(seconds >= 0));
      }
      case CorePacket.XA_GET_TIMEOUT ->
          channel.answer(
              context.session().sync(),
              CorePacket.XA_TIMEOUT,
              (out, done) -> out.writeInt(xa().timeoutSeconds()));
      default -> throw new ProtocolViolation("packet type " + type + " has no place in a session");
    }
  }

  /** A client that correlates its commits sends an empty one when it will not wait. */
  private void commit(ByteBuf in) {
    boolean wanted = in.isReadable() || !context.version().correlatesCommits();
    long correlationId = in.isReadable() ? in.readLong() : CorePacket.UNCORRELATED;
    consumers.afterAcknowledgements(
        () ->
            scopes
                .commit()
                .whenComplete((done, failure) -> channel.answer(wanted, correlationId, failure)));
  }

  private XaSession xa() {
    return context.session().xa();
  }

  private void attach(ByteBuf in, BiFunction<XaSession, BranchId, CompletableFuture<Void>> step) {
    withBranch(
        in,
        id ->
            consumers.afterAcknowledgements(
                () -> answer(step.apply(xa(), id).thenRun(() -> scopes.attachedTo(id)))));
  }

  private void end(BranchId id, boolean failed) {
    consumers.afterAcknowledgements(() -> answer(detach(xa().end(id, failed))));
  }

  private CompletableFuture<Void> detach(CompletableFuture<Void> step) {
    return step.whenComplete(
        (done, failure) -> {
          // After this error the session is where it was; after any other it has left the branch.
          int code = xaCode(failure);
          if (code != XAException.XAER_PROTO && code != XAException.XAER_NOTA)
            scopes.attachedTo(null);
        });
  }

  private void withBranch(ByteBuf in, Consumer<BranchId> action) {
    BranchId id = readBranch(in, refusal -> answer(context.refuseInTurn(refusal)));
    if (id != null) action.accept(id);
  }

  private void answer(CompletableFuture<Void> step) {
    step.whenComplete(
        (done, failure) -> {
          ByteBuf out = channel.begin(CorePacket.XA_RESULT);
          out.writeBoolean(failure != null).writeInt(xaCode(failure));
          CoreTypes.writeOptionalText(
              out, failure == null ? null : CoreRefusal.of(failure).getMessage());
          if (context.version().correlatesSends()) out.writeLong(CorePacket.UNCORRELATED);
          channel.end();
        });
  }

  /** RMFAIL, unlike RMERR, leaves the transaction manager free to try again. */
  private static int xaCode(@Nullable Throwable failure) {
    if (failure == null) return XAResource.XA_OK;
    return Failures.unwrap(failure) instanceof BrokerException refused
            && refused.reason() == BrokerException.Reason.XA
        ? refused.xaCode()
        : XAException.XAER_RMFAIL;
  }

  private static @Nullable BranchId readBranch(ByteBuf in, Consumer<BrokerException> onRefusal) {
    int formatId = in.readInt();
    byte[] qualifier = CoreTypes.readBytes(in);
    try {
      return XaSession.branchId(formatId, CoreTypes.readBytes(in), qualifier);
    } catch (BrokerException tooLong) {
      onRefusal.accept(tooLong);
      return null;
    }
  }

  private static void writeBranches(ByteBuf out, List<BranchId> branches) {
    out.writeInt(branches.size());
    for (BranchId branch : branches) {
      out.writeInt(branch.formatId());
      CoreTypes.writeBytes(out, HexFormat.of().parseHex(branch.qualifier()));
      CoreTypes.writeBytes(out, HexFormat.of().parseHex(branch.globalId()));
    }
  }
}
