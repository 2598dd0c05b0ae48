package io.letomq.core.engine;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.cluster.Cluster;
import io.letomq.core.internal.access.Actor;
import io.letomq.core.internal.admin.MemoryMonitor;
import io.letomq.core.internal.commit.CommitBatcher;
import io.letomq.core.internal.commit.GuardedLoop;
import io.letomq.core.internal.connection.StalledConsumers;
import io.letomq.core.internal.history.MessageHistory;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.routing.Diverts;
import io.letomq.core.internal.rules.MatchCheck;
import io.letomq.core.internal.rules.Rules;
import io.letomq.core.internal.topology.ConfiguredTopology;
import io.letomq.core.loop.Loop;
import io.letomq.core.management.LinkView;
import io.letomq.core.management.Management;
import io.letomq.core.management.MqttDirectory;
import io.letomq.core.management.Operator;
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
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/** One activation of a broker: from the moment that it has its store until it stops or loses it. */
public final class BrokerEngine implements Broker, MqttDirectory.Host {

  /**
   * A small store is counted before the first client arrives; a large one must not delay a
   * failover.
   */
  private static final long CENSUS_WAIT_MS = 100;

  /** How long an orderly stop waits to confirm the sends that it has taken. */
  private static final long CONFIRM_WAIT_MS = 500;

  private final EngineParts parts;
  private final GuardedLoop loop;
  private final CommitBatcher log;
  private final CompletableFuture<Void> stopped = new CompletableFuture<>();
  private volatile BrokerConfig config;
  private volatile String advertisedAddress = "";
  private volatile List<String> standbys = List.of();
  private volatile UUID nodeId = new UUID(0, 0);
  private boolean queuesRestored;

  private BrokerEngine(
      BrokerConfig config,
      StorageManager store,
      long recoveredMark,
      LoginSource loginSource,
      Loop unguarded,
      RandomGenerator random) {
    this.config = config;
    parts = new EngineParts(this, store, recoveredMark, loginSource, unguarded, random);
    loop = parts.loop;
    log = parts.log;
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
    return parts.logins.logIn(credentials, client);
  }

  @Override
  public Connection connectAs(User user, Client client) {
    return parts.logins.connectAs(user, client);
  }

  @Override
  public Connection connectAsBroker(Client client) {
    return parts.logins.connectWithoutLogin(Actor.broker(), client);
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
    return parts.context.budget();
  }

  @Override
  public Cluster cluster() {
    return parts.cluster;
  }

  @Override
  public void showMqtt(MqttDirectory directory) {
    parts.management.showMqtt(directory);
  }

  /** Adds to the links that operators see. It is asked on the loop, so it must not block. */
  public void showLinks(Supplier<List<LinkView>> links) {
    parts.management.showLinks(links);
  }

  @Override
  public BrokerConfig config() {
    return config;
  }

  /** The broker as this operator may see and change it. */
  public Management management(Operator operator) {
    return parts.management.forOperator(operator);
  }

  /** For the node's own use, as for its metrics. It needs no permission. */
  public Management management() {
    return parts.management.forOperator(null);
  }

