package io.letomq.coreprotocol.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.budget.MemoryUse;
import io.letomq.transport.memory.OutputMeter;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.embedded.EmbeddedChannel;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FrameWriterTest {
  private final byte[] body = new byte[100_000];

  @ParameterizedTest
  @ValueSource(ints = {1, 10_000})
  void aBodyInPiecesMakesTheSameStreamWhateverFollowsIt(int replies) {
    new Random(1).nextBytes(body);
    assertThat(stream(true, replies)).isEqualTo(stream(false, replies));
  }

  private byte[] stream(boolean inPieces, int replies) {
    MemoryBudget budget = new MemoryBudget(1 << 20, Runnable::run);
    budget.charge(MemoryUse.OUTPUT, budget.shareBytes(MemoryUse.OUTPUT));
    EmbeddedChannel channel = new EmbeddedChannel();
    channel.pipeline().addLast(new OutputMeter(channel, budget));
    FrameWriter writer = new FrameWriter(channel);
    AtomicInteger written = new AtomicInteger();

    ByteBuf out = writer.begin(CorePacket.DELIVER, 1).writeInt(7);
    if (inPieces) {
      int index = out.writerIndex();
      out.writeInt(8);
      writer.endAround(index, ByteBuffer.wrap(body), written::incrementAndGet);
      assertThat(writer.isWritable()).isFalse();
      assertThat(written).hasValue(0);
    } else {
      out.writeBytes(body).writeInt(8);
      writer.end();
    }
    for (int i = 0; i < replies; i++) {
      writer.begin(CorePacket.OK, 1).writeInt(i);
      writer.end();
    }
    for (int i = 0; i < body.length / OutputMeter.FLOOR_BYTES + 2; i++) {
      writer.finishBurst();
      channel.flush();
      writer.resume();
    }

    assertThat(written).hasValue(inPieces ? 1 : 0);
    var stream = new ByteArrayOutputStream();
    for (ByteBuf piece; (piece = channel.readOutbound()) != null; piece.release())
      stream.writeBytes(ByteBufUtil.getBytes(piece));
    return stream.toByteArray();
  }
}
