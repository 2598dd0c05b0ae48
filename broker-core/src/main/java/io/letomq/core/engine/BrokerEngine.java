package io.letomq.core.engine;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.budget.MemoryUse;
import io.letomq.core.cluster.Cluster;
import io.letomq.core.internal.access.Access;
import io.letomq.core.internal.access.Actor;
import io.letomq.core.internal.access.ConsumerSources;
import io.letomq.core.internal.access.DestinationQueries;
import io.letomq.core.internal.access.Destinations;
import io.letomq.core.internal.admin.AutoDelete;
import io.letomq.core.internal.admin.ManagementMessages;
import io.letomq.core.internal.admin.ManagementService;
import io.letomq.core.internal.admin.MemoryMonitor;
import io.letomq.core.internal.cluster.ClusterService;
import io.letomq.core.internal.commit.CommitBatcher;
import io.letomq.core.internal.commit.GuardedLoop;
import io.letomq.core.internal.commit.Ids;
import io.letomq.core.internal.connection.Connections;
import io.letomq.core.internal.connection.Revocation;
import io.letomq.core.internal.connection.SessionServices;
import io.letomq.core.internal.connection.StalledConsumers;
import io.letomq.core.internal.events.Notifier;
import io.letomq.core.internal.history.MessageHistory;
import io.letomq.core.internal.intake.BlockedSenders;
import io.letomq.core.internal.intake.FlowControl;
import io.letomq.core.internal.intake.Intake;
import io.letomq.core.internal.intake.Interceptors;
import io.letomq.core.internal.intake.Outbox;
import io.letomq.core.internal.link.LinkTicketStore;
import io.letomq.core.internal.queue.ClaimDrain;
import io.letomq.core.internal.queue.PendingReroute;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.queue.QueueContext;
import io.letomq.core.internal.queue.QueueHost;
import io.letomq.core.internal.queue.QueueMemory;
import io.letomq.core.internal.queue.Receipts;
import io.letomq.core.internal.queue.RemovedEntry;
import io.letomq.core.internal.queue.RerouteQueue;
import io.letomq.core.internal.routing.DivertTable;
import io.letomq.core.internal.routing.Diverts;
import io.letomq.core.internal.routing.DuplicateIds;
import io.letomq.core.internal.routing.RetroactiveReplay;
import io.letomq.core.internal.routing.Router;
import io.letomq.core.internal.rules.MatchCheck;
import io.letomq.core.internal.rules.Rules;
import io.letomq.core.internal.topology.Address;
import io.letomq.core.internal.topology.ConfiguredTopology;
import io.letomq.core.internal.topology.Topology;
import io.letomq.core.internal.transaction.Branches;
import io.letomq.core.internal.transaction.PreparedBranches;
import io.letomq.core.internal.transaction.Transactions;
import io.letomq.core.loop.Loop;
import io.letomq.core.management.LinkView;
import io.letomq.core.management.Management;
import io.letomq.core.management.Operator;
import io.letomq.core.message.Message;
import io.letomq.core.plugin.BrokerObserver;
import io.letomq.core.security.Credentials;
import io.letomq.core.security.LoginSource;
import io.letomq.core.security.User;
import io.letomq.core.session.Broker;
import io.letomq.core.session.Client;
import io.letomq.core.session.Connection;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.BrokerSettings;
import io.letomq.core.settings.Setting;
import io.letomq.core.store.Depth;
import io.letomq.core.store.RecordSpaces;
import io.letomq.core.store.Recovered;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoreListener;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** One activation of a broker: from the moment that it has its store until it stops or loses it. */
public final class BrokerEngine implements Broker {

  /**
   * A small store is counted before the first client arrives; a large one must not delay a
   * failover.
   */
  private static final long CENSUS_WAIT_MS = 100;

  /** How long an orderly stop waits to confirm the sends that it has taken. */
  private static final long CONFIRM_WAIT_MS = 500;

  private final GuardedLoop loop;

  private final CommitBatcher log;
  private final QueueContext context;
  private final BlockedSenders blockedSenders;

