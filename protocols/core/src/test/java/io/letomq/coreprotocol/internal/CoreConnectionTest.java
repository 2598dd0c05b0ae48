package io.letomq.coreprotocol.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.budget.MemoryUse;
import io.letomq.core.message.Body;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.Header;
import io.letomq.core.message.NeutralFormat;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.coreprotocol.internal.wire.CorePacket;
import io.letomq.coreprotocol.internal.wire.CoreTypes;
import io.letomq.coreprotocol.internal.wire.Version;
import io.letomq.testkit.engine.TestBroker;
import io.letomq.testkit.engine.TestClient;
import io.letomq.testkit.protocol.FakeEndpoint;
import io.letomq.transport.memory.OutputMeter;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class CoreConnectionTest {
  private static final long SESSION = CorePacket.FIRST_SESSION_CHANNEL;

  private final TestBroker broker = new TestBroker(BrokerConfig.DEFAULT);
  private final TestClient other = broker.connect();
  private final FakeEndpoint socket = new FakeEndpoint(broker);

  CoreConnectionTest() {
    new CoreProtocol().start(broker.engine()).accept(socket);
    socket.receive("ARTEMIS".getBytes(UTF_8));
  }

  @AfterEach
  void hangUp() {
    socket.hangUp();
  }

  @Test
  void aSessionsPacketBeforeLoginEndsTheConnection() {
    assertThat(exchange(CorePacket.START, SESSION, out -> {})).isEmpty();
    assertThat(socket.channel().isActive()).isFalse();
  }

  @Test
  void nothingIsReadAfterAnImpossibleLength() {
    String ping = "000000110a0000000000000000000000000000ea60";

    socket.receive(HexFormat.of().parseHex(ping + "00000008" + ping));

    assertThat(socket.takeWritten()).isEqualTo(HexFormat.of().parseHex(ping));
    assertThat(socket.channel().isActive()).isFalse();
  }

  @Test
  void aCommitFailsOnceAfterAnAcknowledgementThatCameTooLate() {
    createTransactedSession();
    exchange(
        CorePacket.ACKNOWLEDGE_ONE,
        SESSION,
        out -> out.writeLong(0).writeLong(7).writeBoolean(false));

    assertThat(exchange(CorePacket.COMMIT, SESSION, out -> out.writeLong(1)))
        .containsExactly(CorePacket.EXCEPTION);
    assertThat(exchange(CorePacket.COMMIT, SESSION, out -> out.writeLong(2)))
        .containsExactly(CorePacket.OK);
  }

  @Test
  void aJmsConnectionsTemporaryQueueIsGoneWhenItsCloseIsAnswered() {
    createTransactedSession();
    exchange(
        CorePacket.METADATA_V2,
        SESSION,
        out -> {
          CoreTypes.writeText(out, "jms-session");
          CoreTypes.writeText(out, "");
          out.writeBoolean(true);
        });
    exchange(
        CorePacket.CREATE_QUEUE,
        SESSION,
        out -> {
          CoreTypes.writeName(out, "replies");
          CoreTypes.writeName(out, "replies");
          CoreTypes.writeOptionalName(out, null);
          out.writeBoolean(false).writeBoolean(true).writeBoolean(true); // Temporary, and answered.
        });
    assertThat(other.depth("replies")).isZero();

    assertThat(exchange(CorePacket.CLOSE, SESSION, out -> {})).containsExactly(CorePacket.OK);
    assertThat(other.depth("replies")).isEqualTo(-1);
  }

  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void whenMemoryIsShortOnlyALongBodyGoesInPieces() {
    MemoryBudget spent = new MemoryBudget(64 << 20, Runnable::run);
    spent.charge(MemoryUse.OUTPUT, spent.shareBytes(MemoryUse.OUTPUT));
    socket.channel().pipeline().addFirst(new OutputMeter(socket.channel(), spent));
    String longText = "x".repeat(20_000);
    Header header = TestClient.text(TestClient.queue("jobs"), "").header();
    for (Body none : List.of(new Body.Text(""), new Body.Text(null), new Body.Empty()))
      other.send(NeutralFormat.message(header, Envelope.of(Map.of("note", longText)), none));
    other.send(TestClient.queue("jobs"), longText);
    createTransactedSession();
    exchange(
        CorePacket.CREATE_CONSUMER,
        SESSION,
        out -> {
          CoreTypes.writeName(out.writeLong(0), "jobs");
          out.writeZero(2).writeBoolean(true); // No selector, no browser, and answered.
        });
    exchange(CorePacket.START, SESSION, out -> {});

    assertThat(exchange(CorePacket.CONSUMER_CREDIT, SESSION, out -> out.writeLong(0).writeInt(-1)))
        .startsWith(
            CorePacket.DELIVER, CorePacket.DELIVER, CorePacket.DELIVER, CorePacket.DELIVER_LARGE);
  }

  private void createTransactedSession() {
    List<Byte> answers =
        exchange(
            CorePacket.CREATE_SESSION,
            CorePacket.LOGIN_CHANNEL,
            out -> {
              CoreTypes.writeText(out, "session");
              out.writeLong(SESSION).writeInt(Version.NEWEST);
              out.writeZero(2); // No user and no password.
              out.writeInt(100_000).writeZero(3); // Neither XA nor automatic commits.
              out.writeInt(-1).writeZero(2); // No window, pre-acknowledgement or default address.
            });
    assertThat(answers).containsExactly(CorePacket.SESSION_CREATED);
  }

  /** Sends a packet, and returns the types of those that answer it. */
  private List<Byte> exchange(byte type, long channel, Consumer<ByteBuf> payload) {
    ByteBuf packet = Unpooled.buffer().writeInt(0).writeByte(type).writeLong(channel);
    payload.accept(packet);
    socket.receive(ByteBufUtil.getBytes(packet.setInt(0, packet.readableBytes() - Integer.BYTES)));
    List<Byte> types = new ArrayList<>();
    ByteBuf answers = Unpooled.wrappedBuffer(socket.takeWritten());
    while (answers.isReadable()) types.add(answers.readSlice(answers.readInt()).readByte());
    return types;
  }
}
