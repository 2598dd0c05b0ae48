package io.letomq.core.node;

import org.jspecify.annotations.Nullable;

/** A node cannot go on, for a reason other than its store. The text says what to do. */
public final class NodeException extends RuntimeException {
  NodeException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