  private final Topology topology;
  private final MessageHistory history;
  private final DuplicateIds duplicateIds;
  private final LinkTicketStore linkTickets;
  private final DivertTable diverts;
  private final FlowControl flow;
  private final Intake intake;
  private final RetroactiveReplay retroactiveReplay;
  private final AutoDelete autoDelete;
  private final Transactions transactions;
  private final PreparedBranches prepared;
  private final Branches branches;
  private final Connections connections;
  private final ClientLogins logins;
  private final Outbox outbox;
  private final ClusterService cluster;
  private final ManagementService management;
  private final CompletableFuture<Void> stopped = new CompletableFuture<>();
  private volatile BrokerConfig config;
  private volatile String advertisedAddress = "";
  private volatile List<String> standbys = List.of();
  private volatile UUID nodeId = new UUID(0, 0);
  private volatile boolean stopping;
  private boolean delivering;
  private boolean queuesRestored;

  private BrokerEngine(
      BrokerConfig config,
      StorageManager store,
      long recoveredMark,
      LoginSource loginSource,
      Loop unguarded,
      RandomGenerator random) {
    this.config = config;
    LoginSource loginsOrGuests = new AnonymousLogins(loginSource, () -> config().security());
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
            new Host());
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
    if (interceptors != null)
      for (BrokerObserver more : interceptors.observers())
        observer = observer == null ? more : new ObserverPair(observer, more);
    Router router =
        new Router(loop, log, topology, notifier, destinations, duplicateIds, diverts, observer);
    flow = new FlowControl(topology, diverts, memory);
    intake =
        new Intake(
            loop,
            topology,
            access,
            destinations,
            diverts,
            flow,
            router,
            blockedSenders,
            interceptors);
    retroactiveReplay = new RetroactiveReplay(loop, router, blockedSenders::wake);
    autoDelete = new AutoDelete(context, topology, destinations, duplicateIds);
    transactions = new Transactions(loop, log, memory, topology::rules, intake, flow, duplicateIds);
    prepared = new PreparedBranches(context, topology, intake, duplicateIds);
    branches = new Branches(loop, transactions, prepared);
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
            new ManagementMessages(loop, intake, this::management),
            context.ids());
    connections =
        new Connections(
            loop,
            log,
            memory,
            notifier,
            topology::rules,
            services,
            new Revocation(topology, access),
            loginsOrGuests,
            this::config,
            observer);
    logins = new ClientLogins(loop, loginsOrGuests, connections, notifier, () -> stopping);
    cluster =
        new ClusterService(
            context, topology, destinations, intake, blockedSenders, this, config.cluster());
    cluster.onChange(connections::topologyChanged);
    management =
        new ManagementService(
            loop,
            this,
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
    outbox = new Outbox(loop, log, memory, intake, flow, blockedSenders);
  }

  /**
   * Recovers the store on the caller's thread, and completes when clients may connect. Fails with
   * {@link StoreException}, or with {@link IllegalArgumentException} for a bad configuration.
   */
  public static CompletableFuture<BrokerEngine> start(
      BrokerConfig config,
      StorageManager store,
      LoginSource loginSource,
      Loop loop,
      RandomGenerator random) {
    try {
      validate(config);
      Recovered recovered = store.recover();
      return new BrokerEngine(config, store, recovered.mark(), loginSource, loop, random)
          .activate(recovered, store.census());
    } catch (StoreException | IllegalArgumentException failure) {
      return CompletableFuture.failedFuture(failure);
    }
  }

  /**
   * Checks a configuration without applying it.
   *
   * @throws IllegalArgumentException for a bad name, match or filter, or a loop of diverts
   */
  public static void validate(BrokerConfig config) {
    ConfiguredTopology.validate(config);
    Diverts.validate(config.diverts(), config.wildcards());
    MatchCheck.validate(config);
  }

  @Override
  public CompletableFuture<Connection> connect(Credentials credentials, Client client) {
    return logins.logIn(credentials, client);
  }

  @Override
  public Connection connectAs(User user, Client client) {
    return logins.connectAs(user, client);
  }

  @Override
  public Connection connectAsBroker(Client client) {
    return logins.connectWithoutLogin(Actor.broker(), client);
  }

  @Override
  public UUID nodeId() {
    return nodeId;
  }

  @Override
  public String advertisedAddress() {
    return advertisedAddress;
  }

  public void advertise(String hostAndPort) {
    advertisedAddress = hostAndPort;
  }

  @Override
  public List<String> standbys() {
    return standbys;
  }

  @Override
  public MemoryBudget memory() {
    return context.budget();
  }

  @Override
  public Cluster cluster() {
    return cluster;
  }

  /** Adds to the links that operators see. It is asked on the loop, so it must not block. */
  public void showLinks(Supplier<List<LinkView>> links) {
    management.showLinks(links);
  }

  @Override
  public BrokerConfig config() {
    return config;
  }

  /** The broker as this operator may see and change it. */
  public Management management(Operator operator) {
    return management.forOperator(operator);
  }

  /** For the node's own use, as for its metrics. It needs no permission. */
  public Management management() {
    return management.forOperator(null);
  }

  /** Hears what the store reports about itself, from any thread. */
  public StoreListener storeListener() {
    return new StoreListener() {
      @Override
      public void reachable(boolean reachable) {
        loop.execute(() -> delivering = reachable && !stopping);
      }

      @Override
      public void full(boolean full) {
        loop.execute(
            () -> {
              flow.setStoreFull(full);
              history.setStoreFull(full);
              blockedSenders.wake();
            });
      }

      @Override
      public void standbysChanged(List<String> addresses) {
        standbys = List.copyOf(addresses);
        loop.execute(connections::topologyChanged);
        loop.execute(cluster::profileChanged);
      }

      @Override
      public void outboxChanged() {
        loop.execute(outbox::drain);
      }

      @Override
      public void claimsChanged() {
        loop.execute(
            () -> {
              if (queuesRestored) context.claims().drain();
            });
      }

      @Override
      public void lost(StoreException cause) {
        loop.execute(() -> loop.fail(cause));
      }
    };
  }

  /**
   * Applies a new configuration, or fails with {@link IllegalArgumentException} and changes
   * nothing.
   */
  public CompletableFuture<Void> reconfigure(BrokerConfig newConfig) {
    try {
      validate(newConfig);
    } catch (IllegalArgumentException invalid) {
      return CompletableFuture.failedFuture(invalid);
    }
    CompletableFuture<Boolean> applied = new CompletableFuture<>();
    loop.execute(
        () -> {
          config = newConfig;
          apply(new Rules(newConfig));
          connections.logins.reviewAll();
          MemoryMonitor.checkSizes(newConfig);
          log.afterDurable(() -> applied.complete(true));
        });
    return applied.thenAccept(done -> {});
  }

  /**
   * Disconnects the clients. Completes when the last changes are durable or the store has failed;
   * an outage makes it wait.
   */
  public CompletableFuture<Void> stop() {
    stopping = true;
    loop.execute(
        () -> {
          delivering = false;
          connections.stopServing();
          Loop.Timer impatience =
              loop.schedule(
                  () -> connections.dropAll(ClientLogins.shuttingDown()), CONFIRM_WAIT_MS);
          log.afterDurable(
              () -> {
                impatience.cancel();
                loop.halt();
                end();
              });
        });
    return stopped.copy();
  }

  /**
   * Completes if the store fails or an invariant breaks. By then the engine has halted and dropped
   * its clients.
   */
  public CompletableFuture<Throwable> failure() {
    return loop.failure().thenCombine(stopped, (cause, done) -> cause);
  }

  /** How long the oldest unfinished commit has taken, or 0. May be called from any thread. */
  public long oldestPendingCommitNanos() {
    return log.oldestPendingNanos();
  }

  private CompletableFuture<BrokerEngine> activate(
      Recovered recovered, CompletableFuture<Map<Long, Depth>> census) {
    CompletableFuture<BrokerEngine> active = new CompletableFuture<>();
    loop.failure()
        .thenAccept(
            cause -> {
              end();
              active.completeExceptionally(cause);
            });
    loop.execute(
        () ->
            StoreIdentity.read(
                context,
                config.wildcards(),
                recovered,
                id -> {
                  nodeId = id;
                  context.receipts().load(id, recovered, () -> restore(recovered, census, active));
                }));
    return active;
  }

  private void restore(
      Recovered recovered,
      CompletableFuture<Map<Long, Depth>> census,
      CompletableFuture<BrokerEngine> active) {
    topology.restore(recovered);
    history.restore(recovered);
    queuesRestored = true;
    List<Queue> restored = List.copyOf(topology.queuesById().values());
    duplicateIds.load(recovered);
    linkTickets.load(recovered);
    // Nothing may purge, trim or expire an entry before the prepared branches have
    // taken theirs back, and what was consumed in SQL has left.
    log.await(
        CompletableFuture.allOf(
            prepared.restore(recovered),
            recovered.recordSpaces().contains(RecordSpaces.CLAIMS)
                ? context.claims().drain()
                : CompletableFuture.allOf(),
            diverts.restore(recovered),
            management.load(recovered),
            cluster.load(recovered)),
        done -> {
          apply(topology.rules());
          cluster.start();
          delivering = true;
          startServices();
          management.start(recovered);
          MemoryMonitor.checkSizes(config);
          Runnable ready = () -> log.afterDurable(() -> active.complete(this));
          loop.schedule(ready, CENSUS_WAIT_MS);
          restored.forEach(this::countFirstIfLimited);
          log.await(
              census,
              depths -> {
                restored.forEach(
                    queue -> queue.counted(depths.getOrDefault(queue.id(), Depth.EMPTY)));
                flow.counted();
                history.counted(depths);
                loop.repeat(() -> MessageHistory.SWEEP_PERIOD_MS, history::sweep);
                blockedSenders.wake();
                ready.run();
              });
        });
  }

  /** The configuration must have been validated. */
  private void apply(Rules rules) {
    memory().setLimitBytes(BrokerSettings.globalMaxBytes(rules.config().settings()));
    topology.apply(rules);
    diverts.configure(rules.config().diverts());
    ConfiguredTopology.apply(topology, rules.config());
    blockedSenders.wake();
  }

  private void countFirstIfLimited(Queue queue) {
    if (flow.awaitsCountOf(queue)) log.await(log.store().census(queue.id()), queue::counted);
  }

  private void startServices() {

    repeat(BrokerSettings.ADDRESS_QUEUE_SCAN_PERIOD, autoDelete::scan);
    repeat(
        BrokerSettings.MESSAGE_EXPIRY_SCAN_PERIOD,
        () -> topology.queuesById().values().forEach(Queue::scanForExpired));
    repeat(
        BrokerSettings.TRANSACTION_TIMEOUT_SCAN_PERIOD,
        () -> {
          transactions.rollBackOverdue();
          branches.forgetTimedOut();
        });
    loop.repeat(() -> StalledConsumers.PERIOD_MS, new StalledConsumers(connections)::check);
    outbox.drain();
  }

  private void repeat(Setting<Long> period, Runnable task) {
    loop.repeat(() -> config.settings().get(period), task);
  }

  @SuppressWarnings("NullAway") // Null is the only value of Void.
  private void end() {
    stopping = true;
    connections.dropAll(ClientLogins.shuttingDown());
    management.close();
    stopped.complete(null);
  }

  // The parts that are made first call those that are made later through these.

  private boolean wantsNotifications() {
    return intake.wantsNotifications();
  }

  private void sendNotification(Message notification) {
    // During an outage they would pile up without end.
    if (memory().usedBytes(MemoryUse.COMMITS) <= 2 * memory().shareBytes(MemoryUse.COMMITS))
      intake.sendNotification(notification);
  }

  private @Nullable Queue queueById(long id) {
    return topology.queuesById().get(id);
  }

  private void queueCreated(Address address, Queue queue) {
    retroactiveReplay.replay(address, queue);
  }

  private final class Host implements QueueHost {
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
}
