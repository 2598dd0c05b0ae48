package io.letomq.coreprotocol.internal.send;

import static java.util.Objects.requireNonNull;

import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.session.Scope;
import io.letomq.core.session.Upload;
import io.letomq.core.settings.Limit;
import io.letomq.coreprotocol.internal.message.IncomingMessage;
import io.letomq.coreprotocol.internal.session.SessionContext;
import io.letomq.coreprotocol.internal.wire.CoreRefusal;
import io.letomq.coreprotocol.internal.wire.CoreSettings;
import io.letomq.transport.body.BodyInflater;
import io.letomq.transport.body.UnfinishedSends;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A message whose body arrives in pieces or compressed. It becomes an ordinary message if it fits
 * one, and an upload otherwise.
 */
final class LargeSend {
  /** What zlib holds outside the heap. */
  private static final int INFLATER_BYTES = 48 * 1024;

  private final SessionContext context;
  private final IncomingMessage incoming;
  private final Header header;
  private final @Nullable BodyInflater inflater;
  private final UnfinishedSends unfinished;
  private long chargedBytes;
  private ByteBuf start = Unpooled.buffer(0);
  private @Nullable Message lead;
  private @Nullable Upload upload;
  private @Nullable CoreRefusal refusal;

  LargeSend(SessionContext context, IncomingMessage incoming, Header header) {
    this.context = context;
    this.incoming = incoming;
    this.header = header;
    this.inflater =
        incoming.isCompressed()
            ? new BodyInflater(
                context.session(),
                context.connection().endpoint().settings(),
                CoreSettings.MAX_INFLATED_SIZE,
                step -> keep(Unpooled.wrappedBuffer(step)),
                this::refuse)
            : null;
    this.unfinished = context.connection().unfinishedSends();
    Limit passed = unfinished.isFull() ? unfinished.limit() : incoming.passedLimit();
    if (passed != null) refuse(passed.refusal());
    else chargeWith(start.writerIndex());
  }

  boolean isDurable() {
    return header.durable();
  }

  /** Completes when the next piece may follow. A refusal shows only at the end. */
  CompletableFuture<Void> append(ByteBuf piece) {
    if (refusal != null) return CompletableFuture.allOf();
    if (inflater != null) return inflater.append(piece.nioBuffer());
    keep(piece);
    return CompletableFuture.allOf();
  }

  /**
   * @throws CoreRefusal if the body was unsound
   */
  CompletableFuture<Void> finish(Scope scope) {
    if (inflater != null) inflater.finish();
    if (refusal != null) throw refusal;
    charge(0);
    if (upload == null) return scope.send(incoming.toMessage(header, start));
    return scope.send(requireNonNull(lead), upload);
  }

  void abort() {
    refuse("The large message was given up before its end.");
  }

  private void keep(ByteBuf piece) {
    if (upload == null && start.readableBytes() + (long) piece.readableBytes() <= roomBytes()) {
      start.writeBytes(piece);
      chargeWith(start.writerIndex());
      return;
    }
    if (upload == null) {
      start.writeBytes(
          piece, Math.max(0, IncomingMessage.INLINE_BODY_BYTES - start.readableBytes()));
      lead = incoming.toMessage(header, start.readSlice(IncomingMessage.INLINE_BODY_BYTES));
      upload = context.session().upload(header.destination());
      upload.append(start.nioBuffer());
      start = Unpooled.EMPTY_BUFFER;
      chargeWith(lead.size());
    }
    upload.append(piece.nioBuffer());
  }

  private int roomBytes() {
    return unfinished.isCrowded() ? IncomingMessage.INLINE_BODY_BYTES : incoming.roomForBodyBytes();
  }

  private void chargeWith(long startBytes) {
    charge(incoming.headerBytes() + startBytes + (inflater == null ? 0 : INFLATER_BYTES));
  }

  private void charge(long totalBytes) {
    unfinished.add(totalBytes - chargedBytes);
    chargedBytes = totalBytes;
  }

  private void refuse(String reason) {
    if (refusal != null) return;
    refusal = new CoreRefusal(CoreRefusal.LARGE_MESSAGE, reason);
    start = Unpooled.EMPTY_BUFFER;
    charge(0);
    if (upload != null) upload.abort();
    if (inflater != null) inflater.close();
  }
}
