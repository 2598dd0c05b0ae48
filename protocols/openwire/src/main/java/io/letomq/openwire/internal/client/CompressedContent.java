package io.letomq.openwire.internal.client;

import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.session.Session;
import io.letomq.core.settings.Settings;
import io.letomq.transport.body.BodyInflater;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import org.apache.activemq.command.ActiveMQBytesMessage;
import org.apache.activemq.command.ActiveMQMessage;
import org.jspecify.annotations.Nullable;

/** A content that is inflated as it arrives. That of a bytes message begins with its length. */
final class CompressedContent {
  private static final byte ZLIB_HEADER = 0x78;

  private final BodyInflater inflater;
  private final ArrivingContent inflated;
  private boolean lengthComes;
  private @Nullable BrokerException refusal;

  CompressedContent(
      ActiveMQMessage message, Session session, ArrivingContent inflated, Settings acceptor) {
    this.inflated = inflated;
    lengthComes = message instanceof ActiveMQBytesMessage;
    inflater =
        new BodyInflater(
            session, acceptor, OpenWireSettings.MAX_INFLATED_SIZE, inflated::append, this::refuse);
  }

  /** Whether a content begins as a compressed one of this message would. */
  static boolean mayBegin(ActiveMQMessage message, ByteBuffer first) {
    int at = message instanceof ActiveMQBytesMessage ? Integer.BYTES : 0;
    return first.remaining() > at && first.get(first.position() + at) == ZLIB_HEADER;
  }

  /** Completes when the next piece may follow. A refusal shows only at the end. */
  CompletableFuture<Void> append(ByteBuffer piece) {
    if (lengthComes) inflater.stopAt(Integer.toUnsignedLong(piece.getInt()));
    lengthComes = false;
    return inflater.append(piece);
  }

  /**
   * @throws BrokerException if it was unsound
   */
  ArrivingContent finish() {
    inflater.finish();
    if (refusal != null) throw refusal;
    return inflated;
  }

  void abort() {
    inflater.close();
    refuse("The message was given up before its end.");
  }

  private void refuse(String reason) {
    if (refusal != null) return;
    refusal = new BrokerException(Reason.INVALID_ARGUMENT, reason);
    inflated.abort();
  }
}
