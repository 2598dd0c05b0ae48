package io.letomq.amqpcodec.message;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.amqpcodec.frame.AmqpException;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.message.Notes;
import io.letomq.core.session.Ticket;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.Limits;
import io.letomq.testkit.engine.TestBroker;
import io.letomq.testkit.engine.TestClient;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.HexFormat;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class LinkMessageAssemblerTest {
  private static final Destination JOBS = TestClient.queue("jobs");
  private static final Message MESSAGE =
      TestClient.text(
          Header.of(JOBS, true)
              .withPriority(7)
              .withExpiresAtMs(Long.MAX_VALUE)
              .withGroup("group", 3)
              .withNotes(Map.of(Notes.ORIG_QUEUE, "first", Notes.ORIG_MESSAGE_ID, 5L)),
          "text",
          Map.of("region", "eu"));

  private final TestBroker broker = new TestBroker(BrokerConfig.DEFAULT);
  private final TestClient client = broker.connect();
  private final LinkMessageAssembler assembler =
      new LinkMessageAssembler(
          client.session(),
          broker.await(client.session().openInlet("link", JOBS)),
          Limits.DEFAULT,
          lead ->
              CompletableFuture.completedFuture(
                  lead.withHeader(lead.header().withDestination(JOBS))));

  @Test
  void aParcelArrivesTheSameWhereverItsFramesAreCut() {
    int length = parcel(0).length;
    for (int cut = 0; cut <= length; cut++) {
      ByteBuf wire = Unpooled.wrappedBuffer(parcel(cut));
      assembler.append(LinkEnvelope.MESSAGE_FORMAT, wire, 0, cut, false);
      assembler.append(LinkEnvelope.MESSAGE_FORMAT, wire, cut, length, true);
      broker.await(assembler.send());
    }
    assertThat(client.consume(JOBS).take(1000))
        .hasSize(length + 1)
        .allSatisfy(
            received -> assertThat(received.message().withIdentity(0, 0)).isEqualTo(MESSAGE));
  }

  @Test
  void aDamagedParcelIsTakenOrBlamedAndTheLinkGoesOn() {
    Random random = new Random(1);
    int blamed = 0;
    for (int round = 0; round < 5000; round++) {
      byte[] damaged = parcel(round);
      damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();
      int length = random.nextInt(8) == 0 ? random.nextInt(damaged.length) : damaged.length;
      assembler.append(
          LinkEnvelope.MESSAGE_FORMAT, Unpooled.wrappedBuffer(damaged), 0, length, true);
      try {
        broker.await(assembler.send());
      } catch (AmqpException flaw) {
        assertThat(LinkMessageAssembler.blamesTheMessage(flaw.error())).isTrue();
        blamed++;
      }
    }
    assertThat(blamed).isBetween(1, 4999);
  }

  @Test
  void largeMessagesWithOneIdAreTheSameOnlyIfEveryByteIs() {
    receiveLarge(1, 60_000);
    receiveLarge(2, 60_000);
    assertThat(client.depth("jobs")).isEqualTo(2);
    receiveLarge(1, 70_001);
    assertThat(client.depth("jobs")).isEqualTo(2);
  }

  private void receiveLarge(int lastByte, int frameBytes) {
    int bodyBytes = 2 << 20;
    // Properties with the id "ID:1", and the start of a data section.
    byte[] start = HexFormat.of().parseHex("005373c00701a10449443a31" + "005375b0");
    ByteBuf wire = Unpooled.buffer().writeBytes(start).writeInt(bodyBytes);
    int length = wire.writeZero(bodyBytes - 1).writeByte(lastByte).readableBytes();
    for (int from = 0; from < length; from += frameBytes) {
      int to = Math.min(length, from + frameBytes);
      assembler.append(0, wire, from, to, to == length);
    }
    broker.await(assembler.send());
  }

  private static byte[] parcel(int serial) {
    OutgoingBytes outgoing = LinkEnvelope.pack(new Ticket(7, 100_000 + serial, 1, 1), MESSAGE);
    return ByteBufUtil.getBytes(outgoing.head().writeBytes(MESSAGE.bytes()));
  }
}
