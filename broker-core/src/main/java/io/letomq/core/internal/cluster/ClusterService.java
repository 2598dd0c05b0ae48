package io.letomq.core.internal.cluster;

import static java.util.Objects.requireNonNull;

import io.letomq.core.cluster.Cluster;
import io.letomq.core.cluster.ClusterSettings;
import io.letomq.core.cluster.Member;
import io.letomq.core.cluster.MemberLogin;
import io.letomq.core.internal.access.Destinations;
import io.letomq.core.internal.cluster.format.MemberInfo;
import io.letomq.core.internal.cluster.linkqueue.LinkQueues;
import io.letomq.core.internal.cluster.state.Peer;
import io.letomq.core.internal.cluster.state.PeerTable;
import io.letomq.core.internal.intake.BlockedSenders;
import io.letomq.core.internal.intake.Intake;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.queue.QueueContext;
import io.letomq.core.internal.topology.Topology;
import io.letomq.core.loop.Loop;
import io.letomq.core.management.ForgottenMemberView;
import io.letomq.core.management.MemberView;
import io.letomq.core.session.Broker;
import io.letomq.core.session.BrokerException;
import io.letomq.core.settings.BrokerSettings;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.Recovered;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The cluster as the engine, its operators and the code that connects members see it. */
public final class ClusterService implements Cluster {
  private static final Logger LOG = LoggerFactory.getLogger(ClusterService.class);

  /** Shorter than the patience of the command, and of most proxies. */
  private static final long FORGET_WAIT_MS = 20_000;

  final QueueContext context;
  final Topology topology;
  final Destinations destinations;
  final Intake intake;
  final BlockedSenders blockedSenders;
  final Settings settings;
  private final Loop loop;
  private final Broker broker;
  private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
  private volatile @Nullable MemberLogin login;
  private volatile List<Member> members = List.of();

  // The loop's side.
  private @Nullable Membership membership;
  private String address = "";
  private boolean tls;

  public ClusterService(
      QueueContext context,
      Topology topology,
      Destinations destinations,
      Intake intake,
      BlockedSenders blockedSenders,
      Broker broker,
      Settings settings) {
    loop = context.loop();
    this.context = context;
    this.topology = topology;
    this.destinations = destinations;
    this.intake = intake;
    this.blockedSenders = blockedSenders;
    this.broker = broker;
    this.settings = settings;
  }

  @Override
  public void open(MemberLogin memberLogin, String hostAndPort, boolean overTls) {
    login = memberLogin;
    loop.execute(
        () -> {
          address = hostAndPort;
          tls = overTls;
          profileChanged();
        });
  }

  @Override
  public Optional<MemberLogin> login() {
    return Optional.ofNullable(login);
  }

  @Override
  public CompletableFuture<Void> meet(UUID member) {
    CompletableFuture<Boolean> met = new CompletableFuture<>();
    loop.execute(
        () -> {
          membership().links.to(membership().peerTable.neighbour(member));
          met.complete(true);
        });
    return met.thenAccept(done -> {});
  }

  @Override
  public List<Member> members() {
    return members;
  }

  @Override
  public void onChange(Runnable task) {
    listeners.add(task);
  }

  // The rest is for the loop.

  /** Reads what the store remembers of the cluster. The node id must be known. */
  public CompletableFuture<Void> load(Recovered recovered) {
    membership = new Membership(this, broker.nodeId());
    return membership.load(recovered);
  }

  /** Once the local queues are in place, and before any message is routed. */
  public void start() {
    PeerTable peerTable = membership().peerTable;
    membership().start();
    for (Queue link : membership().links.all()) {
      UUID neighbour = requireNonNull(LinkQueues.neighbourOf(link));
      if (peerTable.get(neighbour) == null) new MemberRemoval(membership(), neighbour).start();
    }
    if (!ClusterSettings.isMember(settings) && !peerTable.all().isEmpty())
      LOG.warn(
          "This broker has left its cluster, but may still hold messages for {}. Get them back with 'leto cluster forget'.",
          peerTable.all());
  }

  /** This member's name, address or standbys have changed. */
  public void profileChanged() {
    if (membership != null) membership.scheduleUpdate();
  }

  public List<MemberView> views() {
    return membership().peerTable.all().stream().map(this::view).toList();
  }

  /**
   * Drops a member with its queues, and routes the messages that waited for it again.
   *
   * @param idOrName its node id, or a name that only it has
   */
  public CompletableFuture<ForgottenMemberView> forget(String idOrName) {
    PeerTable peerTable = membership().peerTable;
    List<Peer> named =
        peerTable.all().stream()
            .filter(
                peer ->
                    peer.id.toString().equalsIgnoreCase(idOrName)
                        || peer.info.name().equals(idOrName))
            .toList();
    if (named.isEmpty())
      throw new BrokerException(
          BrokerException.Reason.NOT_FOUND,
          "There is no member '%s'. List those that are known.".formatted(idOrName));
    if (named.size() > 1)
      throw new BrokerException(
          BrokerException.Reason.INVALID_ARGUMENT,
          "Several members are called '%s'. Give the node id of one.".formatted(idOrName));
    Peer peer = named.get(0);
    if (peer.reachable)
      throw new BrokerException(
          BrokerException.Reason.QUEUE_IN_USE,
          "Member %s is still reachable. Stop it first.".formatted(peer));
    MemberView last = view(peer);
    peerTable.forget(peer);
    MemberRemoval removal = new MemberRemoval(membership(), peer.id);
    CompletableFuture<ForgottenMemberView> answer = new CompletableFuture<>();
    Runnable report = () -> answer.complete(removal.view(last));
    removal.finished.thenRun(report);
    loop.schedule(report, FORGET_WAIT_MS);
    removal.start();
    return answer;
  }

  private Membership membership() {
    return requireNonNull(membership);
  }

  MemberInfo info() {
    List<MemberInfo.Neighbour> links =
        membership().peerTable.all().stream()
            .filter(peer -> peer.neighbour)
            .map(peer -> new MemberInfo.Neighbour(peer.id, peer.linked, peer.info.address()))
            .toList();
    return new MemberInfo(
        broker.config().settings().get(BrokerSettings.NAME),
        address,
        broker.standbys(),
        tls,
        links);
  }

  void membersChanged() {
    List<Member> now = membership().peerTable.all().stream().map(ClusterService::member).toList();
    profileChanged();
    if (now.equals(members)) return;
    members = now;
    listeners.forEach(Runnable::run);
  }

  private static Member member(Peer peer) {
    MemberInfo info = peer.info;
    Map<UUID, String> linked = new HashMap<>();
    for (MemberInfo.Neighbour link : info.links()) {
      if (link.up() && peer.isHeard() && !link.address().isEmpty())
        linked.put(link.to(), link.address());
    }
    return new Member(
        peer.id,
        info.name(),
        info.address(),
        info.standbys(),
        info.tls(),
        peer.reachable,
        Map.copyOf(linked));
  }

  private MemberView view(Peer peer) {
    Queue link = membership().links.existing(peer.id);
    return new MemberView(
        peer.id.toString(),
        peer.info.name(),
        peer.info.address(),
        peer.info.standbys(),
        !peer.reachable
            ? MemberView.State.UNREACHABLE
            : peer.inRange ? MemberView.State.REACHABLE : MemberView.State.TOO_FAR,
        peer.hops,
        peer.queues.size(),
        peer.queues.values().stream().mapToLong(item -> item.demand().consumers()).sum(),
        link == null ? 0 : link.counters().count(),
        link == null ? 0 : link.counters().bytes());
  }
}
