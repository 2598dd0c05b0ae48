package io.letomq.cluster.member;

import io.letomq.cluster.discovery.Discovery;
import io.letomq.cluster.internal.link.Dialer;
import io.letomq.core.cluster.ClusterSettings;
import io.letomq.core.cluster.MemberAddress;
import io.letomq.core.cluster.MemberLogin;
import io.letomq.core.engine.BrokerEngine;
import io.letomq.core.node.Activation;
import io.letomq.core.settings.BrokerSettings;
import io.letomq.transport.Acceptor;
import io.letomq.transport.AcceptorSettings;
import io.letomq.transport.Transport;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.function.Supplier;

/**
 * Keeps a node connected to its cluster while it is live.
 *
 * @param listening where the plan's acceptor listens, once the node is live
 */
public record ClusterMember(
    Transport transport, ClusterPlan plan, Supplier<InetSocketAddress> listening)
    implements Activation {

  @Override
  public AutoCloseable activate(BrokerEngine engine) throws IOException {
    String address = advertisedAddress();
    MemberLogin login = new MemberLogin(plan.settings(), address);
    engine.cluster().open(login, address, plan.usesTls());
    MemberConnections connections = new MemberConnections(transport, engine, plan, login);
    engine.showLinks(connections::views);
    connections.start();
    var self =
        new Discovery.Self(
            plan.settings().get(ClusterSettings.NAME),
            engine.config().settings().get(BrokerSettings.NAME),
            new MemberAddress(engine.nodeId(), address),
            plan.usesTls(),
            login);
    List<AutoCloseable> searches =
        plan.discoveries().stream()
            .map(discovery -> discovery.start(self, connections::found))
            .toList();
    return () -> {
      for (AutoCloseable search : searches) search.close();
      Dialer.awaitClosed(connections.close());
    };
  }

  private String advertisedAddress() throws IOException {
    Acceptor acceptor = plan.acceptor();
    if (!acceptor.settings().get(AcceptorSettings.ADVERTISE).isEmpty())
      return acceptor.advertisedAddress();
    InetSocketAddress bound = listening.get();
    try {
      String host =
          bound.getAddress().isAnyLocalAddress()
              ? InetAddress.getLocalHost().getHostName()
              : acceptor.address().getHostString();
      return NetUtil.toSocketAddressString(host, bound.getPort());
    } catch (UnknownHostException nameless) {
      throw new IOException(
          "This machine's name is not known, so other members cannot be told where it is. Give the first acceptor an 'advertise'.",
          nameless);
    }
  }
}
