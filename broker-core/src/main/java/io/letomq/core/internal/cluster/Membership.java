package io.letomq.core.internal.cluster;

import static java.util.Objects.requireNonNullElse;

import io.letomq.core.cluster.Cluster;
import io.letomq.core.cluster.ClusterSettings;
import io.letomq.core.internal.access.Destinations;
import io.letomq.core.internal.cluster.format.Binding;
import io.letomq.core.internal.cluster.format.UpdateMessages;
import io.letomq.core.internal.cluster.forwarding.Backpressure;
import io.letomq.core.internal.cluster.forwarding.ClusterRouter;
import io.letomq.core.internal.cluster.forwarding.GroupOwners;
import io.letomq.core.internal.cluster.forwarding.Redistribution;
import io.letomq.core.internal.cluster.linkqueue.LinkBacklog;
import io.letomq.core.internal.cluster.linkqueue.LinkQueues;
import io.letomq.core.internal.cluster.state.ClusterRecords;
import io.letomq.core.internal.cluster.state.ClusterState;
import io.letomq.core.internal.cluster.state.Peer;
import io.letomq.core.internal.cluster.state.PeerTable;
import io.letomq.core.internal.cluster.state.QueueDirectory;
import io.letomq.core.internal.cluster.state.SharedQueue;
import io.letomq.core.internal.commit.CommitBatcher;
import io.letomq.core.internal.intake.BlockedSenders;
import io.letomq.core.internal.queue.Outcome;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.queue.QueueEntry;
import io.letomq.core.internal.queue.QueueScan;
import io.letomq.core.internal.topology.Address;
import io.letomq.core.internal.topology.AddressLoad;
import io.letomq.core.internal.topology.OtherMembers;
import io.letomq.core.internal.topology.Topology;
import io.letomq.core.loop.Loop;
import io.letomq.core.management.RouteStep;
import io.letomq.core.management.RouteStep.StepKind;
import io.letomq.core.message.Message;
import io.letomq.core.message.RoutingType;
import io.letomq.core.security.User;
import io.letomq.core.selector.MessageFields;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.AddressSettings.FullPolicy;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.Recovered;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The parts that make this broker a member, put together. Owned by the loop. */
final class Membership implements OtherMembers, PeerTable.Listener {
  final Loop loop;
  final CommitBatcher log;
  final Destinations destinations;
  final PeerTable peerTable;
  final LinkQueues links;
  final ClusterRouter router;
  private final ClusterService service;
  private final Topology topology;

  private final BlockedSenders blockedSenders;

  private final String user;
  private final boolean member;
  private final ClusterRecords records;
  private final QueueDirectory directory;
  private final GroupOwners groups;
  private final LinkBacklog backlog;
  private final Backpressure backpressure;
  private final Redistribution redistribution;
  private final StateExchange exchange;

  /** Without a cluster in the settings it only remembers, so that an operator can forget. */
  Membership(ClusterService service, UUID self) {
    this.service = service;
    topology = service.topology;
    destinations = service.destinations;
    blockedSenders = service.blockedSenders;
    loop = service.context.loop();
    log = service.context.log();
    Settings settings = service.settings;
    user = settings.get(ClusterSettings.USER);
    member = ClusterSettings.isMember(settings);
    int maxHops = member ? settings.get(ClusterSettings.MAX_HOPS) : 0;
    ClusterSettings.LoadBalancing mode = settings.get(ClusterSettings.MESSAGE_LOAD_BALANCING);
    records = new ClusterRecords(log);
    directory = new QueueDirectory(topology);
    backlog = new LinkBacklog(topology, blockedSenders, directory);
    links = new LinkQueues(log, topology, service.intake, backlog, this::flushUpdates);
    peerTable = new PeerTable(loop, directory, records, maxHops, this);
    ClusterState state = new ClusterState(self, mode, maxHops, peerTable, directory);
    groups = new GroupOwners(log, state, this::groupsChanged);
    backpressure =
        new Backpressure(loop, topology, blockedSenders, state, backlog, this::scheduleUpdate);
    router = new ClusterRouter(state, links, groups, backpressure, service.context.random());
    redistribution = new Redistribution(loop, router, links, mode.redistributes());
    exchange = new StateExchange(loop, state, links, groups, backpressure, service::info);
  }

  CompletableFuture<Void> load(Recovered recovered) {
    return CompletableFuture.allOf(
        peerTable.load(recovered), groups.load(recovered), links.load(recovered));
  }

  /** Once the local queues are in place. */
  void start() {
    links.start();
    if (member) {
      exchange.begin(records.beginEpoch(loop.nowMs()));
      links.openAddress();
      topology.setOtherMembers(this);
    }
    peerTable.recomputePaths();
    if (member) backlog.count(links.all());
    if (member) List.copyOf(topology.queues()).forEach(topology::share);
  }

  void scheduleUpdate() {
    if (member) exchange.scheduleUpdate();
  }

  @Override
  public boolean isMember(User candidate) {
    return candidate.name().equals(user);
  }

  @Override
  public Presence presence(Address address, @Nullable String queueName) {
    String twinName = requireNonNullElse(queueName, address.name());
    Presence found = Presence.NONE;
    for (SharedQueue shared : directory.on(address.name())) {
      Binding binding = shared.binding;
      if (queueName == null ? !binding.isAnycast() : !queueName.equals(binding.name())) continue;
      boolean plain = binding.isAnycast() && binding.durable() && binding.filter() == null;
      if (plain
          && !binding.temporary()
          && binding.name().equals(twinName)
          && topology.queue(twinName) == null
          && address.policy().settings().get(AddressSettings.AUTO_CREATE_QUEUES))
        return Presence.TWIN;
      found = Presence.ELSEWHERE;
    }
    return found;
  }

