package io.letomq.core.engine;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.budget.MemoryUse;
import io.letomq.core.internal.access.Access;
import io.letomq.core.internal.access.ConsumerSources;
import io.letomq.core.internal.access.DestinationQueries;
import io.letomq.core.internal.access.Destinations;
import io.letomq.core.internal.admin.AutoDelete;
import io.letomq.core.internal.admin.ManagementMessages;
import io.letomq.core.internal.admin.ManagementService;
import io.letomq.core.internal.cluster.ClusterService;
import io.letomq.core.internal.commit.CommitBatcher;
import io.letomq.core.internal.commit.GuardedLoop;
import io.letomq.core.internal.commit.Ids;
import io.letomq.core.internal.connection.Connections;
import io.letomq.core.internal.connection.SessionServices;
import io.letomq.core.internal.events.Notifier;
import io.letomq.core.internal.history.MessageHistory;
import io.letomq.core.internal.intake.Admission;
import io.letomq.core.internal.intake.BlockedSenders;
import io.letomq.core.internal.intake.FlowControl;
import io.letomq.core.internal.intake.Intake;
import io.letomq.core.internal.intake.Interceptors;
import io.letomq.core.internal.intake.Outbox;
import io.letomq.core.internal.intake.ScheduleRequests;
import io.letomq.core.internal.link.LinkTicketStore;
import io.letomq.core.internal.queue.ClaimDrain;
import io.letomq.core.internal.queue.PendingReroute;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.queue.QueueContext;
import io.letomq.core.internal.queue.QueueEntry;
import io.letomq.core.internal.queue.QueueHost;
import io.letomq.core.internal.queue.QueueMemory;
import io.letomq.core.internal.queue.Receipts;
import io.letomq.core.internal.queue.RemovedEntry;
import io.letomq.core.internal.queue.RerouteQueue;
import io.letomq.core.internal.routing.DivertTable;
import io.letomq.core.internal.routing.DuplicateIds;
import io.letomq.core.internal.routing.RetroactiveReplay;
import io.letomq.core.internal.routing.Router;
import io.letomq.core.internal.rules.Rules;
import io.letomq.core.internal.topology.Address;
import io.letomq.core.internal.topology.Topology;
import io.letomq.core.internal.transaction.Branches;
import io.letomq.core.internal.transaction.PreparedBranches;
import io.letomq.core.internal.transaction.Transactions;
import io.letomq.core.loop.Loop;
import io.letomq.core.management.Management;
import io.letomq.core.management.Operator;
import io.letomq.core.message.Message;
import io.letomq.core.plugin.BrokerObserver;
import io.letomq.core.security.LoginSource;
import io.letomq.core.session.Broker;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.BrokerSettings;
import io.letomq.core.store.StorageManager;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Builds the engine's parts, gives each what it needs, and answers the queues for them all. */
final class EngineParts implements QueueHost {
  final GuardedLoop loop;

  final CommitBatcher log;
  final QueueContext context;
  final BlockedSenders blockedSenders;

  final Topology topology;
  final MessageHistory history;
  final DuplicateIds duplicateIds;
  final LinkTicketStore linkTickets;
  final DivertTable diverts;
  final FlowControl flow;
  final Intake intake;
  private final RetroactiveReplay retroactiveReplay;
  final AutoDelete autoDelete;
  final PreparedBranches prepared;
  final Branches branches;
  final Connections connections;
  final ClientLogins logins;
  final Outbox outbox;
  final ClusterService cluster;
  final ManagementService management;
  volatile boolean stopping;
  boolean delivering;

