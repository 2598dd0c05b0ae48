package io.letomq.cluster.member;

import static java.util.Objects.requireNonNull;

import io.letomq.cluster.link.Remote;
import io.letomq.core.cluster.Member;
import io.letomq.core.cluster.MemberAddress;
import io.letomq.core.cluster.MemberLogin;
import io.letomq.core.management.LinkView;
import io.letomq.core.session.Broker;
import io.letomq.transport.Transport;
import io.netty.channel.EventLoop;
import java.net.URI;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * One activation's connections to the other members. It calls every URL that may lead to a member
 * that it has no working link to, and forwards to each member over the best URL that answers.
 */
final class MemberConnections {
  private static final long REVIEW_PERIOD_MS = 500;

  private final Transport transport;
  private final Broker broker;
  private final ClusterPlan plan;
  private final MemberLogin login;
  private final boolean listedOnly;
  private final EventLoop loop;
  private final DiscoveredMembers discovered = new DiscoveredMembers(System::nanoTime);
  private volatile List<Supplier<LinkView>> views = List.of();

  // The loop's side.
  private final Map<URI, MemberProbe> probes = new LinkedHashMap<>();
  private final Map<UUID, MemberLink> links = new LinkedHashMap<>();

  /** URLs at which this member has answered itself. */
  private final Set<URI> own = new HashSet<>();

  private boolean closed;

  MemberConnections(Transport transport, Broker broker, ClusterPlan plan, MemberLogin login) {
    this.transport = transport;
    this.broker = broker;
    this.plan = plan;
    this.login = login;
    listedOnly = plan.settings().get(MemberSettings.ALLOW_DIRECT_CONNECTIONS_ONLY);
    loop = transport.ioLoops().next();
  }

  void start() {
    broker.cluster().onChange(() -> loop.execute(this::review));
    loop.execute(this::keepReviewing);
  }

  void found(MemberAddress listensAt) {
    discovered.add(listensAt);
  }

  List<LinkView> views() {
    return views.stream().map(Supplier::get).toList();
  }

  CompletableFuture<Void> close() {
    return CompletableFuture.supplyAsync(
            () -> {
              closed = true;
              return CompletableFuture.allOf(
                  Stream.concat(
                          probes.values().stream().map(MemberProbe::close),
                          links.values().stream().map(MemberLink::close))
                      .toArray(CompletableFuture<?>[]::new));
            },
            loop)
        .thenCompose(closing -> closing);
  }

  private void keepReviewing() {
    review();
    if (!closed) loop.schedule(this::keepReviewing, REVIEW_PERIOD_MS, TimeUnit.MILLISECONDS);
  }

  private void review() {
    if (closed) return;
    reviewLinks();
    Map<URI, MemberProbe.Source> wanted = wanted();
    for (MemberProbe probe : List.copyOf(probes.values())) {
      if (wanted.containsKey(probe.url)) continue;
      probes.remove(probe.url);
      probe.close();
    }
    wanted.forEach((url, source) -> probes.computeIfAbsent(url, absent -> call(url, source)));
    views =
        Stream.concat(links.values().stream().flatMap(link -> link.view().stream()), unanswered())
            .toList();
  }

  private void reviewLinks() {
    for (MemberProbe probe : probes.values()) {
      UUID member = probe.member();
      if (member == null) continue;
      if (member.equals(broker.nodeId())) {
        own.add(probe.url);
        continue;
      }
      MemberLink link =
          links.computeIfAbsent(member, first -> new MemberLink(transport, broker, loop, member));
      MemberProbe via = link.via();
      if (via == null || !member.equals(via.member()) || probe.source.compareTo(via.source) < 0)
        link.use(probe);
    }
    for (UUID member : List.copyOf(links.keySet())) {
      MemberLink link = requireNonNull(links.get(member));
      MemberProbe via = link.via();
      boolean replaced = via != null && !member.equals(via.lastMember());
      boolean forgotten =
          !link.isChanging()
              && broker.cluster().members().stream().noneMatch(known -> known.id().equals(member));
      if (!replaced && !forgotten) continue;
      links.remove(member);
      link.close();
    }
  }

  private Map<URI, MemberProbe.Source> wanted() {
    Map<URI, MemberProbe.Source> wanted = new LinkedHashMap<>();
    plan.listed().forEach(url -> wanted.put(url, MemberProbe.Source.LISTED));
    links.forEach(
        (member, link) -> {
          MemberProbe via = link.via();
          if (via != null && isLinked(member)) wanted.putIfAbsent(via.url, via.source);
        });
    for (Member member : listedOnly ? List.<Member>of() : broker.cluster().members()) {
      Stream.concat(Stream.of(member.address()), member.standbys().stream())
          .forEach(
              address ->
                  want(
                      wanted,
                      new MemberAddress(member.id(), address),
                      MemberProbe.Source.TOLD_BY_MEMBER));
      if (member.reachable())
        member
            .linkedMembers()
            .forEach(
                (id, address) ->
                    want(
                        wanted, new MemberAddress(id, address), MemberProbe.Source.TOLD_BY_MEMBER));
    }
    discovered.toCall().forEach(found -> want(wanted, found, MemberProbe.Source.DISCOVERED));
    wanted.keySet().removeAll(own);
    return wanted;
  }

  private void want(
      Map<URI, MemberProbe.Source> wanted, MemberAddress listensAt, MemberProbe.Source source) {
    if (!listensAt.member().equals(broker.nodeId()) && !isLinked(listensAt.member()))
      urlOf(listensAt.address()).ifPresent(url -> wanted.putIfAbsent(url, source));
  }

  private boolean isLinked(UUID member) {
    MemberLink link = links.get(member);
    MemberProbe via = link == null ? null : link.via();
    return via != null && member.equals(via.member());
  }

  private MemberProbe call(URI url, MemberProbe.Source source) {
    String hearsay = source == MemberProbe.Source.DISCOVERED ? url.getAuthority() : "";
    Remote remote =
        new Remote(
            List.of(url),
            plan.settings(),
            plan.tls(),
            plan.folder(),
            () -> login.asCaller(hearsay));
    return new MemberProbe(transport, loop, source, remote, this::review);
  }

  /** The URLs at which nobody has answered, and where somebody should. */
  private Stream<Supplier<LinkView>> unanswered() {
    Set<URI> explained = new HashSet<>();
    links.values().stream()
        .map(MemberLink::via)
        .filter(Objects::nonNull)
        .forEach(via -> explained.add(via.url));
    Stream.concat(
            broker.standbys().stream(),
            broker.cluster().members().stream().flatMap(member -> member.standbys().stream()))
        .forEach(standby -> urlOf(standby).ifPresent(explained::add));
    return probes.values().stream()
        .filter(probe -> probe.member() == null && !explained.contains(probe.url))
        .map(probe -> probe::view);
  }

  private Optional<URI> urlOf(String address) {
    try {
      return Optional.of(plan.urlOf(address));
    } catch (IllegalArgumentException noAddress) {
      return Optional.empty();
    }
  }
}
