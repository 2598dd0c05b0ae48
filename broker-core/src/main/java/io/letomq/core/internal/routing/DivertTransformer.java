package io.letomq.core.internal.routing;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.letomq.core.message.Destination;
import io.letomq.core.message.Message;
import io.letomq.core.plugin.GuardedTransformer;
import io.letomq.core.plugin.Transformer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;

/**
 * A divert's transformer. A sender, or an entry in its queue, waits for it without holding up the
 * loop. A message with nowhere to wait, such as a dead letter that never reached a queue, is routed
 * at once, so the loop waits for that one, briefly.
 */
final class DivertTransformer {
  private static final long URGENT_MS = 1000;

  private final GuardedTransformer guarded;

  /** The call that the loop last gave up on. It does not wait behind that one again. */
  private volatile CompletableFuture<?> overdue = CompletableFuture.allOf();

  DivertTransformer(Transformer transformer) {
    guarded = new GuardedTransformer(transformer);
  }

  CompletableFuture<Message> transform(Message message, boolean urgent) {
    if (urgent && !overdue.isDone())
      return CompletableFuture.failedFuture(
          new TimeoutException("It is still busy with an earlier message"));
    Destination to = message.header().destination();
    CompletableFuture<Message> call =
        guarded
            .transform(message)
            .thenApply(result -> result.withHeader(result.header().withDestination(to)));
    if (!urgent) return call;
    return call.copy()
        .completeOnTimeout(message, URGENT_MS, MILLISECONDS)
        .thenCompose(
            result -> {
              if (call.isDone()) return call;
              overdue = call;
              return CompletableFuture.failedFuture(
                  new TimeoutException("It did not answer within " + URGENT_MS + " ms"));
            });
  }
}
