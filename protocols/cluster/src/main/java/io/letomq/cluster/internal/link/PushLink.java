package io.letomq.cluster.internal.link;

import io.letomq.cluster.link.Remote;
import io.letomq.cluster.link.Route;
import io.letomq.core.session.Broker;
import io.letomq.transport.Transport;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Drains a queue of this broker to another, each message once and in order. It is the queue's
 * consumer only while its link is attached.
 */
public final class PushLink extends BrokerLink {
  private final @Nullable UUID expectedNode;

  /** The label starts its lines in the log. */
  public PushLink(Transport transport, Broker broker, String label, Route route, Remote remote) {
    this(transport, broker, label, route, remote, null);
  }

  /** One that sends to no other node than the expected. */
  public PushLink(
      Transport transport,
      Broker broker,
      String label,
      Route route,
      Remote remote,
      @Nullable UUID expectedNode) {
    super(transport, broker, label, route, remote, /* sole= */ false);
    this.expectedNode = expectedNode;
  }

  @Override
  @Nullable LinkSession sessionOn(LinkConnection connection) {
    if (expectedNode != null && !expectedNode.toString().equals(connection.farId()))
      connection.fail("The node there is %s, not %s.".formatted(connection.farId(), expectedNode));
    else if (route.address() == null && !connection.isLeto())
      connection.fail("The broker there is not a Leto.");
    else return new SendingSession(connection, this);
    return null;
  }

  @Override
  String nearQueue() {
    return route.queue();
  }
}
