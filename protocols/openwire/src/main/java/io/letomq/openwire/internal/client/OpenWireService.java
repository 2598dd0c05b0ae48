package io.letomq.openwire.internal.client;

import io.letomq.core.session.Broker;
import io.letomq.transport.Endpoint;
import io.letomq.transport.Protocol;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** What the OpenWire connections of a live broker share. They may run on different threads. */
public final class OpenWireService implements Protocol.Service {
  /** A client's connection keeps its id through a failover. */
  record Login(String user, String connectionId) {}

  final Broker broker;
  final Map<Login, OpenWireConnection> connections = new ConcurrentHashMap<>();
  final TemporaryDirectory temporaries = new TemporaryDirectory();

  public OpenWireService(Broker broker) {
    this.broker = broker;
  }

  @Override
  public void accept(Endpoint endpoint) {
    OpenWireConnection.serve(this, endpoint);
  }
}
