package io.letomq.core.store;

import io.letomq.core.message.Message;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An XA branch between prepare and its outcome. To the store it is only data, except that it keeps
 * the large bodies of its sends alive. Reads still return the acknowledged entries: the engine
 * hides them.
 *
 * @param sends not yet routed; that happens at commit
 * @param owner the user who began it, or null if release 0.1 prepared it
 */
public record PreparedBranch(
    BranchId id, long preparedAtMs, List<Message> sends, List<Slot> acks, @Nullable String owner) {
  public PreparedBranch(BranchId id, long preparedAtMs, List<Message> sends, List<Slot> acks) {
    this(id, preparedAtMs, sends, acks, null);
  }
}
