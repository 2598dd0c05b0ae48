package io.letomq.console;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Places for so many connections. The oldest is closed to make room, so that idle sockets cannot
 * keep a probe out. Owned by the server's loop.
 */
final class ConnectionSlots {
  private final Set<Channel> holders = new LinkedHashSet<>();
  private final int places;

  ConnectionSlots(int places) {
    this.places = places;
  }

  void hold(Channel channel, ChannelFuture until) {
    if (holders.size() >= places) {
      Channel oldest = holders.iterator().next();
      holders.remove(oldest);
      oldest.close();
    }
    holders.add(channel);
    until.addListener(done -> holders.remove(channel));
  }
}
