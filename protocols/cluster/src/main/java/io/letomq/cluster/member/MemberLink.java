package io.letomq.cluster.member;

import io.letomq.cluster.internal.link.BrokerLink;
import io.letomq.cluster.link.Route;
import io.letomq.core.cluster.Cluster;
import io.letomq.core.management.LinkView;
import io.letomq.core.management.LinkView.LinkKind;
import io.letomq.core.session.Broker;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.transport.Transport;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Drains the queue for one neighbour, to wherever that was last found. Owned by the loop of {@link
 * MemberConnections}.
 */
final class MemberLink {
  private final Transport transport;
  private final Broker broker;
  private final Executor loop;
  final UUID member;
  private @Nullable MemberProbe via;
  private @Nullable BrokerLink pushLink;
  private long forwardedEarlier;

  /** Completes when the last change of URL is over. Two at once would mix the order up. */
  private CompletableFuture<Void> settled;

  MemberLink(Transport transport, Broker broker, Executor loop, UUID member) {
    this.transport = transport;
    this.broker = broker;
    this.loop = loop;
    this.member = member;
    settled = broker.cluster().meet(member);
  }

  @Nullable MemberProbe via() {
    return via;
  }

  /** The same, but only while the member answers there. */
  @Nullable MemberProbe workingProbe() {
    return via != null && member.equals(via.member()) ? via : null;
  }

  /** Whether another member has taken its URL, or the engine has listed and then forgotten it. */
  boolean isObsolete() {
    if (via != null && !member.equals(via.lastMember())) return true;
    return settled.isDone()
        && broker.cluster().members().stream().noneMatch(known -> known.id().equals(member));
  }

  void use(MemberProbe probe) {
    via = probe;
    settled = stop().thenRunAsync(() -> start(probe), loop);
  }

  CompletableFuture<Void> close() {
    via = null;
    return stop();
  }

  /** Gives the link as it is whenever it is asked, on any thread. */
  Optional<Supplier<LinkView>> view() {
    long earlier = forwardedEarlier;
    return Optional.ofNullable(pushLink)
        .map(current -> () -> current.view(LinkKind.MEMBER, member.toString(), earlier));
  }

  private CompletableFuture<Void> stop() {
    return settled.thenComposeAsync(
        done -> {
          BrokerLink old = pushLink;
          pushLink = null;
          if (old == null) return CompletableFuture.allOf();
          forwardedEarlier += old.forwarded();
          return old.close();
        },
        loop);
  }

  private void start(MemberProbe probe) {
    if (via != probe) return;
    String queue = Cluster.linkQueue(member);
    Route route =
        new Route(queue, queue, null, Cluster.ADDRESS, BrokerConfig.DivertRouting.ANYCAST, null);
    String label = "The queue for member " + member;
    pushLink = new BrokerLink(transport, broker, label, route, probe.remote, false, member);
    pushLink.start();
  }
}