  /** Hears what the store reports about itself, from any thread. */
  public StoreListener storeListener() {
    return new StoreListener() {
      @Override
      public void reachable(boolean reachable) {
        loop.execute(() -> parts.delivering = reachable && !parts.stopping);
      }

      @Override
      public void full(boolean full) {
        loop.execute(
            () -> {
              parts.flow.setStoreFull(full);
              parts.history.setStoreFull(full);
              parts.blockedSenders.wake();
            });
      }

      @Override
      public void standbysChanged(List<String> addresses) {
        standbys = List.copyOf(addresses);
        loop.execute(parts.connections::topologyChanged);
        loop.execute(parts.cluster::profileChanged);
      }

      @Override
      public void outboxChanged() {
        loop.execute(parts.outbox::drain);
      }

      @Override
      public void claimsChanged() {
        loop.execute(
            () -> {
              if (queuesRestored) parts.context.claims().drain();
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
          parts.connections.logins.reviewAll();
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
    parts.stopping = true;
    loop.execute(
        () -> {
          parts.delivering = false;
          parts.connections.stopServing();
          Loop.Timer impatience =
              loop.schedule(
                  () -> parts.connections.dropAll(ClientLogins.shuttingDown()), CONFIRM_WAIT_MS);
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
    Consumer<UUID> identified =
        id -> {
          nodeId = id;
          log.await(
              parts.context.receipts().load(id, recovered),
              done -> restore(recovered, census, active));
        };
    loop.execute(
        () -> StoreIdentity.read(parts.context, config.wildcards(), recovered, identified));
    return active;
  }

  private void restore(
      Recovered recovered,
      CompletableFuture<Map<Long, Depth>> census,
      CompletableFuture<BrokerEngine> active) {
    parts.topology.restore(recovered);
    parts.history.restore(recovered);
    queuesRestored = true;
    List<Queue> restored = List.copyOf(parts.topology.queuesById().values());
    parts.duplicateIds.load(recovered);
    parts.linkTickets.load(recovered);
    // Nothing may purge, trim or expire an entry before the prepared branches have
    // taken theirs back, and what was consumed in SQL has left.
    log.await(
        CompletableFuture.allOf(
            parts.prepared.restore(recovered),
            recovered.recordSpaces().contains(RecordSpaces.CLAIMS)
                ? parts.context.claims().drain()
                : CompletableFuture.allOf(),
            parts.diverts.restore(recovered),
            parts.management.load(recovered),
            parts.cluster.load(recovered)),
        done -> {
          apply(parts.topology.rules());
          parts.cluster.start();
          parts.delivering = true;
          startServices();
          parts.management.start(recovered);
          MemoryMonitor.checkSizes(config);
          Runnable ready = () -> log.afterDurable(() -> active.complete(this));
          loop.schedule(ready, CENSUS_WAIT_MS);
          restored.forEach(this::countFirstIfLimited);
          log.await(
              census,
              depths -> {
                restored.forEach(
                    queue -> queue.counted(depths.getOrDefault(queue.id(), Depth.EMPTY)));
                parts.flow.counted();
                parts.history.counted(depths);
                loop.repeat(() -> MessageHistory.SWEEP_PERIOD_MS, parts.history::sweep);
                parts.blockedSenders.wake();
                ready.run();
              });
        });
  }

  /** The configuration must have been validated. */
  private void apply(Rules rules) {
    memory().setLimitBytes(BrokerSettings.globalMaxBytes(rules.config().settings()));
    parts.topology.apply(rules);
    parts.diverts.configure(rules.config().diverts());
    ConfiguredTopology.apply(parts.topology, rules.config());
    parts.blockedSenders.wake();
  }

  private void countFirstIfLimited(Queue queue) {
    if (parts.flow.awaitsCountOf(queue)) log.await(log.store().census(queue.id()), queue::counted);
  }

  private void startServices() {
    repeat(BrokerSettings.ADDRESS_QUEUE_SCAN_PERIOD, parts.autoDelete::scan);
    repeat(
        BrokerSettings.MESSAGE_EXPIRY_SCAN_PERIOD,
        () -> parts.topology.queuesById().values().forEach(Queue::scanForExpired));
    repeat(BrokerSettings.TRANSACTION_TIMEOUT_SCAN_PERIOD, parts.branches::checkTimeouts);
    loop.repeat(() -> StalledConsumers.PERIOD_MS, new StalledConsumers(parts.connections)::check);
    parts.outbox.drain();
  }

  private void repeat(Setting<Long> period, Runnable task) {
    loop.repeat(() -> config.settings().get(period), task);
  }

  @SuppressWarnings("NullAway") // Null is the only value of Void.
  private void end() {
    parts.stopping = true;
    parts.connections.dropAll(ClientLogins.shuttingDown());
    parts.management.close();
    stopped.complete(null);
  }
}
