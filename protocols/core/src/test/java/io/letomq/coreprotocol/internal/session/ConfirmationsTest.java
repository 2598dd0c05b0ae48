package io.letomq.coreprotocol.internal.session;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.coreprotocol.internal.wire.CorePacket;
import io.letomq.coreprotocol.internal.wire.CoreTypes;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import org.junit.jupiter.api.Test;

class ConfirmationsTest {
  @Test
  void nothingIsCoveredBeyondASendThatIsNotStored() {
    Confirmations confirmations = new Confirmations(false);
    confirmations.received(CorePacket.START, Unpooled.EMPTY_BUFFER);
    int first = send(confirmations);
    int second = send(confirmations);
    confirmations.received(CorePacket.CONFIRMED, Unpooled.copyInt(0));
    confirmations.finish(second);
    assertThat(confirmations.lastFinished()).isZero();
    confirmations.finish(first);
    assertThat(confirmations.lastFinished()).isEqualTo(2);
  }

  @Test
  void thePacketsThatRestoreASessionDoNotRunTheCountAhead() {
    Confirmations confirmations = new Confirmations(true);
    ByteBuf consumer = Unpooled.buffer().writeLong(0);
    CoreTypes.writeName(consumer, "orders");
    confirmations.received(CorePacket.CREATE_CONSUMER, consumer.writeZero(3));
    confirmations.received(CorePacket.CONSUMER_CREDIT, Unpooled.EMPTY_BUFFER);
    confirmations.received(CorePacket.START, Unpooled.EMPTY_BUFFER);
    int send = send(confirmations);
    assertThat(confirmations.lastFinished()).isEqualTo(-1);
    confirmations.finish(send);
    assertThat(confirmations.lastFinished()).isZero();
  }

  private static int send(Confirmations confirmations) {
    confirmations.received(CorePacket.SEND, Unpooled.EMPTY_BUFFER);
    return confirmations.leaveUnfinished();
  }
}
