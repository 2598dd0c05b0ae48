package io.letomq.transport;

import io.letomq.core.session.Broker;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;

/** The listening ports and running protocols of one activation. */
public final class OpenAcceptors implements AutoCloseable {
  private final Map<Protocol, Protocol.Service> services = new LinkedHashMap<>();
  private final List<Port> ports = new ArrayList<>();

  /** Reads TLS files and does handshakes' arithmetic, neither of which may hold up a loop. */
  private final ScheduledExecutorService tlsWorker =
      Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("leto-tls", true));

  OpenAcceptors() {}

  void listen(Transport transport, Broker broker, List<Acceptor> acceptors) {
    for (Acceptor acceptor : acceptors) {
      var spoken = new LinkedHashMap<Protocol, Protocol.Service>();
      for (Protocol protocol : acceptor.protocolsAmong(transport.protocols)) {
        spoken.put(protocol, services.computeIfAbsent(protocol, absent -> absent.start(broker)));
      }
      ports.add(new Port(transport, broker, acceptor, spoken, tlsWorker));
    }
    ports.forEach(Port::listen);
  }

  /** Where each acceptor listens, in the order given. */
  public List<InetSocketAddress> addresses() {
    return ports.stream().map(Port::address).toList();
  }

  /** Stops listening, closes every socket once what was written to it has left, and waits. */
  @Override
  public void close() {
    ports.forEach(Port::close);
    services.values().forEach(Protocol.Service::close);
    services.clear();
    tlsWorker.shutdownNow();
  }
}
