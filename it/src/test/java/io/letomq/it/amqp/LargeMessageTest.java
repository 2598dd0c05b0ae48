package io.letomq.it.amqp;

import static io.letomq.it.amqp.RawAmqp.target;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.*;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.apache.qpid.proton.amqp.messaging.Accepted;
import org.apache.qpid.proton.amqp.transport.Disposition;
import org.apache.qpid.proton.amqp.transport.Transfer;
import org.junit.jupiter.api.Test;

/**
 * A message eight times the broker's heap, streamed in and out while small ones pass it. {@code
 * -Dleto.store=POSTGRES} chooses another store.
 */
class LargeMessageTest extends JmsFixture {
  private static final int BODY_BYTES = 1 << 30;
  private static final int PIECE_BYTES = 64 * 1024;
  private static final int PIECES = BODY_BYTES / PIECE_BYTES;

  @Override
  protected Setup setup() {
    return BrokerProcess.on(Store.chosen()).heap("128m");
  }

  @Test
  void aGibibytePassesThroughASmallHeap() throws Exception {
    byte[] lead =
        ByteBuffer.allocate(8)
            .put(new byte[] {0, 0x53, 0x75, (byte) 0xb0})
            .putInt(BODY_BYTES)
            .array();
    long sent = upload(lead);

    RawAmqp receiver = closedAfterTest(new RawAmqp(broker.port())).start().receiver(0, name, 1);
    var received = new CRC32C();
    var start = new ByteArrayOutputStream();
    RawAmqp.Frame frame;
    do {
      frame = receiver.read();
      start.write(frame.payload());
    } while (start.size() < PIECE_BYTES);
    int leadAt = start.toString(ISO_8859_1).indexOf(new String(lead, ISO_8859_1));
    assertThat(leadAt).isPositive();
    int bodyAt = leadAt + lead.length;
    received.update(start.toByteArray(), bodyAt, start.size() - bodyAt);
    for (int frames = 0; frame.transfer().getMore(); frames++) {
      frame = receiver.read();
      received.update(frame.payload());
      if (frames % 2000 == 0) passSmallMessage();
    }
    assertThat(received.getValue()).isEqualTo(sent);
    assertThat(broker.output()).doesNotContain("OutOf");
  }

  /** Returns the body's checksum. */
  private long upload(byte[] lead) throws Exception {
    var sent = new CRC32C();
    try (RawAmqp sender = new RawAmqp(broker.port()).start().sender(0, target(name))) {
      var header = new org.apache.qpid.proton.amqp.messaging.Header();
      header.setDurable(true);
      Transfer transfer = sender.transfer(0);
      transfer.setMore(true);
      sender.send(transfer, sender.encode(header, lead));
      byte[] piece = noise(PIECE_BYTES);
      for (int i = 1; i <= PIECES; i++) {
        ByteBuffer.wrap(piece).putInt(i);
        sent.update(piece);
        transfer.setMore(i < PIECES);
        sender.send(transfer, piece);
        if (i % 4000 == 0) passSmallMessage();
      }
      assertThat(sender.expect(Disposition.class).getState()).isEqualTo(Accepted.getInstance());
    }
    return sent.getValue();
  }

  private void passSmallMessage() throws Exception {
    var small = session.createQueue(name + ".small");
    send(small, "small");
    try (var consumer = session.createConsumer(small)) {
      expect(consumer, "small");
    }
  }
}
