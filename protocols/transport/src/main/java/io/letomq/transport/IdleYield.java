package io.letomq.transport;

import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.channel.SelectStrategy;
import io.netty.util.IntSupplier;

/**
 * Has a loop that reads a pipelined stream offer its core to other threads before it sleeps. On a
 * free core that takes no time. On a busy one, each message would otherwise wake the loop and push
 * another thread aside; now they gather, and share a read, a commit and a write.
 *
 * <p>A client that waits for its answers never causes a yield, since it could only lose by one.
 */
final class IdleYield implements SelectStrategy {
  /** A client that is read this often with no answer in between is not waiting for one. */
  private static final int STREAM_READS = 3;

  /** For each loop, whether it has read a stream since it last ran out of work. */
  private final ThreadLocal<Boolean> readsStream = ThreadLocal.withInitial(() -> false);

  private final Runnable yieldCore;

  IdleYield(Runnable yieldCore) {
    this.yieldCore = yieldCore;
  }

  @Override
  public int calculateStrategy(IntSupplier selectNow, boolean hasTasks) throws Exception {
    if (hasTasks) return selectNow.get();
    if (!readsStream.get()) return SELECT;
    // A loop that still has work keeps its share of the core.
    int ready = selectNow.get();
    if (ready > 0) return ready;
    readsStream.set(false);
    yieldCore.run();
    return SELECT;
  }

  /** For one socket's pipeline. */
  ChannelHandler newStreamDetector() {
    return new ChannelDuplexHandler() {
      private int unansweredReads;

      @Override
      public void channelReadComplete(ChannelHandlerContext context) {
        if (++unansweredReads >= STREAM_READS) readsStream.set(true);
        context.fireChannelReadComplete();
      }

      @Override
      public void write(ChannelHandlerContext context, Object bytes, ChannelPromise promise) {
        unansweredReads = 0;
        context.write(bytes, promise);
      }
    };
  }
}
