package io.letomq.core.internal.connection;

import static java.util.Objects.requireNonNullElse;

import io.letomq.core.internal.access.Actor;
import io.letomq.core.internal.events.Notifier;
import io.letomq.core.internal.queue.CloseForecast;
import io.letomq.core.internal.transaction.PendingTransaction;
import io.letomq.core.management.CloseCount;
import io.letomq.core.security.User;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Client;
import io.letomq.core.session.Connection;
import io.letomq.core.session.Session;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.Limits;
import io.letomq.core.settings.Settings;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** A client that has logged in. */
public final class ClientConnection implements Connection {
  final Connections broker;
  final LoopHandoff handoff;
  final Settings settings;
  private final User user;
  private final Client client;

  // The client's side.
  final Quota sessionQuota;
  final Quota transactionQuota;
  final Quota uploadQuota;

  // The loop's side.
  final Actor actor;
  final Quota consumerQuota;
  final Set<ClientSession> sessions = new LinkedHashSet<>();

  /** Those that have ended, and whose last sends still wait. */
  final Set<ClientSession> finishing = new LinkedHashSet<>(0);

  private final List<CompletableFuture<Void>> closings = new ArrayList<>(0);
  private final List<String> claimedIds = new ArrayList<>(0);
  private final Set<PendingTransaction> detachedBranches = new LinkedHashSet<>(0);
  private Runnable unwatch = () -> {};
  private String id = "";
  private long connectedAtMs;
  private long consumersOpened;
  private boolean counted;
  private boolean closed;

  ClientConnection(Connections broker, Actor actor, Client client, BrokerConfig config) {
    this.broker = broker;
    this.settings = config.settings();
    this.user = requireNonNullElse(actor.user(), new User("", Set.of()));
    this.client = client;
    this.handoff = new LoopHandoff(client, broker);
    this.actor = actor;
    Limits limits = config.limits();
    sessionQuota = new Quota(limits.sessions());
    transactionQuota = new Quota(limits.transactions());
    uploadQuota = new Quota(limits.uploads());
    consumerQuota = new Quota(limits.consumers());
  }

  @Override
  public User user() {
    return user;
  }

  @Override
  public void setClientId(String clientId) {
    handoff.post(() -> actor.setClientId(clientId));
  }

  @Override
  public CompletableFuture<Void> claimClientId(String clientId) {
    return handoff.run(
        () -> {
          if (closed) throw closed("connection");
          broker.claim(clientId, this);
          if (!claimedIds.contains(clientId)) claimedIds.add(clientId);
          actor.setClientId(clientId);
        });
  }

  @Override
  public Session openSession() {
    sessionQuota.take();
    ClientSession session = new ClientSession(this);
    handoff.post(() -> session.opened(closed));
    return session;
  }

  @Override
  public CompletableFuture<Void> close(boolean orderly) {
    return ending(() -> end(orderly));
  }

  /** Ends something on the loop, and answers once all that was sent before is through. */
  CompletableFuture<Void> ending(Runnable end) {
    CompletableFuture<Void> ended = new CompletableFuture<>();
    handoff.post(
        () -> {
          end.run();
          closings.add(ended);
          answerClosings();
        });
    return ended;
  }

  // The rest is for the loop.

  void finished(ClientSession session) {
    finishing.remove(session);
    answerClosings();
  }

  private void answerClosings() {
    if (!finishing.isEmpty()) return;
    closings.forEach(ended -> handoff.answer(ended, 0, null));
    closings.clear();
  }

  public String id() {
    return id;
  }

  public Client client() {
    return client;
  }

  public long connectedAtMs() {
    return connectedAtMs;
  }

  /** Empty until the client names itself. */
  public String clientId() {
    return actor.info().clientId();
  }

  public int sessionCount() {
    return sessions.size();
  }

  /** What {@link #disconnect} would do now. */
  public CloseCount countDisconnect() {
    CloseForecast forecast = new CloseForecast();
    workOfSessions().forEach(work -> work.forecastRollback(forecast));
    consumers().forEach(each -> forecast.closes(each.subscriber(), each.failsWhenLost()));
    actor.temporaries().forEach(forecast::deletes);
    return forecast.count(true);
  }

  String nextConsumerId() {
    return id + "." + ++consumersOpened;
  }

  /**
   * An XA branch that a session leaves still depends on this user's rights until it is prepared.
   */
  void remember(PendingTransaction branch) {
    detachedBranches.removeIf(PendingTransaction::isEmpty);
    detachedBranches.add(branch);
  }

  /** Its local transactions, and its XA branches that are not prepared. */
  List<PendingTransaction> openWork() {
    return Stream.concat(detachedBranches.stream(), workOfSessions().stream()).distinct().toList();
  }

  private Set<PendingTransaction> workOfSessions() {
    Set<PendingTransaction> open = new LinkedHashSet<>();
    for (ClientSession session : sessions) {
      open.addAll(session.transactions);
      PendingTransaction branch = session.branch.work();
      if (branch != null) open.add(branch);
    }
    return open;
  }

  /** In the order of their sessions. */
  public Stream<ClientConsumer> consumers() {
    return sessions.stream().flatMap(session -> session.consumers.stream());
  }

  /** Closes the connection against its client's will. */
  public void disconnect(BrokerException reason) {
    disconnect(reason, false);
  }

  void disconnect(BrokerException reason, boolean orderly) {
    if (closed) return;
    end(orderly);
    sayGoodbye(reason);
  }

  void admitted(boolean isCounted) {
    id = broker.services.destinations().freshName();
    actor.setClientId(id);
    actor.comesBy(id, client.protocol(), client.remoteAddress());
    connectedAtMs = broker.loop.nowMs();
    counted = isCounted;
    unwatch = broker.logins.watch(actor, () -> broker.revocation.review(this));
    announce(Notifier.Type.CONNECTION_CREATED, this::describe);
  }

  void sayGoodbye(BrokerException reason) {
    handoff.tellNow(() -> client.disconnected(reason));
  }

  void topologyChanged() {
    handoff.tell(client::topologyChanged);
  }

  boolean isBrokersOwn() {
    return actor.user() == null;
  }

  void announce(Notifier.Type type, java.util.function.Consumer<Map<String, Object>> details) {
    if (!isBrokersOwn()) broker.notifier.tell(type, details);
  }

  void describe(Map<String, Object> details) {
    details.put(Notifier.CONNECTION_NAME, id);
    details.put(Notifier.REMOTE_ADDRESS, client.remoteAddress());
    details.put(Notifier.USER, user.name());
    if (!clientId().isEmpty()) details.put(Notifier.CLIENT_ID, clientId());
  }

  static BrokerException closed(String what) {
    return new BrokerException(
        BrokerException.Reason.CLOSED, "The %s has ended. Open a new one.".formatted(what));
  }

  private void end(boolean orderly) {
    if (closed) return;
    closed = true;
    unwatch.run();
    List.copyOf(sessions).forEach(session -> session.end(orderly));
    broker.services.destinations().release(actor);
    broker.remove(this, counted, claimedIds);
    announce(Notifier.Type.CONNECTION_DESTROYED, this::describe);
  }
}
