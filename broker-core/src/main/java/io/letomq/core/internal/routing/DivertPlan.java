package io.letomq.core.internal.routing;

import io.letomq.core.message.Message;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an address's diverts make of one message. It is worked out ahead of routing, because
 * transformers run off the loop.
 *
 * @param takenAway whether an exclusive divert keeps it from the address's own queues
 */
public record DivertPlan(boolean takenAway, List<Forward> forwards) {
  static final DivertPlan NONE = new DivertPlan(false, List.of());

  /** The addresses that it forwards to, at any step. */
  Stream<String> targets() {
    return forwards.stream()
        .filter(forward -> forward.failure == null)
        .flatMap(
            forward ->
                Stream.concat(
                    Stream.of(forward.message.header().address()), forward.next.targets()));
  }

  /**
   * @param failure why the transformer gave no result, so that the message is a dead letter of the
   *     address that the divert watches
   * @param next the diverts of the target
   */
  record Forward(String divert, Message message, @Nullable String failure, DivertPlan next) {}
}
