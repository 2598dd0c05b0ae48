package io.letomq.core.session;

import java.util.concurrent.CompletableFuture;

/** Where the large body of one message is read from. */
public interface BodySource {
  /** Fails with MESSAGE_GONE if the message was removed. Ask a delivery before settling it. */
  CompletableFuture<byte[]> readChunk(int index);

  /**
   * Completes when there is memory for a converted copy of that size, which may then be kept until
   * the delivery is sent or settled. A second call asks for no more. Fails as {@link #readChunk}
   * does if the delivery has ended meanwhile.
   */
  default CompletableFuture<Void> reserveConversion(long bytes) {
    return CompletableFuture.allOf();
  }
}
