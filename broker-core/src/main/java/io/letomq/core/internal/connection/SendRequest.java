package io.letomq.core.internal.connection;

import io.letomq.core.internal.intake.Admitted;
import io.letomq.core.internal.intake.BlockReason;
import io.letomq.core.internal.queue.QueueEntry;
import io.letomq.core.message.Message;
import io.letomq.core.session.Upload;
import org.jspecify.annotations.Nullable;

/**
 * One message in a session's line: it waits for room, is admitted, and waits for its interceptors
 * and transformers.
 */
abstract class SendRequest extends OrderedRequest {
  /** The whole message, unless an upload has the rest. */
  final Message start;

  private final @Nullable ClientUpload rest;
  private @Nullable Admitted admitted;

  SendRequest(LoopHandoff handoff, Message start, @Nullable Upload rest) {
    super(handoff, QueueEntry.footprint(start));
    this.start = start;
    this.rest = (ClientUpload) rest;
    if (this.rest != null) this.rest.finish();
  }

  abstract BlockReason room();

  /** Null if there is nothing to route. */
  abstract @Nullable Admitted admit();

  abstract void accept(Admitted ready);

  final Message whole() {
    return rest == null ? start : rest.attachTo(start);
  }

  final void dropUpload() {
    if (rest != null) rest.drop();
  }

  @Override
  public final BlockReason blockReason() {
    return admitted == null ? room() : admitted.blockReason();
  }

  @Override
  final boolean run() {
    if (admitted == null) admitted = admit();
    if (admitted == null) return true;
    if (!admitted.isReady()) return false;
    admitted.checkVerdict();
    accept(admitted);
    return true;
  }
}
