package io.letomq.coreprotocol.internal;

import io.letomq.core.session.Broker;
import io.letomq.coreprotocol.internal.session.UserLogin;
import io.letomq.transport.Endpoint;
import io.letomq.transport.Protocol;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** What the connections of one live broker share. It is used from all their event loops. */
final class CoreService implements Protocol.Service {
  final Broker broker;

  /** The keys and values that sessions have claimed. */
  final Set<Map.Entry<String, String>> uniqueMetadata = ConcurrentHashMap.newKeySet();

  /** The logins that made temporary queues, by queue name. */
  final Map<String, UserLogin> temporaryOwners = new ConcurrentHashMap<>();

  private final Greeting greeting;
  private final AtomicLong lastEventId = new AtomicLong();

  CoreService(Broker broker, Greeting greeting) {
    this.broker = broker;
    this.greeting = greeting;
  }

  @Override
  public void accept(Endpoint endpoint) {
    endpoint.channel().pipeline().addLast(new CoreConnection(this, endpoint, greeting).input);
  }

  /** Clients ignore news whose id does not rise, and compare it with their own wall clock. */
  long nextTopologyEventId() {
    long nowMs = System.currentTimeMillis();
    return lastEventId.updateAndGet(last -> Math.max(last + 1, nowMs));
  }
}