  @Override
  public boolean share(
      Address address,
      @Nullable String queueName,
      MessageFields fields,
      String senderId,
      List<Queue> here) {
    return router.share(address.name(), queueName, fields, senderId, here);
  }

  @Override
  public List<RouteStep> preview(
      Address address, @Nullable String queueName, MessageFields fields, boolean offered) {
    return directory.matching(address.name()).stream()
        .filter(shared -> shared.local == null)
        .map(
            shared ->
                new RouteStep(
                    StepKind.REMOTE_QUEUE,
                    shared.binding.name(),
                    offered && router.takes(shared, address.name(), queueName, fields, ""),
                    shared.binding.filter(),
                    (shared.binding.isAnycast() ? "anycast" : "multicast")
                        + ", on "
                        + membersWith(shared),
                    -1,
                    List.of()))
        .toList();
  }

  @Override
  public String membersWithTwinOf(Queue queue) {
    SharedQueue shared = directory.of(queue);
    return shared == null ? "" : membersWith(shared);
  }

  private static String membersWith(SharedQueue queue) {
    return String.join(", ", queue.twins.stream().map(twin -> twin.peer().toString()).toList());
  }

  @Override
  public AddressLoad loadInLinks(String address) {
    return backlog.of(address);
  }

  @Override
  public boolean hasFullAddresses() {
    return !peerTable.withFullAddresses().isEmpty();
  }

  @Override
  public boolean isFullElsewhere(
      String address, FullPolicy policy, long moreMessages, long moreBytes) {
    return backpressure.isFullElsewhere(address, policy, moreMessages, moreBytes);
  }

  @Override
  public boolean isCounting() {
    return backlog.isCounting();
  }

  @Override
  public List<Address> wildcardsMatching(Address address, @Nullable RoutingType type) {
    List<Address> patterns = new ArrayList<>(0);
    for (SharedQueue shared : directory.matching(address.name())) {
      Binding binding = shared.binding;
      if (binding.address().equals(address.name()) || (type != null && type != binding.type()))
        continue;
      Address pattern = topology.address(binding.address());
      if (!patterns.contains(pattern)) patterns.add(pattern);
    }
    return patterns;
  }

  @Override
  public void arrived(Message message) {
    if (UpdateMessages.isUpdate(message)) {
      exchange.hear(message);
      blockedSenders.wake();
    } else router.arrived(message);
  }

  @Override
  public void changed(Queue queue) {
    UUID neighbour = LinkQueues.neighbourOf(queue);
    if (neighbour != null) linkChanged(peerTable.get(neighbour), queue);
    else queueChanged(queue);
  }

  @Override
  public void addressDeleted(String name) {
    if (name.equals(Cluster.ADDRESS)) links.openAddress();
    else directory.restore(name);
  }

  @Override
  public void demandChanged(SharedQueue queue) {
    redistribution.review(queue);
  }

  @Override
  public void membersChanged() {
    service.membersChanged();
    blockedSenders.wake();
  }

  @Override
  public void memberReached() {
    // After its whole state, without which it would not follow the news.
    loop.execute(
        () -> {
          groups.handOver();
          exchange.scheduleUpdate();
        });
  }

  /** What its link never transmitted need not wait for it, if a live consumer would take it. */
  @Override
  public void memberDown(Peer peer) {
    Queue link = links.existing(peer.id);
    if (link == null) return;
    Predicate<QueueEntry> inDoubt = links.inDoubt(link).newTest();
    QueueScan.over(
        link,
        entry -> {
          if (!peer.down || peerTable.get(peer.id) != peer) return false;
          Message message = entry.message();
          if (!inDoubt.test(entry)
              && router.canBypass(message)
              && link.remove(entry, Outcome.FORWARDED)) router.bypass(message);
          return true;
        },
        () -> {});
  }

  private void linkChanged(@Nullable Peer neighbour, Queue link) {
    boolean up = !link.isDeleted() && link.dispatcher().consumerCount() > 0;
    if (link.isDeleted()) backlog.linkDeleted(link);
    // New settings reach every queue, the links among them.
    else backlog.count(links.all());
    if (neighbour == null) return;
    if (link.isDeleted()) loop.execute(this::openLinks);
    if (neighbour.linked == up) return;
    if (up) links.inDoubt(link).linkUp();
    else if (!link.isDeleted()) links.inDoubt(link).linkDown();
    peerTable.setLinked(neighbour, up);
    if (up) exchange.sendWholeState(neighbour);
  }

  /** An operator may delete a link's queue, to be rid of its backlog. */
  private void openLinks() {
    peerTable.all().stream().filter(peer -> peer.neighbour).forEach(links::to);
  }

  private void queueChanged(Queue queue) {
    String address = queue.definition().address();
    Binding binding =
        queue.isDeleted() || !queue.isOpenToSenders()
            ? null
            : Binding.of(
                queue, topology.address(address).isTemporary(), destinations.isOwned(address));
    SharedQueue old = directory.of(queue);
    if (old != null && (binding == null || binding.key() != old.binding.key())) {
      redistribution.stop(old);
      directory.removeLocal(old);
      old.localChanged(loop);
      exchange.queueChanged(old.binding.key());
    }
    if (binding == null) return;
    SharedQueue shared = directory.addLocal(queue, binding);
    if (shared != old) shared.leftAtNanos = loop.nanoTime();
    shared.localChanged(loop);
    exchange.queueChanged(binding.key());
    redistribution.reconsider(shared);
  }

  private void groupsChanged() {
    exchange.groupsChanged();
  }

  private void flushUpdates() {
    exchange.flush();
  }
}
