package io.letomq.core.session;

import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;

/** Bytes that come a piece at a time. Ask for one at a time, on the connection's executor. */
public interface BodyPieces {
  boolean hasNext();

  /** The next piece, which may be empty and must not be written to. */
  CompletableFuture<ByteBuffer> next();
}
