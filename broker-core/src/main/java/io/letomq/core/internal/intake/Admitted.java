package io.letomq.core.internal.intake;

import io.letomq.core.internal.routing.Router;
import io.letomq.core.internal.topology.SendTarget;
import io.letomq.core.message.Message;
import org.jspecify.annotations.Nullable;

/** A message that {@link Intake} has let in, and that nothing can refuse any more. */
public final class Admitted {
  final SendTarget target;
  final String senderId;
  final Router.@Nullable Transformation transformation;
  private final Message message;

  Admitted(
      Message message,
      SendTarget target,
      String senderId,
      Router.@Nullable Transformation transformation) {
    this.message = message;
    this.target = target;
    this.senderId = senderId;
    this.transformation = transformation;
  }

  public Message message() {
    return message;
  }

  /** False while a transformer works on it. Blocked senders are woken when that ends. */
  public boolean isReady() {
    return transformation == null || transformation.done().isDone();
  }
}
