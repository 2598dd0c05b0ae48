package io.letomq.coreprotocol.internal.session;

import io.letomq.core.message.Destination;
import io.letomq.core.session.Session;
import io.letomq.coreprotocol.internal.wire.Version;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** What the parts of a session share. */
public record SessionContext(
    SessionHost connection,
    SessionChannel channel,
    UserLogin login,
    Session session,
    TransactionScopes scopes,
    Holder holder) {
  /** Puts off the session's later packets. */
  public interface Holder {
    void holdUntil(CompletableFuture<?> work);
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
