package io.letomq.cluster.member;

import io.letomq.cluster.link.Remote;
import io.letomq.cluster.member.MemberProbe.Source;
import io.letomq.core.cluster.Member;
import io.letomq.core.cluster.MemberAddress;
import io.letomq.core.cluster.MemberLogin;
import io.letomq.core.management.LinkView;
import io.letomq.core.session.Broker;
import io.letomq.transport.Transport;
import io.netty.channel.EventLoop;
import java.net.URI;
import java.util.ArrayList;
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
    return CompletableFuture.supplyAsync(this::closeAll, loop).thenCompose(closing -> closing);
  }

  private CompletableFuture<Void> closeAll() {
    closed = true;
    List<CompletableFuture<Void>> closing = new ArrayList<>();
    probes.values().forEach(probe -> closing.add(probe.close()));
    links.values().forEach(link -> closing.add(link.close()));
    return CompletableFuture.allOf(closing.toArray(CompletableFuture<?>[]::new));
  }

  private void keepReviewing() {
    review();
    if (!closed) loop.schedule(this::keepReviewing, REVIEW_PERIOD_MS, TimeUnit.MILLISECONDS);
  }

  private void review() {
    if (closed) return;
    reviewLinks();
    Map<URI, Source> wanted = wanted();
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
      MemberProbe via = link.workingProbe();
      if (via == null || probe.source.compareTo(via.source) < 0) link.use(probe);
    }
    for (MemberLink link : List.copyOf(links.values())) {
      if (!link.isObsolete()) continue;
      links.remove(link.member);
      link.close();
    }
  }

  private Map<URI, Source> wanted() {
    Map<URI, Source> wanted = new LinkedHashMap<>();
    plan.listed().forEach(url -> wanted.put(url, Source.LISTED));
    for (MemberLink link : links.values()) {
      MemberProbe via = link.workingProbe();
      if (via != null) wanted.putIfAbsent(via.url, via.source);
    }
    for (Member member : listedOnly ? List.<Member>of() : broker.cluster().members()) {
      want(wanted, member.id(), member.address(), Source.TOLD_BY_MEMBER);
      for (String standby : member.standbys())
        want(wanted, member.id(), standby, Source.TOLD_BY_MEMBER);
      if (member.reachable())
        member.linkedMembers().forEach((id, at) -> want(wanted, id, at, Source.TOLD_BY_MEMBER));
    }
    for (MemberAddress found : discovered.toCall())
      want(wanted, found.member(), found.address(), Source.DISCOVERED);
    wanted.keySet().removeAll(own);
    return wanted;
  }

  private void want(Map<URI, Source> wanted, UUID member, String address, Source source) {
    MemberLink link = links.get(member);
    if (!member.equals(broker.nodeId()) && (link == null || link.workingProbe() == null))
      urlOf(address).ifPresent(url -> wanted.putIfAbsent(url, source));
  }

  private MemberProbe call(URI url, Source source) {
    String hearsay = source == Source.DISCOVERED ? url.getAuthority() : "";
    Supplier<MemberLogin.Exchange> asCaller = () -> login.asCaller(hearsay);
    Remote remote = new Remote(List.of(url), plan.settings(), plan.tls(), plan.folder(), asCaller);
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
