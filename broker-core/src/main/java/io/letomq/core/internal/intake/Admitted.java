package io.letomq.core.internal.intake;

import io.letomq.core.internal.routing.DuplicateIds;
import io.letomq.core.internal.routing.Router;
import io.letomq.core.internal.topology.SendTarget;
import io.letomq.core.message.Message;
import io.letomq.core.session.BrokerException;
import org.jspecify.annotations.Nullable;

/**
 * A message that {@link Intake} has let in. Once it has passed {@link #checkVerdict}, nothing can
 * refuse it any more.
 */
public final class Admitted {
  final SendTarget target;
  final String senderId;
  Router.@Nullable Transformation transformation;
  Message message;
  boolean intercepting;
  @Nullable BrokerException refusal;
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
    if (intercepting) return BlockReason.INTERCEPTING;
    if (transformation != null && !transformation.done().isDone()) return BlockReason.TRANSFORMING;
    return duplicateIds.isAtHand(message) ? BlockReason.NONE : BlockReason.READING_IDS;
  }

  public boolean isReady() {
    return blockReason() == BlockReason.NONE;
  }

  /** Call it once it is ready. It throws an interceptor's refusal. */
  public void checkVerdict() {
    if (refusal != null) throw refusal;
  }
}
