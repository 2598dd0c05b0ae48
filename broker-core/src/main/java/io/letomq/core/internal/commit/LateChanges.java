package io.letomq.core.internal.commit;

import io.letomq.core.store.Change;
import java.util.List;
import java.util.function.Consumer;

/** The last changes of a commit, for which the store has to be read first. */
public interface LateChanges {

  /**
   * Called once, when the store has been handed every earlier commit. This commit and all later
   * ones wait for the answer, so it must not wait for memory, which they may hold.
   */
  void supply(Consumer<List<Change>> then);
}