  EngineParts(
      Broker broker,
      StorageManager store,
      long recoveredMark,
      LoginSource loginSource,
      Loop unguarded,
      RandomGenerator random) {
    BrokerConfig config = broker.config();
    LoginSource loginsOrGuests = new AnonymousLogins(loginSource, () -> broker.config().security());
    loop = new GuardedLoop(unguarded);
    MemoryBudget memory = new MemoryBudget(BrokerSettings.globalMaxBytes(config.settings()), loop);
    log = new CommitBatcher(loop, store, memory);
    Ids ids = new Ids(log, recoveredMark, random);
    Receipts receipts = new Receipts(loop, log, memory);
    context =
        new QueueContext(
            loop,
            log,
            ids,
            memory,
            new QueueMemory(memory),
            new RerouteQueue(loop),
            receipts,
            new ClaimDrain(loop, log, ids, receipts, this::queueById),
            random,
            this);
    blockedSenders = new BlockedSenders(loop);
    Notifier notifier = new Notifier(loop, this::wantsNotifications, this::sendNotification);
    topology = new Topology(context, new Rules(config), notifier, this::queueCreated);
    history = new MessageHistory(context, topology);
    Access access = new Access(topology, notifier);
    Destinations destinations = new Destinations(topology, access, random);
    duplicateIds = new DuplicateIds(context, topology);
    linkTickets = new LinkTicketStore(context, topology);
    diverts = new DivertTable(log, config.wildcards());
    Interceptors interceptors = config.interceptors().isEmpty() ? null : new Interceptors(config);
    BrokerObserver observer = config.observer();
    if (interceptors != null) observer = interceptors.observerAfter(observer);
    Router router =
        new Router(loop, log, topology, notifier, destinations, duplicateIds, diverts, observer);
    flow = new FlowControl(topology, diverts, memory);
    Admission admission = new Admission(topology, access, destinations, diverts);
    intake = new Intake(loop, admission, flow, router, blockedSenders, interceptors);
    retroactiveReplay = new RetroactiveReplay(loop, router, blockedSenders::wake);
    autoDelete = new AutoDelete(context, topology, destinations, duplicateIds);
    Transactions transactions = new Transactions(context, topology, intake, flow, duplicateIds);
    prepared = new PreparedBranches(context, topology, intake, duplicateIds);
    branches = new Branches(transactions, prepared, access);
    SessionServices services =
        new SessionServices(
            intake,
            flow,
            blockedSenders,
            destinations,
            new ConsumerSources(topology, access, destinations),
            new DestinationQueries(topology, access),
            linkTickets,
            transactions,
            branches,
            new ManagementMessages(loop, intake, this::managementFor),
            new ScheduleRequests(loop, topology, access, intake),
            context.ids());
    connections =
        new Connections(context, access, services, loginsOrGuests, broker::config, observer);
    logins = new ClientLogins(loop, loginsOrGuests, connections, notifier, () -> stopping);
    cluster =
        new ClusterService(
            context, topology, destinations, intake, blockedSenders, broker, config.cluster());
    cluster.onChange(connections::topologyChanged);
    management =
        new ManagementService(
            loop,
            broker,
            context,
            topology,
            access,
            destinations,
            diverts,
            duplicateIds,
            intake,
            flow,
            connections,
            prepared,
            cluster,
            history);
    outbox = new Outbox(context, intake, flow, blockedSenders);
  }

  // The parts that are made first call those that are made later through these.

  private boolean wantsNotifications() {
    return intake.wantsNotifications();
  }

  private void sendNotification(Message notification) {
    // During an outage they would pile up without end.
    if (context.budget().usedBytes(MemoryUse.COMMITS)
        <= 2 * context.budget().shareBytes(MemoryUse.COMMITS))
      intake.sendNotification(notification);
  }

  private @Nullable Queue queueById(long id) {
    return topology.queuesById().get(id);
  }

  private void queueCreated(Address address, Queue queue) {
    retroactiveReplay.replay(address, queue);
  }

  private Management managementFor(Operator operator) {
    return management.forOperator(operator);
  }

  @Override
  public boolean mayDeliver() {
    return delivering && log.store().isSurelyOwned();
  }

  @Override
  public PendingReroute deadLetter(Queue from, Message message, String reason) {
    return intake.deadLetter(from, message, reason);
  }

  @Override
  public PendingReroute expired(Queue from, Message message) {
    return intake.expired(from, message);
  }

  @Override
  public @Nullable PendingReroute occurrence(QueueEntry schedule) {
    return intake.occurrence(schedule);
  }

  @Override
  public void keep(Queue from, RemovedEntry removed) {
    history.keep(from, removed);
  }

  @Override
  public boolean keepWhole(Queue deleted, @Nullable String user) {
    return history.keepWhole(deleted, user);
  }

  @Override
  public void changed(Queue queue) {
    topology.share(queue);
  }

  @Override
  public void roomFreed() {
    blockedSenders.wake();
  }
}
