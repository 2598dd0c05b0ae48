package io.letomq.testkit.engine;

import io.letomq.core.message.Message;
import io.letomq.core.session.BodyStream;
import io.letomq.core.session.Delivery;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;

/** Puts delivered messages together, so that a test can compare them whole. */
public final class WholeMessages {
  private WholeMessages() {}

  /** The message with its large body inline. */
  public static CompletableFuture<Message> assemble(Delivery delivery, Message message) {
    if (message.largeBody() == null) return CompletableFuture.completedFuture(message);
    ByteBuffer whole = ByteBuffer.allocate(Math.toIntExact(message.size()));
    return copy(new BodyStream(delivery, message, 0, message.size()), whole)
        .thenApply(done -> message.withContent(whole.array(), null));
  }

  private static CompletableFuture<Void> copy(BodyStream from, ByteBuffer to) {
    return from.hasNext()
        ? from.next().thenCompose(piece -> copy(from, to.put(piece)))
        : CompletableFuture.allOf();
  }
}
