package io.letomq.coreprotocol.internal.session;

import io.letomq.coreprotocol.internal.request.ConsumerRequest;
import io.letomq.coreprotocol.internal.request.QueueRequest;
import io.letomq.coreprotocol.internal.wire.CorePacket;
import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;

/**
 * Numbers the packets of a session that has a confirmation window, and knows up to which all are
 * finished. The client takes a send that is covered for stored, so the count may lag behind the
 * client's own but must never run ahead of it.
 */
public final class Confirmations {
  /** A packet whose effect is not yet durable. */
  public static final class Unfinished {
    private final int number;
    private boolean finished;

    private Unfinished(int number) {
      this.number = number;
    }

    void finish() {
      finished = true;
    }
  }

  private final ArrayDeque<Unfinished> unfinished = new ArrayDeque<>();
  private int lastReceived = -1;
  private boolean mayBeRemaking;
  private byte previousType;

  /**
   * @param mayBeRemade the client may be making the session again after a failover
   */
  Confirmations(boolean mayBeRemade) {
    this.mayBeRemaking = mayBeRemade;
  }

  void received(byte type, ByteBuf payload) {
    if (mayBeRemaking) {
      mayBeRemaking = isPartOfRemaking(type, payload.duplicate());
      previousType = type;
      if (mayBeRemaking) return;
    }
    boolean unnumbered =
        type == CorePacket.CONFIRMED
            || type == CorePacket.METADATA
            || (type == CorePacket.METADATA_V2 && !payload.getBoolean(payload.writerIndex() - 1));
    if (!unnumbered) lastReceived++;
  }

  /** Holds the count back before the packet that came last. */
  public Unfinished leaveUnfinished() {
    Unfinished packet = new Unfinished(lastReceived);
    unfinished.add(packet);
    return packet;
  }

  int lastFinished() {
    while (!unfinished.isEmpty() && unfinished.peek().finished) unfinished.remove();
    return unfinished.isEmpty() ? lastReceived : unfinished.peek().number - 1;
  }

  /** The packets with which a client restores its consumers bypass its own numbering. */
  private boolean isPartOfRemaking(byte type, ByteBuf payload) {
    return switch (type) {
      case CorePacket.CREATE_QUEUE, CorePacket.CREATE_QUEUE_V2 ->
          !QueueRequest.read(type, payload).wantsReply();
      case CorePacket.CREATE_CONSUMER -> !ConsumerRequest.read(payload).wantsReply();
      case CorePacket.CONSUMER_CREDIT -> previousType == CorePacket.CREATE_CONSUMER;
      case CorePacket.FORCE_DELIVERY -> previousType == CorePacket.CONSUMER_CREDIT;
      case CorePacket.XA_BRANCH_LOST, CorePacket.START -> true;
      default -> false;
    };
  }
}
