package io.letomq.transport.body;

import io.letomq.core.settings.Limit;
import io.letomq.transport.memory.InputMeter;
import io.netty.channel.Channel;

/** The memory that one connection's sessions hold for messages whose last piece has not come. */
public final class UnfinishedSends {
  private final Limit limit;
  private final Channel channel;
  private long bytes;

  public UnfinishedSends(Channel channel, Limit limit) {
    this.channel = channel;
    this.limit = limit;
  }

  public Limit limit() {
    return limit;
  }

  public void add(long more) {
    bytes += more;
    InputMeter.gathered(channel, more);
  }

  /** Whether bodies should go to the store as they come, and not be gathered first. */
  public boolean isCrowded() {
    return limit.isPassedBy(2 * bytes);
  }

  public boolean isFull() {
    return limit.isPassedBy(bytes);
  }
}
