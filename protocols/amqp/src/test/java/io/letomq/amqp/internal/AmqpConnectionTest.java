package io.letomq.amqp.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.amqpcodec.frame.AmqpError;
import io.letomq.amqpcodec.frame.DeliveryState;
import io.letomq.amqpcodec.frame.FrameReader;
import io.letomq.amqpcodec.frame.Frames;
import io.letomq.amqpcodec.frame.Performative;
import io.letomq.amqpcodec.frame.SenderSettleMode;
import io.letomq.amqpcodec.frame.TargetTerminus;
import io.letomq.amqpcodec.frame.TerminusNode;
import io.letomq.core.message.Destination;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.testkit.engine.TestBroker;
import io.letomq.testkit.engine.TestClient;
import io.letomq.testkit.protocol.FakeEndpoint;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class AmqpConnectionTest {
  private static final Destination JOBS = TestClient.queue("jobs");
  private static final byte[] TEXT_HI = HexFormat.of().parseHex("005377a1026869");
  private static final byte[] DECLARE = HexFormat.of().parseHex("00537700533145");
  private static final byte[] COMMIT_FIRST =
      HexFormat.of().parseHex("005377005332c00b01a0080000000000000001");

  private final TestBroker broker = new TestBroker(BrokerConfig.DEFAULT);
  private final TestClient other = broker.connect();
  private final FakeEndpoint socket = new FakeEndpoint(broker);
  private final ByteBuf unsent = Unpooled.buffer().writeLong(Frames.AMQP_HEADER);
  private final List<Performative> heard = new ArrayList<>();
  private final FrameReader reader =
      new FrameReader(
          new FrameReader.Listener() {
            @Override
            public void onProtocolHeader(long header) {}

            @Override
            public void onFrame(int channel, Performative frame, ByteBuf buffer, int from, int to) {
              heard.add(frame);
            }
          },
          1 << 20,
          10);
  private int deliveryId;

  AmqpConnectionTest() {
    AmqpSocket.serve(broker.engine(), socket);
    say(new Performative.Open("client", null, 65_536, 1, 3000, List.of(), List.of(), Map.of()));
    say(new Performative.Begin((int) Performative.ABSENT, 0, 100, 100, 10));
  }

  @AfterEach
  void hangUp() {
    socket.hangUp();
  }

  @Test
  void framesBehindOpenAndAttachWaitForThem() {
    attach(0, new TargetTerminus.Messages(TerminusNode.at("jobs"), List.of("queue")));
    transfer(0, null, TEXT_HI);

    assertThat(outcomes()).containsExactly(DeliveryState.Plain.ACCEPTED);
    assertThat(other.drain(JOBS)).containsExactly("hi");
  }

  @Test
  void aTransactionCannotCommitWithoutAMessageThatCouldNotBeRead() {
    attach(0, new TargetTerminus.Messages(TerminusNode.at("jobs"), List.of("queue")));
    attach(1, new TargetTerminus.Coordinator(List.of()));
    transfer(1, null, DECLARE);
    var declared = (DeliveryState.Declared) outcomes().get(0);
    var inTransaction = new DeliveryState.Transactional(declared.transactionId(), null);
    transfer(0, inTransaction, TEXT_HI);
    transfer(0, inTransaction, new byte[] {0, 0x53});
    outcomes();

    transfer(1, null, COMMIT_FIRST);

    assertThat(outcomes())
        .singleElement()
        .isInstanceOfSatisfying(
            DeliveryState.Rejected.class,
            rejected ->
                assertThat(rejected.error().condition()).isEqualTo(AmqpError.TRANSACTION_ROLLBACK));
    assertThat(other.drain(JOBS)).isEmpty();
  }

  @Test
  void anIdleClientGetsAnEmptyFrameWithinItsTimeout() {
    outcomes();

    socket.advance(1000);
    socket.advance(1000);

    assertThat(socket.takeWritten()).asHexString().isEqualTo("0000000802000000");
  }

  private void attach(int handle, TargetTerminus target) {
    say(
        new Performative.Attach(
            "link" + handle,
            handle,
            false,
            SenderSettleMode.MIXED,
            false,
            null,
            target,
            0,
            0,
            List.of(),
            List.of(),
            Map.of()));
  }

  private void transfer(int handle, DeliveryState state, byte[] message) {
    Frames.write(
        unsent,
        0,
        new Performative.Transfer(handle, deliveryId++, 0, false, false, state, false),
        message.length);
    unsent.writeBytes(message);
  }

  private void say(Performative frame) {
    Frames.write(unsent, 0, frame);
  }

  /** Sends all that was said in one piece, and returns the outcomes among the answers. */
  private List<DeliveryState> outcomes() {
    socket.receive(ByteBufUtil.getBytes(unsent));
    unsent.clear();
    heard.clear();
    ByteBuf answers = Unpooled.wrappedBuffer(socket.takeWritten());
    while (answers.isReadable()) assertThat(reader.read(answers)).isTrue();
    return heard.stream()
        .filter(Performative.Disposition.class::isInstance)
        .map(frame -> ((Performative.Disposition) frame).state())
        .toList();
  }
}
