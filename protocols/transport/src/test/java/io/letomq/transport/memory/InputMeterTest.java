package io.letomq.transport.memory;

import static io.letomq.core.budget.MemoryUse.ARRIVING;
import static io.letomq.core.budget.MemoryUse.INPUT;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.transport.frames.FrameInput;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class InputMeterTest {
  private static final int READ_BYTES = 64 << 10;

  private final ArrayDeque<Runnable> loop = new ArrayDeque<>();
  private final MemoryBudget budget = new MemoryBudget(32 << 20, loop::add);
  private final List<Sender> senders = new ArrayList<>();
  private long peakBytes;

  /** A client whose frames are a length and that many bytes. */
  private final class Sender implements FrameInput.Reader {
    final EmbeddedChannel channel = new EmbeddedChannel();
    final ByteBuf inKernel = Unpooled.buffer();
    int framesRead;

    Sender() {
      channel.freezeTime();
      InputMeter meter =
          new InputMeter(channel, budget, paused -> channel.config().setAutoRead(!paused));
      channel.pipeline().addLast(meter, new FrameInput(channel, paused -> {}, this));
      meter.start();
      senders.add(this);
    }

    Sender send(int frameBytes, int sentBytes) {
      inKernel.writeInt(frameBytes).writeZero(sentBytes);
      return this;
    }

    boolean readSocket() {
      channel.runPendingTasks();
      if (!channel.isOpen() || !channel.config().isAutoRead() || !inKernel.isReadable())
        return false;
      int most =
          budget.mustWait(ARRIVING) && framesRead == 0 && inKernel.readerIndex() == 0
              ? InputMeter.FLOOR_BYTES
              : READ_BYTES;
      channel.writeInbound(inKernel.readBytes(Math.min(most, inKernel.readableBytes())));
      return true;
    }

    @Override
    public boolean read(ByteBuf in) {
      if (in.readableBytes() < 4 || in.readableBytes() < 4 + in.getInt(in.readerIndex()))
        return false;
      in.skipBytes(in.readInt());
      framesRead++;
      return true;
    }

    @Override
    public void writable() {}

    @Override
    public void socketClosed() {}
  }

  @Test
  void messagesOfAnySizeAllArriveWithinTwiceTheShareAndOneMessage() {
    Random random = new Random(1);
    for (int i = 0; i < 60; i++) {
      int bytes = i % 20 == 0 ? 10 << 20 : random.nextInt(1 << 20);
      new Sender().send(bytes, bytes).send(5000, 5000);
    }
    settle();
    assertThat(senders).allMatch(sender -> sender.framesRead == 2);
    assertThat(peakBytes).isLessThan(2 * budget.shareBytes(ARRIVING) + (11 << 20));
    assertThat(budget.usedBytes()).isZero();
  }

  @Test
  void whileTheStoreIsAwayOnlySmallFramesAreRead() {
    budget.charge(INPUT, 20 << 20);
    Sender large = new Sender().send(500_000, 500_000);
    Sender acknowledging = new Sender().send(20, 20).send(20, 20);
    pass(10 * InputMeter.PATIENCE_CHECKS);
    assertThat(acknowledging.framesRead).isEqualTo(2);
    assertThat(large.framesRead).isZero();
    budget.charge(INPUT, -(20 << 20));
    settle();
    assertThat(large.framesRead).isOne();
  }

  @Test
  void sendersThatStallAreClosedOnlyWhenOthersWait() {
    List<Sender> stalled =
        Stream.generate(() -> new Sender().send(2 << 20, 1 << 20)).limit(5).toList();
    pass(10 * InputMeter.PATIENCE_CHECKS);
    assertThat(stalled).allMatch(sender -> sender.channel.isOpen());
    Sender honest = new Sender().send(500_000, 500_000);
    pass(InputMeter.PATIENCE_CHECKS + 1);
    assertThat(honest.framesRead).isOne();
    assertThat(stalled).anyMatch(sender -> !sender.channel.isOpen());
    senders.forEach(sender -> sender.channel.close());
    assertThat(budget.usedBytes()).isZero();
  }

  @Test
  void aSocketThatClosesWhileItWaitsGivesItsTurnBack() {
    budget.charge(INPUT, 20 << 20);
    Sender leaving = new Sender().send(500_000, 500_000);
    settle();
    leaving.channel.close();
    budget.charge(INPUT, -(20 << 20));
    settle();
    assertThat(budget.usedBytes()).isZero();
    assertThat(budget.waiting(ARRIVING)).isZero();
  }

  @Test
  void whatALeavingSenderForcesInIsTakenUntilItWouldEndTheBroker() {
    budget.charge(INPUT, 20 << 20);
    Sender leaving = new Sender();
    leaving.channel.config().setAutoRead(false);
    for (int i = 0; i < 3; i++) leaving.channel.writeInbound(Unpooled.copyInt(0));
    budget.charge(INPUT, 20 << 20);
    leaving.channel.writeInbound(Unpooled.copyInt(0));

    assertThat(leaving.framesRead).isEqualTo(3);
    assertThat(leaving.channel.isOpen()).isFalse();
  }

  private void pass(int checks) {
    for (int i = 0; i < checks; i++) {
      settle();
      senders.forEach(
          sender -> sender.channel.advanceTimeBy(InputMeter.CHECK_MS, TimeUnit.MILLISECONDS));
    }
    settle();
  }

  private void settle() {
    for (boolean moved = true; moved || !loop.isEmpty(); ) {
      moved = false;
      while (!loop.isEmpty()) loop.remove().run();
      for (Sender sender : senders) {
        moved |= sender.readSocket();
        peakBytes = Math.max(peakBytes, budget.usedBytes(ARRIVING));
      }
    }
  }
}
