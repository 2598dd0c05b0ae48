package io.letomq.transport.memory;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.util.UncheckedBooleanSupplier;
import java.util.function.IntSupplier;

/** Netty's usual sizes of a socket's reads, under a limit that may change before each. */
final class ReadSizes extends AdaptiveRecvByteBufAllocator {
  private static final int READS_PER_TURN = 16;

  private final IntSupplier limitBytes;

  ReadSizes(IntSupplier limitBytes) {
    this.limitBytes = limitBytes;
    maxMessagesPerRead(READS_PER_TURN);
  }

  @Override
  @SuppressWarnings("deprecation") // The signature is Netty's.
  public Handle newHandle() {
    return new Limited((ExtendedHandle) super.newHandle());
  }

  private final class Limited extends DelegatingHandle implements ExtendedHandle {
    private final ExtendedHandle usual;

    Limited(ExtendedHandle usual) {
      super(usual);
      this.usual = usual;
    }

    @Override
    public ByteBuf allocate(ByteBufAllocator allocator) {
      return allocator.ioBuffer(Math.min(guess(), limitBytes.getAsInt()));
    }

    @Override
    public boolean continueReading(UncheckedBooleanSupplier maybeMoreData) {
      return usual.continueReading(maybeMoreData);
    }
  }
}
