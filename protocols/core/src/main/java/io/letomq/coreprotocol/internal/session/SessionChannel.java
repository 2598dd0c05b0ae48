package io.letomq.coreprotocol.internal.session;

import io.letomq.coreprotocol.internal.request.SessionRequest;
import io.letomq.coreprotocol.internal.wire.CorePacket;
import io.letomq.coreprotocol.internal.wire.CoreRefusal;
import io.letomq.coreprotocol.internal.wire.FrameWriter;
import io.letomq.coreprotocol.internal.wire.Version;
import io.letomq.transport.Endpoint;
import io.netty.buffer.ByteBuf;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A session's way back to its client. Replies go out as the broker's futures complete, which is in
 * the order of the requests.
 */
public final class SessionChannel {
  private static final Logger LOG = LoggerFactory.getLogger(SessionChannel.class);

  private final Endpoint endpoint;
  private final FrameWriter writer;
  private final long id;
  private final Version version;
  private final @Nullable Confirmations confirmations;
  private final int windowBytes;
  private final Runnable confirmTask = this::confirm;
  private long unconfirmedBytes;
  private int lastConfirmed = -1;
  private boolean confirmationDue;
  private int lastWarnedCode = -1;

  public SessionChannel(
      SessionHost connection, SessionRequest request, Version version, boolean mayBeRemade) {
    this.endpoint = connection.endpoint();
    this.writer = connection.writer();
    this.id = request.channelId();
    this.version = version;
    boolean hasWindow = request.confirmationWindowBytes() >= 0;
    this.confirmations = hasWindow ? new Confirmations(mayBeRemade) : null;
    // Confirmations are all that tells an older client of a stored send, so it gets them at once.
    this.windowBytes = version.correlatesSends() ? request.confirmationWindowBytes() : 0;
  }

  public long id() {
    return id;
  }

  public Version version() {
    return version;
  }

  public ByteBuf begin(byte type) {
    return writer.begin(type, id);
  }

  /** Returns the size of the frame. */
  public int end() {
    return writer.end();
  }

  /** Whether only a confirmation tells the client how a send without a reply has ended. */
  public boolean confirmsInPlaceOfReplies() {
    return confirmations != null && !version.correlatesSends();
  }

  public void received(byte type, ByteBuf payload) {
    if (confirmations == null) return;
    confirmations.received(type, payload);
    unconfirmedBytes += CorePacket.HEADER_BYTES + payload.readableBytes();
    confirmSoon();
  }

  /** Keeps the packet that came last from being confirmed until {@link #finish}. */
  public int leaveUnfinished() {
    return confirmations == null ? 0 : confirmations.leaveUnfinished();
  }

  public void finish(int packet) {
    if (confirmations == null) return;
    confirmations.finish(packet);
    confirmSoon();
  }

  public void confirm() {
    confirmationDue = false;
    int finished = confirmations == null ? lastConfirmed : confirmations.lastFinished();
    if (finished == lastConfirmed) return;
    lastConfirmed = finished;
    unconfirmedBytes = 0;
    begin(CorePacket.CONFIRMED).writeInt(finished);
    end();
  }

  /** Answers with OK or the refusal, if an answer is wanted, when the work has ended. */
  public void answer(boolean wanted, CompletableFuture<?> work) {
    work.whenComplete((result, failure) -> answer(wanted, CorePacket.UNCORRELATED, failure));
  }

  /** Answers with a packet of this type or the refusal when the work has ended. */
  public <T> void answer(CompletableFuture<T> work, byte type, BiConsumer<ByteBuf, T> payload) {
    work.whenComplete(
        (result, failure) -> {
          if (failure != null) answer(true, CorePacket.UNCORRELATED, failure);
          else {
            payload.accept(begin(type), result);
            end();
          }
        });
  }

  /**
   * An unwanted refusal would end whichever call the client is waiting in, so it is only logged.
   */
  public void answer(boolean wanted, long correlationId, @Nullable Throwable failure) {
    if (failure != null && wanted)
      CoreRefusal.of(failure).write(writer, id, version, correlationId);
    else if (failure != null) warn(CoreRefusal.of(failure));
    else if (wanted) {
      ByteBuf out = begin(CorePacket.OK);
      if (version.correlatesSends()) out.writeLong(correlationId);
      end();
    }
  }

  private void confirmSoon() {
    if (confirmationDue || unconfirmedBytes < windowBytes) return;
    confirmationDue = true;
    writer.atEndOfBurst(confirmTask);
  }

  /** A stream of refused sends makes one line. */
  private void warn(CoreRefusal refusal) {
    if (refusal.code() == lastWarnedCode || !endpoint.channel().isActive()) return;
    lastWarnedCode = refusal.code();
    LOG.warn(
        "Refused a request from {}, which asked for no answer and is not told: {}",
        endpoint.remoteAddress(),
        String.valueOf(refusal.getMessage()).replaceAll("\\p{Cntrl}", "?"));
  }
}
