package io.letomq.core.internal.intake;

import io.letomq.core.internal.routing.DuplicateIds;
import io.letomq.core.internal.routing.Router;
import io.letomq.core.internal.topology.SendTarget;
import io.letomq.core.message.Message;
import org.jspecify.annotations.Nullable;

/** A message that {@link Intake} has let in, and that nothing can refuse any more. */
public final class Admitted {
  final SendTarget target;
  final String senderId;
  Router.@Nullable Transformation transformation;
  private final Message message;
  private final DuplicateIds duplicateIds;

  Admitted(Message message, SendTarget target, String senderId, DuplicateIds duplicateIds) {
    this.duplicateIds = duplicateIds;
    this.message = message;
    this.target = target;
    this.senderId = senderId;
  }

  public Message message() {
    return message;
  }

  /** Ask in the task that routes it. Blocked senders are woken when the reason ends. */
  public BlockReason blockReason() {
    if (transformation != null && !transformation.done().isDone()) return BlockReason.TRANSFORMING;
    return duplicateIds.isAtHand(message) ? BlockReason.NONE : BlockReason.READING_IDS;
  }

  public boolean isReady() {
    return blockReason() == BlockReason.NONE;
  }
}
