package io.letomq.transport.body;

import io.letomq.core.message.Message;
import io.letomq.core.session.Scope;
import io.letomq.core.session.Session;
import io.letomq.core.session.Upload;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;

/** A large message whose start is here, and whose rest goes to the store as it arrives. */
public record ArrivingMessage(Message start, Upload rest) {
  public ArrivingMessage(Session session, Message start) {
    this(start, session.upload(start.header().destination()));
  }

  /** Copies the bytes. A refusal shows only when the message is sent. */
  public void append(ByteBuffer bytes) {
    rest.append(bytes);
  }

  public CompletableFuture<Void> sendIn(Scope scope) {
    return scope.send(start, rest);
  }

  public void abort() {
    rest.abort();
  }
}
