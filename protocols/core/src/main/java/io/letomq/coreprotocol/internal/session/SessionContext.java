package io.letomq.coreprotocol.internal.session;

import io.letomq.core.message.Destination;
import io.letomq.core.session.Session;
import io.letomq.coreprotocol.internal.request.SessionRequest;
import io.letomq.coreprotocol.internal.wire.FrameWriter;
import io.letomq.coreprotocol.internal.wire.Version;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** What the parts of a session share. */
public record SessionContext(
    SessionHost connection,
    SessionChannel channel,
    UserLogin login,
    Session session,
    SessionRequest request,
    TransactionScopes scopes,
    Consumer<CompletableFuture<?>> holder) {
  /** Puts off the session's later packets until the work has ended. */
  public void holdUntil(CompletableFuture<?> work) {
    holder.accept(work);
  }

  public FrameWriter writer() {
    return connection.writer();
  }

  public Version version() {
    return channel.version();
  }

  public Executor loop() {
    return connection.endpoint().channel().eventLoop();
  }

  /** The broker's name for what the client calls so. */
  public Destination destination(String clientName) {
    return connection.names().fromClient(clientName, version());
  }

  public ClientAddress clientAddress(String clientName) {
    return new ClientAddress(clientName, destination(clientName));
  }

  /** A refusal that takes its turn behind the answers to earlier requests. */
  public <T> CompletableFuture<T> refuseInTurn(RuntimeException refusal) {
    return session.sync().thenCompose(synced -> CompletableFuture.failedFuture(refusal));
  }
}
