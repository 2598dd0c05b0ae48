package io.letomq.cli.internal.config;

import io.letomq.console.HttpSettings;
import io.letomq.core.store.HaSettings;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.Optional;

/** Where the other node of a pair sends operators while this one is live. */
public final class ConsoleUrl {
  private ConsoleUrl() {}

  /** Empty for a node that stands alone, or whose console has no address that others can know. */
  public static String of(Configuration config) {
    if (config.ha().get(HaSettings.POLICY) != HaSettings.Policy.SHARED_STORE) return "";
    String given = config.ha().get(HaSettings.CONSOLE_URL);
    Optional<InetSocketAddress> bind = config.http().get(HttpSettings.BIND);
    if (!given.isEmpty() || bind.isEmpty() || bind.get().getPort() == 0) return given;
    String host = bind.get().getHostString();
    if (isWildcard(host))
      host = config.acceptors().get(0).advertisedAddress().replaceFirst(":\\d+$", "");
    try {
      if (isWildcard(host)) host = InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException nameless) {
      return "";
    }
    return "%s://%s/"
        .formatted(
            config.httpTls().isPresent() ? "https" : "http",
            NetUtil.toSocketAddressString(host, bind.get().getPort()));
  }

  private static boolean isWildcard(String host) {
    InetAddress address = NetUtil.createInetAddressFromIpAddressString(host);
    return address != null && address.isAnyLocalAddress();
  }
}
