package io.letomq.core.plugin;

import io.letomq.core.message.Message;
import io.letomq.core.message.NeutralFormat;

/** Changes the messages that pass through a divert. */
public interface Transformer extends Plugin {
  /**
   * Returns the message to forward, such as one from {@link NeutralFormat#message}. Calls come one
   * at a time, off the broker's threads, and may block for up to 5 s. If it throws or takes longer,
   * the message becomes a dead letter as it was, and a retry of that calls the transformer again.
   * Its destination stays the divert's, and a large body can be kept or dropped but not replaced.
   */
  Message transform(Message message);
}
