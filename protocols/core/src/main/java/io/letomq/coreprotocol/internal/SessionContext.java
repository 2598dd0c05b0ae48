package io.letomq.coreprotocol.internal;

import io.letomq.core.message.Destination;
import io.letomq.core.session.Session;
import io.letomq.coreprotocol.internal.wire.Version;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** What the parts of a session share. */
record SessionContext(
    CoreConnection connection,
    SessionChannel channel,
    UserLogin login,
    Session session,
    TransactionScopes scopes,
    Holder holder) {
  /** Puts off the session's later packets. */
  interface Holder {
    void holdUntil(CompletableFuture<?> work);
  }

  Version version() {
    return channel.version();
  }

  Executor loop() {
    return connection.endpoint().channel().eventLoop();
  }

  /** The broker's name for what the client calls so. */
  Destination destination(String clientName) {
    return connection.names().fromClient(clientName, version());
  }

  ClientAddress clientAddress(String clientName) {
    return new ClientAddress(clientName, destination(clientName));
  }

  /** A refusal that takes its turn behind the answers to earlier requests. */
  <T> CompletableFuture<T> refuseInTurn(RuntimeException refusal) {
    return session.sync().thenCompose(synced -> CompletableFuture.failedFuture(refusal));
  }
}
