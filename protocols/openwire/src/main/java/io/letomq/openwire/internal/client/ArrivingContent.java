package io.letomq.openwire.internal.client;

import static java.util.concurrent.CompletableFuture.allOf;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.letomq.core.message.Destination;
import io.letomq.core.message.Message;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.session.Scope;
import io.letomq.core.session.Session;
import io.letomq.core.session.Transaction;
import io.letomq.core.session.Upload;
import io.letomq.openwire.internal.message.IncomingMessage;
import io.letomq.openwire.internal.wire.ModifiedUtf8;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A message's content: in memory while it fits an ordinary message, and then an upload. */
final class ArrivingContent {
  /** Less than a turn of inflation, so that nothing is held here while that waits. */
  private static final int MAX_GATHERED_BYTES = 1000 << 10;

  private final Session session;
  private final Destination destination;
  private final boolean isText;
  private final List<ByteBuffer> gathered = new ArrayList<>(1);
  private @Nullable Upload upload;
  private long length;
  private boolean alsoUtf8 = true;

  /**
   * @param large whether it goes to the store from its first byte
   */
  ArrivingContent(Session session, Destination destination, boolean isText, boolean large) {
    this.session = session;
    this.destination = destination;
    this.isText = isText;
    if (large) beginUpload();
  }

  /** Unless it is large, it keeps the buffer. */
  void append(ByteBuffer piece) {
    if (isText && alsoUtf8) {
      int framing = (int) Math.min(piece.remaining(), Math.max(0, Integer.BYTES - length));
      alsoUtf8 = ModifiedUtf8.isAlsoUtf8(piece.duplicate().position(piece.position() + framing));
    }
    length += piece.remaining();
    if (length > MAX_GATHERED_BYTES) beginUpload();
    if (upload == null) gathered.add(piece);
    else upload.append(piece);
  }

  boolean isAlsoUtf8() {
    return alsoUtf8;
  }

  /**
   * @param atOnce whether the scope is no transaction
   */
  CompletableFuture<Void> send(IncomingMessage incoming, Scope scope, boolean atOnce) {
    if (incoming.head().length + length > Message.MAX_INLINE_BYTES) beginUpload();
    List<Message> messages = incoming.toMessages(gathered);
    if (messages.size() == 1)
      return upload == null ? scope.send(messages.get(0)) : scope.send(messages.get(0), upload);
    if (upload != null)
      throw new BrokerException(
          Reason.MESSAGE_TOO_LARGE,
          "A message that is sent to a composite destination has at most %d bytes. Send each copy by itself."
              .formatted(MAX_GATHERED_BYTES));
    if (!atOnce)
      return allOf(messages.stream().map(scope::send).toArray(CompletableFuture<?>[]::new));
    Transaction all = session.begin();
    messages.forEach(all::send);
    return all.commit()
        .exceptionallyCompose(
            failure ->
                failure instanceof BrokerException refusal
                        && refusal.reason() == Reason.DUPLICATE_ID
                    ? allOf()
                    : failedFuture(failure));
  }

  private void beginUpload() {
    if (upload != null) return;
    upload = session.upload(destination);
    gathered.forEach(upload::append);
    gathered.clear();
  }

  void abort() {
    if (upload != null) upload.abort();
  }
}
