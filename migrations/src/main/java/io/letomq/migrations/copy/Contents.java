package io.letomq.migrations.copy;

import io.letomq.core.store.Change;
import java.util.function.Consumer;

/**
 * All that a store holds, wherever it is kept: in a store, an archive or another broker's export.
 */
public interface Contents {
  /**
   * Hands over the changes that build it in an empty store, which add and never take away. A mark
   * comes before the ids that it covers, a queue before its messages, and chunks before the first
   * message that refers to them. Each call starts from the beginning.
   *
   * @throws CopyException if the contents are damaged
   */
  void streamTo(Consumer<Change> sink);
}
