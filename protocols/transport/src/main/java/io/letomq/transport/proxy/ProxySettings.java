package io.letomq.transport.proxy;

import io.letomq.core.settings.Quantities;
import io.letomq.core.settings.Setting;
import io.netty.handler.ipfilter.IpFilterRule;
import io.netty.handler.ipfilter.IpFilterRuleType;
import io.netty.handler.ipfilter.IpSubnetFilterRule;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.util.List;

/** The keys under an acceptor's {@code proxy-protocol}. */
public final class ProxySettings {
  public static final Setting<List<IpFilterRule>> TRUSTED =
      Setting.of(
          "trusted",
          "",
          "The proxies' IP addresses or networks, such as 10.0.0.0/24. They must send a header, and nobody else may.",
          text -> Quantities.names(text).stream().map(ProxySettings::network).toList());

  private ProxySettings() {}

  private static IpFilterRule network(String text) {
    String[] parts = text.split("/", 2);
    InetAddress address = NetUtil.createInetAddressFromIpAddressString(parts[0]);
    if (address == null)
      throw new IllegalArgumentException(
          "expected IP addresses or networks, such as 10.0.0.7 or 10.0.0.0/24, and no host names");
    int bits = address.getAddress().length * Byte.SIZE;
    int prefix = parts.length == 1 ? bits : Quantities.count(parts[1], 0, bits);
    return new IpSubnetFilterRule(address, prefix, IpFilterRuleType.ACCEPT);
  }
}
