package io.letomq.transport.memory;

import static io.letomq.core.budget.MemoryUse.OUTPUT;

import io.letomq.core.budget.MemoryBudget;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.channel.WriteBufferWaterMark;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Charges the bytes that wait for a socket, and decides how many may. It stands between the
 * protocol and TLS or WebSocket.
 *
 * <p>A socket gets a part of what the share has left, and at least a floor. So nobody waits for
 * this memory: a client that reads goes on in smaller pieces, and one that does not holds little.
 */
public final class OutputMeter extends ChannelOutboundHandlerAdapter {
  /** A piece of this size may always be written to a writable socket. */
  public static final int FLOOR_BYTES = 4 << 10;

  private static final int LARGEST_PIECE_BYTES = 2 << 20;
  private static final int LARGEST_MARK_BYTES = 512 << 10;
  private static final int PARTS = 8;

  private final Channel channel;
  private final MemoryBudget budget;
  private final AtomicLong handedBytes = new AtomicLong();
  private final AtomicLong writtenBytes = new AtomicLong();
  private long handedAtCharge;
  private long chargedBytes;
  private boolean watching;

  public OutputMeter(Channel channel, MemoryBudget budget) {
    this.channel = channel;
    this.budget = budget;
    channel.closeFuture().addListener(closed -> charge());
  }

  /** How much of that many bytes to write at once, before asking whether the socket is writable. */
  public static int pieceBytes(Channel channel, int wantedBytes) {
    if (wantedBytes <= FLOOR_BYTES) return wantedBytes;
    OutputMeter meter = channel.pipeline().get(OutputMeter.class);
    return meter == null ? wantedBytes : Math.min(wantedBytes, meter.allowanceBytes());
  }

  /** Grows for as long as the other end reads. Any thread may ask. */
  public long writtenBytes() {
    return writtenBytes.accumulateAndGet(handedBytes.get() - pendingBytes(), Math::max);
  }

  @Override
  public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
    long handed = handedBytes.getPlain() + ((ByteBuf) message).readableBytes();
    // Most bursts are small and leave at once, and never touch the shared account.
    boolean counts = handed - handedAtCharge >= FLOOR_BYTES / 2;
    if (counts) setWaterMarks();
    context.write(message, promise);
    handedBytes.lazySet(handed);
    if (counts) charge();
  }

  @Override
  public void flush(ChannelHandlerContext context) {
    context.flush();
    recount(context);
  }

  private void recount(ChannelHandlerContext context) {
    charge();
    if (chargedBytes == 0 || watching) return;
    // Netty tells of no progress but the end of a write.
    watching = true;
    context
        .writeAndFlush(Unpooled.EMPTY_BUFFER)
        .addListener(
            written ->
                context
                    .executor()
                    .execute(
                        () -> {
                          watching = false;
                          if (written.isSuccess()) recount(context);
                        }));
  }

  private void charge() {
    long pendingBytes = channel.isOpen() ? pendingBytes() : 0;
    if (pendingBytes != chargedBytes) budget.charge(OUTPUT, pendingBytes - chargedBytes);
    chargedBytes = pendingBytes;
    handedAtCharge = handedBytes.getPlain();
  }

  private void setWaterMarks() {
    int high = Math.min(LARGEST_MARK_BYTES, Integer.highestOneBit(allowanceBytes()) / 2);
    if (high != channel.config().getWriteBufferHighWaterMark())
      channel.config().setWriteBufferWaterMark(new WriteBufferWaterMark(high / 4, high));
  }

  private int allowanceBytes() {
    long leftBytes = budget.shareBytes(OUTPUT) - budget.usedBytes(OUTPUT);
    return (int) Math.max(FLOOR_BYTES, Math.min(LARGEST_PIECE_BYTES, leftBytes / PARTS));
  }

  private long pendingBytes() {
    ChannelOutboundBuffer pending = channel.unsafe().outboundBuffer();
    return pending == null ? 0 : pending.totalPendingWriteBytes();
  }
}
