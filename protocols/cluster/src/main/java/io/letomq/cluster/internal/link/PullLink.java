package io.letomq.cluster.internal.link;

import io.letomq.cluster.link.Remote;
import io.letomq.cluster.link.Route;
import io.letomq.core.session.Broker;
import io.letomq.transport.Transport;
import org.jspecify.annotations.Nullable;

/**
 * Drains a queue of another broker into this one. It accepts a message there only once it is stored
 * here.
 */
public final class PullLink extends BrokerLink {
  /** The route must have an address. The label starts its lines in the log. */
  public PullLink(Transport transport, Broker broker, String label, Route route, Remote remote) {
    // A dead connection may still hold messages, which a new one must not overtake.
    super(transport, broker, label, route, remote, /* sole= */ true);
  }

  @Override
  LinkSession sessionOn(LinkConnection connection) {
    return new ReceivingSession(connection, this);
  }

  @Override
  @Nullable String nearQueue() {
    return null;
  }
}
