package io.letomq.managementprotocol.internal;

import io.letomq.core.management.MemberView;
import io.letomq.core.management.Overview;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The broker's {@code listNetworkTopology}: this node and the members that it can reach. */
final class NetworkTopology {
  private NetworkTopology() {}

  static String of(Overview broker, List<MemberView> members) {
    List<Map<String, String>> nodes = new ArrayList<>();
    nodes.add(node(broker.nodeId(), broker.address(), broker.standbys()));
    for (MemberView member : members) {
      if (member.state() != MemberView.State.UNREACHABLE)
        nodes.add(node(member.id(), member.address(), member.standbys()));
    }
    return Resource.json(nodes);
  }

  private static Map<String, String> node(String id, String address, List<String> standbys) {
    Map<String, String> node = new LinkedHashMap<>();
    node.put("nodeID", id);
    node.put("live", address);
    node.put("primary", address);
    if (!standbys.isEmpty()) node.put("backup", standbys.get(0));
    return node;
  }
}
