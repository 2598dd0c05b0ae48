package io.letomq.fuzz;

import io.letomq.core.settings.BrokerConfig;
import io.letomq.testkit.engine.TestBroker;
import io.letomq.testkit.protocol.FakeEndpoint;
import io.letomq.transport.Protocol;
import java.util.function.Function;

/**
 * All that one client sends to a fresh broker. No protocol may meet a fault or leak a buffer, and
 * the engine must live on and start again from what it stored.
 */
class ConnectionTarget implements Target {
  private static final int SHORTEST_READ = 24;
  private static final int READ_LENGTHS = 101;
  private static final long AFTERWARDS_MS = 50;

  private final Function<TestBroker, Protocol.Service> start;

  ConnectionTarget(Function<TestBroker, Protocol.Service> start) {
    this.start = start;
  }

  static ConnectionTarget of(Protocol protocol) {
    return new ConnectionTarget(broker -> protocol.start(broker.engine()));
  }

  @Override
  public void run(byte[] input) {
    try (Faults faults = new Faults()) {
      TestBroker broker = new TestBroker(BrokerConfig.DEFAULT);
      FakeEndpoint socket = new FakeEndpoint(broker);
      start.apply(broker).accept(socket);
      int readLength = SHORTEST_READ + input.length % READ_LENGTHS;
      for (int at = 0; at < input.length && socket.channel().isActive(); at += readLength)
        socket.receive(input, at, Math.min(readLength, input.length - at));
      socket.hangUp();
      broker.advance(AFTERWARDS_MS);
      broker.crash();
    }
  }
}
