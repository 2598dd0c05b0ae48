package io.letomq.transport.body;

import static java.util.Objects.requireNonNull;

import io.letomq.core.session.BodyPieces;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads a large body for a delivery that writes as its socket allows, one piece at a time. */
public final class PieceReader {
  private final @Nullable BodyPieces pieces;
  private final Consumer<CompletableFuture<?>> writeAgainAfter;
  private @Nullable CompletableFuture<ByteBuffer> next;

  /**
   * @param first what comes before the pieces, if anything
   * @param writeAgainAfter is given each read that the store has yet to answer, once
   */
  public PieceReader(
      @Nullable ByteBuffer first,
      @Nullable BodyPieces pieces,
      Consumer<CompletableFuture<?>> writeAgainAfter) {
    this.next = first == null ? null : CompletableFuture.completedFuture(first);
    this.pieces = pieces;
    this.writeAgainAfter = writeAgainAfter;
  }

  public boolean hasNext() {
    return next != null || (pieces != null && pieces.hasNext());
  }

  /** Starts to read the next piece, unless that is under way. */
  public void prefetch() {
    if (next != null) return;
    next = requireNonNull(pieces).next();
    if (!next.isDone()) writeAgainAfter.accept(next);
  }

  /**
   * The next bytes, at most that many and perhaps none, or null while the store reads them.
   *
   * @throws CompletionException if the body has gone, as by a purge
   */
  public @Nullable ByteBuffer poll(int mostBytes) {
    prefetch();
    if (!requireNonNull(next).isDone()) return null;
    ByteBuffer piece = next.join();
    if (piece.remaining() <= mostBytes) {
      next = null;
      return piece;
    }
    ByteBuffer front = piece.slice(piece.position(), mostBytes);
    piece.position(piece.position() + mostBytes);
    return front;
  }
}
