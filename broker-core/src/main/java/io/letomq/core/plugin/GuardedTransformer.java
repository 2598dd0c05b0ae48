package io.letomq.core.plugin;

import io.letomq.core.message.Message;
import io.letomq.core.message.TraceContext;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** A {@link Transformer} behind its {@link PluginGuard}, with a check of what it returns. */
public final class GuardedTransformer {
  private static final Duration DEADLINE = Duration.ofSeconds(5);

  private final Transformer transformer;
  private final PluginGuard guard;

  public GuardedTransformer(Transformer transformer) {
    this.transformer = transformer;
    guard = new PluginGuard("The transformer " + transformer.getClass().getName(), DEADLINE);
  }

  /** Completes on the guard's thread, in the order of the calls, or fails as the guard does. */
  public CompletableFuture<Message> transform(Message message) {
    return guard.call(() -> checked(transformer.transform(message), message));
  }

  private static Message checked(Message result, Message original) {
    if (result == null) throw new IllegalArgumentException("its result is null");
    if (result.bytes().length > Math.max(original.bytes().length, Message.MAX_INLINE_BYTES)
        || (result.largeBody() != null && !result.largeBody().equals(original.largeBody())))
      throw new IllegalArgumentException("its result is over 1 MiB, or has another large body");
    return TraceContext.inherit(result, original);
  }
}
