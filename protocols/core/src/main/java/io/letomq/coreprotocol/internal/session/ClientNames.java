package io.letomq.coreprotocol.internal.session;

import io.letomq.core.message.Destination;
import io.letomq.core.message.JmsPrefixes;
import io.letomq.coreprotocol.internal.wire.Version;
import io.letomq.transport.Prefixes;
import java.util.LinkedHashSet;
import java.util.Set;

/** Between the names that one client uses and the broker's destinations. */
public final class ClientNames {
  private static final int MAX_REMEMBERED = 1024;

  private final Prefixes ofAcceptor;
  private final Set<String> temporaryQueues = new LinkedHashSet<>();

  public ClientNames(Prefixes ofAcceptor) {
    this.ofAcceptor = ofAcceptor;
  }

  public static String toClient(Destination destination, Version version) {
    return version.isLegacy() ? JmsPrefixes.LEGACY.add(destination) : destination.name();
  }

  Destination fromClient(String name, Version version) {
    if (version.isLegacy()) {
      Destination legacy = JmsPrefixes.LEGACY.strip(name);
      return legacy.routingType() != null ? legacy : ofAcceptor.resolve(legacy);
    }
    Destination named = ofAcceptor.resolve(Destination.of(name, null));
    return temporaryQueues.contains(named.name())
        ? new Destination(named.name(), named.routingType(), true)
        : named;
  }

  /**
   * A send does not say that its queue is temporary, but the client asks about the queue first.
   * Remembering that keeps a late reply from making a lasting queue in place of one that has ended.
   */
  public void learn(String queue, boolean temporary) {
    if (!temporary) temporaryQueues.remove(queue);
    else if (temporaryQueues.add(queue) && temporaryQueues.size() > MAX_REMEMBERED) {
      temporaryQueues.remove(temporaryQueues.iterator().next());
    }
  }
}
