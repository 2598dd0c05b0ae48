package io.letomq.coreprotocol.internal.send;

import io.letomq.coreprotocol.internal.session.SessionContext;
import io.letomq.coreprotocol.internal.wire.CorePacket;
import io.letomq.coreprotocol.internal.wire.CoreTypes;
import io.letomq.coreprotocol.internal.wire.ProtocolViolation;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Grants a session's producers credit as their earlier sends complete, and none for an address that
 * is full under BLOCK. A client waits for credit without a time limit, but not for an answer.
 */
final class ProducerCredits {
  /** So much may be under way when credit is granted, which keeps a small window from idling. */
  private static final long SLACK_BYTES = 256 * 1024;

  private static final int MAX_WAITING = 10_000;

  private record Request(int bytes, String address, long dueAtCompletedBytes) {}

  private final SessionContext context;
  private final ArrayDeque<Request> waiting = new ArrayDeque<>();
  private int unanswered;
  private long sentBytes;
  private long completedBytes;
  private @Nullable String fullAddress;

  ProducerCredits(SessionContext context) {
    this.context = context;
  }

  void request(int bytes, String address) {
    if (++unanswered > MAX_WAITING) {
      throw new ProtocolViolation(
          "more than " + MAX_WAITING + " requests for credit are waiting in one session");
    }
    waiting.add(new Request(bytes, address, sentBytes - SLACK_BYTES));
    grant();
  }

  void sent(long bytes) {
    sentBytes += bytes;
  }

  void completed(long bytes) {
    completedBytes += bytes;
    grant();
  }

  /** Refusing its next request is the only way to tell a producer that waits for no answers. */
  void foundFull(String address) {
    fullAddress = address;
  }

  private void grant() {
    while (!waiting.isEmpty() && waiting.peek().dueAtCompletedBytes() <= completedBytes) {
      Request request = waiting.remove();
      if (request.address().equals(fullAddress)) {
        fullAddress = null;
        answer(CorePacket.CREDIT_REFUSAL, request);
      } else {
        context
            .session()
            .reserveRoom(context.destination(request.address()).name(), request.bytes())
            .thenRun(() -> answer(CorePacket.CREDIT_GRANT, request));
      }
    }
  }

  private void answer(byte type, Request request) {
    unanswered--;
    CoreTypes.writeName(context.channel().begin(type).writeInt(request.bytes()), request.address());
    context.channel().end();
  }
}
