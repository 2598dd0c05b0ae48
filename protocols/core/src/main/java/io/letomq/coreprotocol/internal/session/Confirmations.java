package io.letomq.coreprotocol.internal.session;

import io.letomq.coreprotocol.internal.request.ConsumerRequest;
import io.letomq.coreprotocol.internal.request.QueueRequest;
import io.letomq.coreprotocol.internal.wire.CorePacket;
import io.netty.buffer.ByteBuf;
import it.unimi.dsi.fastutil.ints.IntLinkedOpenHashSet;

/**
 * Numbers the packets of a session that has a confirmation window, and knows up to which all are
 * finished. The client takes a send that is covered for stored, so the count may lag behind the
 * client's own but must never run ahead of it.
 */
final class Confirmations {
  /** The numbers of the packets whose effect is not yet durable, in ascending order. */
  private final IntLinkedOpenHashSet unfinished = new IntLinkedOpenHashSet();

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

  /** Holds the count back before the packet that came last, and returns its number. */
  int leaveUnfinished() {
    unfinished.add(lastReceived);
    return lastReceived;
  }

  void finish(int packet) {
    unfinished.remove(packet);
  }

  int lastFinished() {
    return unfinished.isEmpty() ? lastReceived : unfinished.firstInt() - 1;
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
