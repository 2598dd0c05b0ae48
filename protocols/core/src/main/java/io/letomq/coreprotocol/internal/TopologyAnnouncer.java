package io.letomq.coreprotocol.internal;

import io.letomq.core.cluster.Member;
import io.letomq.core.session.Broker;
import io.letomq.coreprotocol.internal.wire.CorePacket;
import io.letomq.coreprotocol.internal.wire.CoreTypes;
import io.letomq.coreprotocol.internal.wire.FrameWriter;
import io.letomq.coreprotocol.internal.wire.Version;
import io.letomq.transport.Endpoint;
import io.netty.buffer.ByteBuf;
import io.netty.handler.ssl.SslHandler;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Tells a client which node it has reached and, once it has logged in, where the standby and the
 * other members of the cluster are.
 */
final class TopologyAnnouncer {
  private static final String ARTEMIS_CONNECTOR =
      "org.apache.activemq.artemis.core.remoting.impl.netty.NettyConnectorFactory";
  private static final String HORNETQ_CONNECTOR =
      "org.hornetq.core.remoting.impl.netty.NettyConnectorFactory";
  private static final byte TEXT_PARAMETER = 3;
  private static final byte SHUTDOWN = 4;

  private final CoreService service;
  private final Endpoint endpoint;
  private final FrameWriter writer;
  private Map<UUID, Nodes> toldOf = Map.of();

  /** The protocol has room for one standby. */
  private record Nodes(String live, @Nullable String standby) {
    static Nodes of(String live, List<String> standbys) {
      return new Nodes(live, standbys.isEmpty() ? null : standbys.get(0));
    }
  }

  TopologyAnnouncer(CoreService service, Endpoint endpoint, FrameWriter writer) {
    this.service = service;
    this.endpoint = endpoint;
    this.writer = writer;
  }

  /** Names no address: the client fills in the one that it dialled. */
  void announceAlone(Version version) {
    announce(version, service.broker.nodeId(), null, null);
  }

  /** Only for a client that has logged in. */
  void announceOthers(Version version) {
    Broker broker = service.broker;
    Map<UUID, Nodes> members = new LinkedHashMap<>();
    for (Member member : broker.cluster().members()) {
      if (member.reachable() && member.tls() == usesTls() && !member.address().isEmpty())
        members.put(member.id(), Nodes.of(member.address(), member.standbys()));
    }
    Nodes own = Nodes.of(endpoint.advertisedAddress(), broker.standbys());
    if (own.standby() != null) announce(version, broker.nodeId(), own.live(), own.standby());
    members.forEach(
        (id, nodes) -> {
          if (!nodes.equals(toldOf.get(id))) announce(version, id, nodes.live(), nodes.standby());
        });
    toldOf.forEach(
        (id, nodes) -> {
          // A client that is told of a pair's end forgets its standby, and would not fail over.
          if (!members.containsKey(id) && nodes.standby() == null) announceGone(id);
        });
    toldOf = members;
  }

  /** Names no node, or the client would forget the standby, which has the same id. */
  void sayGoodbye(Version version) {
    byte type = version.disconnectPacket();
    ByteBuf out = writer.begin(type, CorePacket.PING_CHANNEL).writeBoolean(false);
    if (type == CorePacket.DISCONNECT_V3) out.writeByte(SHUTDOWN).writeBoolean(false);
    if (type != CorePacket.DISCONNECT) out.writeBoolean(false); // No target.
    writer.end();
  }

  private void announce(
      Version version, UUID node, @Nullable String live, @Nullable String standby) {
    byte type = version.topologyPacket();
    ByteBuf out = writer.begin(type, CorePacket.PING_CHANNEL).writeBoolean(false); // Not gone.
    CoreTypes.writeText(out, node.toString());
    out.writeLong(service.nextTopologyEventId());
    writeConnector(out, version, live);
    writeConnector(out, version, standby);
    out.writeBoolean(true); // The last node.
    CoreTypes.writeOptionalText(out, null); // The backup group.
    if (type != CorePacket.TOPOLOGY)
      CoreTypes.writeOptionalText(out, null); // The scale-down group.
    if (type == CorePacket.TOPOLOGY_V3) out.writeInt(version.number());
    writer.end();
  }

  private void announceGone(UUID node) {
    ByteBuf out = writer.begin(CorePacket.TOPOLOGY, CorePacket.PING_CHANNEL).writeBoolean(true);
    CoreTypes.writeText(out, node.toString());
    out.writeLong(service.nextTopologyEventId());
    CoreTypes.writeOptionalText(out, null); // The backup group.
    writer.end();
  }

  private boolean usesTls() {
    return endpoint.channel().pipeline().get(SslHandler.class) != null;
  }

  private void writeConnector(ByteBuf out, Version version, @Nullable String hostAndPort) {
    out.writeBoolean(hostAndPort != null);
    if (hostAndPort == null) return;
    int colon = hostAndPort.lastIndexOf(':');
    Map<String, String> parameters = new LinkedHashMap<>();
    parameters.put("host", hostAndPort.substring(0, Math.max(0, colon)));
    parameters.put("port", hostAndPort.substring(colon + 1));
    if (usesTls()) {
      parameters.put(version.isHornetQ() ? "ssl-enabled" : "sslEnabled", "true");
    }
    CoreTypes.writeText(out, hostAndPort);
    CoreTypes.writeText(out, version.isHornetQ() ? HORNETQ_CONNECTOR : ARTEMIS_CONNECTOR);
    out.writeInt(parameters.size());
    parameters.forEach(
        (key, value) -> {
          CoreTypes.writeText(out, key);
          CoreTypes.writeText(out.writeByte(TEXT_PARAMETER), value);
        });
  }
}
