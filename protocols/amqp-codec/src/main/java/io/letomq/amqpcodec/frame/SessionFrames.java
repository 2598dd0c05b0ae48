package io.letomq.amqpcodec.frame;

import static io.letomq.amqpcodec.frame.Performative.ABSENT;

import io.netty.buffer.ByteBuf;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One end of a session: numbers its transfers, follows the peer's window, and joins outcomes. */
public final class SessionFrames {
  /** Link credit and paused reading hold a sender back, so the window never needs to. */
  private static final int WINDOW = Integer.MAX_VALUE;

  private final FrameOutput output;
  private final int channel;
  private int nextIncomingId;
  private int incomingWindow = WINDOW;
  private int nextOutgoingId;
  private long peerWindow;

  // The run of incoming deliveries whose common outcome has not been written yet.
  private @Nullable DeliveryState runOutcome;
  private int runFirst;
  private int runLast;

  public SessionFrames(FrameOutput output, int channel) {
    this.output = output;
    this.channel = channel;
  }

  public void onBegin(Performative.Begin begin) {
    nextIncomingId = (int) begin.nextOutgoingId();
    peerWindow = begin.incomingWindow();
  }

  public void onTransfer() {
    nextIncomingId++;
    if (--incomingWindow < WINDOW / 2) sayOwnFlow();
  }

  public void onFlow(Performative.Flow flow) {
    int seenId = flow.nextIncomingId() == ABSENT ? 0 : (int) flow.nextIncomingId();
    peerWindow = flow.incomingWindow() - (nextOutgoingId - seenId);
  }

  /** Whether the peer takes another transfer. */
  public boolean hasWindow() {
    return peerWindow > 0;
  }

  /** Writes a frame, behind the outcomes that were decided before it. */
  public void say(Performative performative) {
    writeDispositions();
    output.frame(channel, performative);
  }

  public void sayBegin(int remoteChannel, long handleMax) {
    say(new Performative.Begin(remoteChannel, 0, WINDOW, WINDOW, handleMax));
  }

  public void sayFlow(long handle, long deliveryCount, long credit, boolean drain) {
    incomingWindow = WINDOW;
    say(
        new Performative.Flow(
            Integer.toUnsignedLong(nextIncomingId),
            WINDOW,
            Integer.toUnsignedLong(nextOutgoingId),
            WINDOW,
            handle,
            deliveryCount,
            credit,
            drain,
            false,
            Map.of()));
  }

  public void sayOwnFlow() {
    sayFlow(ABSENT, ABSENT, ABSENT, false);
  }

  /**
   * Settles an incoming delivery. Neighbours with the same outcome share one disposition.
   *
   * @return whether it is the first to wait for {@link #writeDispositions}
   */
  public boolean settle(int deliveryId, DeliveryState outcome) {
    boolean isFirst = runOutcome == null;
    if (deliveryId != runLast + 1 || !outcome.equals(runOutcome)) {
      writeDispositions();
      runOutcome = outcome;
      runFirst = deliveryId;
    }
    runLast = deliveryId;
    return isFirst;
  }

  public void writeDispositions() {
    DeliveryState outcome = runOutcome;
    if (outcome == null) return;
    runOutcome = null;
    long first = Integer.toUnsignedLong(runFirst);
    long last = Integer.toUnsignedLong(runLast);
    output.frame(channel, new Performative.Disposition(true, first, last, true, outcome));
  }

  /** How many of the bytes that are ready the next transfer may carry. */
  public int payloadBytes(int readyBytes) {
    return output.payloadBytes(readyBytes);
  }

  /** Starts a transfer frame, and returns the buffer to which its payload must be appended. */
  public ByteBuf transfer(Performative.Transfer transfer, int payloadBytes) {
    peerWindow--;
    nextOutgoingId++;
    return output.transfer(channel, transfer, payloadBytes);
  }
}
