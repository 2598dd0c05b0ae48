package io.letomq.transport.proxy;

import io.netty.channel.Channel;
import io.netty.util.AttributeKey;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.net.SocketAddress;

/** Where a socket's client is. Behind a proxy, that is not the socket's own peer. */
public final class RemoteAddress {
  static final AttributeKey<SocketAddress> PROXIED =
      AttributeKey.valueOf(RemoteAddress.class, "proxied");

  private RemoteAddress() {}

  /** As host:port. */
  public static String of(Channel channel) {
    SocketAddress client =
        channel.hasAttr(PROXIED) ? channel.attr(PROXIED).get() : channel.remoteAddress();
    return client instanceof InetSocketAddress ip
        ? NetUtil.toSocketAddressString(ip)
        : String.valueOf(client);
  }
}
