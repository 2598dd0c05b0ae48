package io.letomq.transport;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.budget.MemoryUse;
import io.letomq.core.loop.Loop;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import java.util.concurrent.TimeUnit;

/** First in the pipeline: decides whether the socket is read, and knows when it last spoke. */
final class ReadGate extends ChannelDuplexHandler {
  /**
   * Deliveries stop long before this. Only answers pile up so far, to a client that keeps asking
   * and never reads.
   */
  private static final long UNSENT_BYTES_MAX = 8L * 1024 * 1024;

  private static final long SCARCE_UNSENT_BYTES_MAX = 64 * 1024;

  private final MemoryBudget budget;
  private final SocketEndpoint endpoint;
  private final Channel channel;
  private final Loop loop;
  private int holds;
  private boolean backedUp;
  private long heardAtNanos;

  ReadGate(SocketEndpoint endpoint, Channel channel, Loop loop, MemoryBudget budget) {
    this.budget = budget;
    this.endpoint = endpoint;
    this.channel = channel;
    this.loop = loop;
    this.heardAtNanos = loop.nanoTime();
  }

  /** Stops reading until there has been a call with false for each one with true. */
  void hold(boolean held) {
    holds += held ? 1 : -1;
    heardAtNanos = loop.nanoTime();
    apply();
  }

  /** How long the client has been silent through its own fault. */
  long silentMs() {
    return holds > 0 ? 0 : TimeUnit.NANOSECONDS.toMillis(loop.nanoTime() - heardAtNanos);
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    heardAtNanos = loop.nanoTime();
    int bytes = ((ByteBuf) message).readableBytes();
    context.fireChannelRead(message);
    endpoint.received(bytes);
    if (channel.isActive() && isTooMuch(channel.bytesBeforeWritable())) {
      backedUp = true;
      apply();
    }
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    if (backedUp && channel.isWritable()) {
      backedUp = false;
      apply();
    }
    context.fireChannelWritabilityChanged();
  }

  /** Netty's decoders ask for more whenever they have produced nothing, even with reading off. */
  @Override
  public void read(ChannelHandlerContext context) {
    if (isOpen()) {
      context.read();
    }
  }

  private boolean isTooMuch(long unsentBytes) {
    return unsentBytes > UNSENT_BYTES_MAX
        || (unsentBytes > SCARCE_UNSENT_BYTES_MAX
            && budget.usedBytes(MemoryUse.OUTPUT) > 2 * budget.shareBytes(MemoryUse.OUTPUT));
  }

  private boolean isOpen() {
    return holds == 0 && !backedUp;
  }

  private void apply() {
    channel.config().setAutoRead(isOpen());
  }
}
