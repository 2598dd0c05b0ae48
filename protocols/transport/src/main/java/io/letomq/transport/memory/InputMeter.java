package io.letomq.transport.memory;

import static io.letomq.core.budget.MemoryUse.ARRIVING;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.transport.proxy.RemoteAddress;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Charges the part of a message that has come from a socket, wherever it lies: in TLS or WebSocket,
 * in a frame, or gathered from many. It stands before all of those in the pipeline.
 *
 * <p>Up to a floor a socket is always read, so acknowledgements and heartbeats are heard. Past the
 * floor it needs a turn, which lasts to the end of the message. Without one it is not read, and its
 * bytes wait in the kernel. A client that stalls in its turn while others wait is disconnected.
 */
public final class InputMeter extends ChannelInboundHandlerAdapter {
  /** Also the size of a read while memory is short. */
  static final int FLOOR_BYTES = 2 << 10;

  /** Set aside as a turn begins, so that no more messages begin at once than can also end. */
  static final long ADVANCE_BYTES = 512 << 10;

  static final long CHECK_MS = 250;
  static final int PATIENCE_CHECKS = 16;

  /** Within that patience a client must add this fraction of what it holds. */
  private static final int PROGRESS_DIVISOR = 64;

  private static final Logger LOG = LoggerFactory.getLogger(InputMeter.class);

  private enum Turn {
    NONE,
    AWAITED,
    TAKEN
  }

  private final Channel channel;
  private final MemoryBudget budget;
  private final Consumer<Boolean> pauseSocket;
  private final Runnable grant = this::grant;
  private Turn turn = Turn.NONE;
  private boolean started;
  private long undecodedBytes;
  private long unreadBytes;
  private long gatheredBytes;
  private long advanceBytes;
  private long chargedBytes;
  private boolean checking;
  private long progressBytes;
  private int idleChecks;
  private int unaskedReads;

  /** Must be made before the socket's first read, or reads do not shrink when memory is short. */
  public InputMeter(Channel channel, MemoryBudget budget, Consumer<Boolean> pauseSocket) {
    this.channel = channel;
    this.budget = budget;
    this.pauseSocket = pauseSocket;
    channel.config().setRecvByteBufAllocator(new ReadSizes(this::readLimitBytes));
    channel.closeFuture().addListener(closed -> stop());
  }

  /**
   * Tells the channel's meter, if it has one, that TLS and WebSocket have passed on their bytes.
   */
  public static void decoded(Channel channel) {
    InputMeter meter = channel.pipeline().get(InputMeter.class);
    if (meter != null) meter.undecodedBytes = 0;
  }

  /** Tells it how many bytes the protocol has been given and has not read. */
  public static void unread(Channel channel, int bytes) {
    InputMeter meter = channel.pipeline().get(InputMeter.class);
    if (meter == null || meter.unreadBytes == bytes) return;
    meter.unreadBytes = bytes;
    meter.charge();
  }

  /** Tells it of more, or fewer, bytes that were read and are kept until their message ends. */
  public static void gathered(Channel channel, long change) {
    InputMeter meter = channel.pipeline().get(InputMeter.class);
    if (meter == null) return;
    meter.gatheredBytes += change;
    meter.charge();
  }

  /** After login. A stranger takes no turn from a client, and has limits of its own. */
  public void start() {
    started = channel.isOpen();
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    unaskedReads = channel.config().isAutoRead() ? 0 : unaskedReads + 1;
    // One read may have been under way. More are epoll's, which empties a socket whose peer left.
    if (unaskedReads > 1 && budget.isInputOverrun()) {
      ((ByteBuf) message).release();
      dropRest();
      return;
    }
    int bytes = ((ByteBuf) message).readableBytes();
    undecodedBytes += bytes;
    progressBytes += bytes;
    context.fireChannelRead(message);
    if (!started) return;
    charge();
    long heldBytes = heldBytes();
    boolean nextMessage = heldBytes <= bytes;
    if (turn == Turn.TAKEN
        && (heldBytes <= FLOOR_BYTES
            || (nextMessage ? budget.mustWait(ARRIVING) : !budget.mayArriveFurther()))) endTurn();
    if (turn == Turn.NONE && heldBytes > FLOOR_BYTES) askForTurn();
  }

  private int readLimitBytes() {
    return turn == Turn.TAKEN || !budget.mustWait(ARRIVING) ? Integer.MAX_VALUE : FLOOR_BYTES;
  }

  private long heldBytes() {
    return undecodedBytes + unreadBytes + gatheredBytes;
  }

  private void charge() {
    long heldBytes = heldBytes();
    long dueBytes = started ? Math.max(advanceBytes, heldBytes > FLOOR_BYTES ? heldBytes : 0) : 0;
    if (dueBytes != chargedBytes) budget.charge(ARRIVING, dueBytes - chargedBytes);
    chargedBytes = dueBytes;
  }

  private void askForTurn() {
    if (budget.mustWait(ARRIVING)) {
      turn = Turn.AWAITED;
      pauseSocket.accept(true);
      budget.await(ARRIVING, grant);
    } else {
      budget.countArrivals(1);
      beginTurn();
    }
  }

  /** On the broker's loop, which must see the turn counted before it gives the next. */
  private void grant() {
    budget.countArrivals(1);
    budget.charge(ARRIVING, ADVANCE_BYTES);
    channel
        .eventLoop()
        .execute(
            () -> {
              chargedBytes += ADVANCE_BYTES;
              beginTurn();
              if (!started || heldBytes() <= FLOOR_BYTES) endTurn();
              pauseSocket.accept(false);
            });
  }

  private void beginTurn() {
    turn = Turn.TAKEN;
    advanceBytes = ADVANCE_BYTES;
    progressBytes = 0;
    idleChecks = 0;
    charge();
    checkSoon();
  }

  private void endTurn() {
    turn = Turn.NONE;
    advanceBytes = 0;
    charge();
    budget.countArrivals(-1);
  }

  private void stop() {
    started = false;
    if (turn == Turn.TAKEN) endTurn();
    else charge();
  }

  private void checkSoon() {
    if (checking) return;
    checking = true;
    channel.eventLoop().schedule(this::check, CHECK_MS, TimeUnit.MILLISECONDS);
  }

  private void check() {
    checking = false;
    if (turn != Turn.TAKEN) return;
    // A sender that is this slow should not keep others from memory that it does not use.
    advanceBytes = 0;
    charge();
    boolean othersWait = budget.waiting(ARRIVING) > 0 && !budget.isInputBackedUp();
    if (!othersWait || progressBytes > heldBytes() / PROGRESS_DIVISOR) {
      progressBytes = 0;
      idleChecks = 0;
    }
    if (heldBytes() <= FLOOR_BYTES) endTurn();
    else if (idleChecks++ < PATIENCE_CHECKS) checkSoon();
    else if (channel.config().isAutoRead()) disconnect();
    // The broker itself does not read it. It asks again at its next read.
    else endTurn();
  }

  private void dropRest() {
    LOG.warn(
        "The client at {} left without waiting for the broker, which has no memory for its last requests, so they were not carried out. Have it wait for confirmations, or raise global-max-size.",
        RemoteAddress.of(channel));
    channel.close();
  }

  private void disconnect() {
    LOG.warn(
        "Closing the connection with {}, which stopped in the middle of a message while other senders wait for its memory. Raising global-max-size would give such clients more time.",
        RemoteAddress.of(channel));
    channel.close();
  }
}
