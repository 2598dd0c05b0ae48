package io.letomq.core.internal.connection;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.internal.access.Access;
import io.letomq.core.internal.access.Actor;
import io.letomq.core.internal.commit.CommitBatcher;
import io.letomq.core.internal.events.Notifier;
import io.letomq.core.internal.queue.QueueContext;
import io.letomq.core.internal.topology.Topology;
import io.letomq.core.loop.Loop;
import io.letomq.core.message.Message;
import io.letomq.core.plugin.BrokerObserver;
import io.letomq.core.security.LoginSource;
import io.letomq.core.security.User;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.session.Client;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.Limits;
import io.letomq.core.settings.UserLimits;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Everyone who is connected, and what their sessions share. Owned by the loop unless a field says
 * otherwise.
 */
public final class Connections {
  /**
   * Answers a message sent to the management address. It runs on the loop, and may throw {@link
   * BrokerException}.
   */
  public interface ManagementHandler {
    void handle(Actor actor, Message request);
  }

  private static final Logger LOG = LoggerFactory.getLogger(Connections.class);

  public final LoginWatch logins;
  final Loop loop;
  final CommitBatcher log;
  final MemoryBudget budget;
  final UnsentMessages unsent;
  final ChunkCache chunks;
  final StarvedSenders starvedSenders;
  final Notifier notifier;
  final SessionServices services;
  final Revocation revocation;
  final @Nullable BrokerObserver observer;
  private final Topology topology;

  /** By the names of the queue and the link. */
  final Map<List<String>, ClientConsumer> linkConsumers = new HashMap<>();

  /** The part of the budget's input that waits for room. Used by every client's thread. */
  final AtomicLong parkedBytes = new AtomicLong();

  private final Supplier<BrokerConfig> config;

  private final Set<ClientConnection> open = new LinkedHashSet<>();
  private final Map<String, Integer> countsByUser = new HashMap<>();
  private final Map<String, ClientConnection> claimedIds = new HashMap<>();
  private boolean serving = true;

  /**
   * @param config may be asked from any thread
   */
  public Connections(
      QueueContext context,
      Access access,
      SessionServices services,
      LoginSource loginSource,
      Supplier<BrokerConfig> config,
      @Nullable BrokerObserver observer) {
    this.services = services;
    this.config = config;
    this.observer = observer;
    loop = context.loop();
    log = context.log();
    budget = context.budget();
    topology = access.topology();
    notifier = access.notifier();
    revocation = new Revocation(topology, access);
    unsent = new UnsentMessages(budget);
    chunks = new ChunkCache(loop, log, budget);
    starvedSenders = new StarvedSenders(loop, budget);
    this.logins = new LoginWatch(loop, loginSource, this::isServing);
  }

  public Collection<ClientConnection> all() {
    return open.stream().filter(connection -> !connection.isBrokersOwn()).toList();
  }

  public Stream<ClientConsumer> consumers() {
    return all().stream().flatMap(ClientConnection::consumers);
  }

  /** Makes a connection, on any thread. It counts once it has been given to {@link #admit}. */
  public ClientConnection create(Actor actor, Client client) {
    return new ClientConnection(this, actor, client, config.get());
  }

  /** Runs a task on a client's thread, which may have ended with its process, and flushes. */
  public static void answer(Client client, Runnable task) {
    try {
      client
          .executor()
          .execute(
              () -> {
                task.run();
                client.flush();
              });
    } catch (RejectedExecutionException stopped) {
      LOG.debug("The thread of {} has ended before its connection", client.remoteAddress());
    }
  }

  /**
   * Refuses a user who has too many connections.
   *
   * @throws BrokerException LIMIT_EXCEEDED
   */
  public void checkLimit(User user) {
    int limit = topology.rules().limitOf(user.name(), UserLimits.MAX_CONNECTIONS);
    if (limit >= 0 && countsByUser.getOrDefault(user.name(), 0) >= limit) {
      throw new BrokerException(
          Reason.LIMIT_EXCEEDED,
          "User '%s' has %d connections, the most allowed. Close one, or raise the user's max-connections."
              .formatted(user.name(), limit));
    }
  }

  public void admit(ClientConnection connection, boolean counted) {
    open.add(connection);
    connection.admitted(counted);
    observe(connection, true);
    if (counted) countsByUser.merge(connection.user().name(), 1, Integer::sum);
  }

  /** Takes no more requests; those taken are still answered. */
  public void stopServing() {
    serving = false;
  }

  /**
   * Tells every client that it is disconnected. It changes nothing else, so it is safe after a
   * failure.
   */
  public void dropAll(BrokerException reason) {
    serving = false;
    open.forEach(connection -> connection.sayGoodbye(reason));
    open.forEach(connection -> observe(connection, false));
    open.clear();
  }

  public void topologyChanged() {
    open.forEach(ClientConnection::topologyChanged);
  }

  Limits limits() {
    return topology.rules().limits();
  }

  boolean isServing() {
    return serving;
  }

  private void observe(ClientConnection connection, boolean opened) {
    if (observer == null || connection.isBrokersOwn()) return;
    if (opened) observer.connected(connection.actor.info());
    else observer.disconnected(connection.actor.info());
  }

  void claim(String clientId, ClientConnection connection) {
    if (claimedIds.getOrDefault(clientId, connection) != connection) {
      throw new BrokerException(
          Reason.CLIENT_ID_IN_USE,
          "Another connection has the client id '%s'. Close that one, or choose another id."
              .formatted(clientId));
    }
    claimedIds.put(clientId, connection);
  }

  void remove(ClientConnection connection, boolean counted, List<String> claimed) {
    if (open.remove(connection)) observe(connection, false);
    claimed.forEach(claimedIds::remove);
    if (counted)
      countsByUser.computeIfPresent(
          connection.user().name(), (user, count) -> count == 1 ? null : count - 1);
  }
}
