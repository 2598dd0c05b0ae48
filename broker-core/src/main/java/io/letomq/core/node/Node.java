package io.letomq.core.node;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.letomq.core.engine.BrokerEngine;
import io.letomq.core.internal.rules.Rules;
import io.letomq.core.loop.Loop;
import io.letomq.core.management.StoredUser;
import io.letomq.core.security.LoginSource;
import io.letomq.core.security.Permission;
import io.letomq.core.security.User;
import io.letomq.core.session.Broker;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoreListener;
import io.letomq.core.store.StoredRecord;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One broker's life, as a series of terms: wait for the store, serve from it, step down. Each term
 * has a new engine, so nothing that an old one believed can outlive its lease.
 */
public final class Node {
  private static final Logger LOG = LoggerFactory.getLogger(Node.class);

  /** How long the last acknowledgements may take to be stored. Those that fail are redelivered. */
  private static final long FLUSH_MS = 5_000;

  /** Time for the node that asked for the store to take it, before this one looks again. */
  private static final long HAND_OVER_MS = 2_000;

  private static final long FIRST_RETRY_MS = 5_000;
  private static final long LONGEST_RETRY_MS = 300_000;

  /** What a node is doing. */
  public enum Role {
    STARTING,
    STANDBY,
    LIVE,
    STOPPED
  }

  /** Takes the store, waiting for as long as another node has it. */
  @FunctionalInterface
  public interface StoreOpener {
    StorageManager open(StoreListener listener) throws InterruptedException;
  }

  private interface Wait<T> {
    T run() throws InterruptedException;
  }

  private record Live(BrokerEngine engine, SwitchableStore store, StoreEvents events) {}

  private final class WhileOpening implements StoreListener {
    @Override
    public void standingBy(String liveNode) {
      otherLiveNode = liveNode;
      role = Role.STANDBY;
      LOG.info("Standing by: {} is live. This standby opens no acceptor meanwhile.", liveNode);
      stoodBy.complete(true);
    }

    @Override
    public void liveAddress(String hostAndPort, String consoleUrl) {
      otherLiveAddress = hostAndPort;
      otherLiveConsole = consoleUrl;
    }

    @Override
    public void usersRead(List<StoredRecord> users) {
      standbyUsers.accept(users.stream().map(StoredUser::of).toList());
      hasReadUsers = true;
    }

    @Override
    public void opening(boolean reached) {
      awaitsDatabase = !reached;
      if (!reached) hasReadUsers = false;
    }
  }

  private final LoginSource loginSource;
  private final Loop loop;
  private final CriticalAnalyzer analyzer;
  private final List<Activation> activations = new CopyOnWriteArrayList<>();
  private final CompletableFuture<Boolean> stoodBy = new CompletableFuture<>();

  private volatile Role role = Role.STARTING;
  private volatile @Nullable Live live;
  private volatile @Nullable String otherLiveNode;
  private volatile String otherLiveAddress = "";
  private volatile String otherLiveConsole = "";
  private volatile boolean awaitsDatabase;
  private volatile boolean hasReadUsers;
  private volatile Consumer<List<StoredUser>> standbyUsers = users -> {};
  private volatile @Nullable NodeException stall;

  /** A move to another store replaces it. Only for the thread that runs the node. */
  private StoreOpener opener;

  // Guarded by this.

  private BrokerConfig config;
  private boolean stopping;
  private @Nullable Thread waitingThread;
  private CompletableFuture<Boolean> wakeUp = new CompletableFuture<>();

  public Node(BrokerConfig config, StoreOpener opener, LoginSource loginSource, Loop loop) {
    this.loop = loop;
    this.config = config;
    this.opener = opener;
    this.loginSource = loginSource;
    analyzer =
        new CriticalAnalyzer(
            config.settings(), this::stopBecauseStuck, () -> Runtime.getRuntime().halt(1));
  }

  /** Registers something to run in each term. Call it before {@link #run}. */
  public void whileLive(Activation activation) {
    activations.add(activation);
  }

  /** Runs a task that must not block when the node first stands by, which is time to warm up. */
  public void whenFirstStandingBy(Runnable task) {
    stoodBy.thenRun(task);
  }

  /**
   * Registers who hears of the store's users while the node stands by. It hears that there are none
   * just before the node has an engine, since a list of some age must not give a right to manage.
   */
  public void onStandbyUsers(Consumer<List<StoredUser>> listener) {
    standbyUsers = listener;
  }

  /** Whether what it knows of the store's users is current. */
  public boolean knowsStoredUsers() {
    return role == Role.LIVE || hasReadUsers;
  }

  public CriticalAnalyzer criticalAnalyzer() {
    return analyzer;
  }

  public Role role() {
    return role;
  }

  /** Whether clients are served now: the node is live and reaches its store. */
  public boolean isReady() {
    Live now = live;
    return role == Role.LIVE && now != null && now.events().isReachable();
  }

  /** On a standby that reaches its store, the name of the node that it stands by for. */
  public Optional<String> liveNode() {
    return role == Role.STANDBY && !awaitsDatabase
        ? Optional.ofNullable(otherLiveNode)
        : Optional.empty();
  }

  /** The host:port at which clients reach {@link #liveNode}, if it has said so. */
  public Optional<String> liveAddress() {
    return liveNode().map(name -> otherLiveAddress).filter(address -> !address.isEmpty());
  }

  /** The URL of the console of {@link #liveNode}, if it has said so. */
  public Optional<String> liveConsole() {
    return liveNode().map(name -> otherLiveConsole).filter(url -> !url.isEmpty());
  }

  /** What an operator must know if the store is out of reach. The log has the cause. */
  public Optional<String> storeWarning() {
    if (role == Role.LIVE)
      return isReady()
          ? Optional.empty()
          : Optional.of("The store is unreachable, so clients wait. The broker's log says why.");
    return awaitsDatabase
        ? Optional.of(
            "The database is unreachable, and no node is live unless another reaches it. The broker's log says why.")
        : Optional.empty();
  }

  /** The engine of this term, or empty on a standby. */
  public Optional<BrokerEngine> engine() {
    return Optional.ofNullable(live).map(Live::engine);
  }

  /** The store of this term, or empty on a standby. */
  public Optional<SwitchableStore> store() {
    return Optional.ofNullable(live).map(Live::store);
  }

  /** Changes the configuration of this term and of later ones. */
  public synchronized CompletableFuture<Void> reconfigure(BrokerConfig next) {
    BrokerEngine.validate(next);
    config = next;
    return engine().map(engine -> engine.reconfigure(next)).orElseGet(CompletableFuture::allOf);
  }

  /**
   * Serves on the caller's thread until {@link #stop}.
   *
   * @throws StoreException if the store cannot be used
   * @throws NodeException if an activation fails on a node that never stood by, the engine breaks,
   *     or the critical analyzer stops the node
   */
  public void run() {
    try (analyzer) {
      analyzer.start();
      long retryMs = FIRST_RETRY_MS;
      while (!isStopping()) {
        try {
          pause(serveOneTerm());
          retryMs = FIRST_RETRY_MS;
        } catch (IOException failure) {
          String problem = String.valueOf(failure.getMessage());
          if (!stoodBy.isDone()) throw new NodeException(problem, failure);
          LOG.error("Gave the store up, and will stand by in {} s: {}", retryMs / 1000, problem);
          pause(retryMs);
          retryMs = Math.min(2 * retryMs, LONGEST_RETRY_MS);
        }
      }
    } finally {
      role = Role.STOPPED;
    }
    NodeException stuck = stall;
    if (stuck != null) throw stuck;
  }

  /** Makes {@link #run} step down in order and return. It does not wait for that. */
  public synchronized void stop() {
    stopping = true;
    wakeUp.complete(true);
    if (waitingThread != null) waitingThread.interrupt();
  }

  /** Returns how long to keep away from the store afterwards. */
  private long serveOneTerm() throws IOException {
    StoreEvents events = new StoreEvents(new WhileOpening());
    CompletableFuture<Object> end =
        CompletableFuture.anyOf(events.loss, events.handOver, nextWakeUp());
    SwitchableStore opened = null;
    try (SwitchableStore store = interruptibly(() -> new SwitchableStore(opener, events))) {
      opened = store;

      BrokerConfig initial = currentConfig();
      CompletableFuture<BrokerEngine> starting =
          interruptibly(
              () -> BrokerEngine.start(initial, store, loginSource, loop, new SplittableRandom()));
      CompletableFuture.anyOf(starting, end).join();
      if (end.isDone()) starting.thenAccept(BrokerEngine::stop);
      else serve(new Live(starting.join(), store, events), initial, end);
      if (events.loss.isDone()) throw new CompletionException(events.loss.join());
      if (isStopping()) return 0;
      LOG.info("Handing the store over to the preferred node");
      return HAND_OVER_MS;
    } catch (InterruptedException stopped) {
      stop();
      return 0;
    } catch (CompletionException | StoreException failure) {
      if (!isStopping()) stepDownOrThrow(failure);
      return 0;
    } finally {
      if (opened != null) opener = opened.opener();
      live = null;

      role = Role.STARTING;
    }
  }

  /**
   * Only taking and recovering the store are interrupted by a stop, since an interrupt closes any
   * file being written.
   */
  private <T> T interruptibly(Wait<T> wait) throws InterruptedException {
    synchronized (this) {
      if (stopping) throw new InterruptedException();
      waitingThread = Thread.currentThread();
    }
    try {
      return wait.run();
    } finally {
      synchronized (this) {
        waitingThread = null;
        Thread.interrupted();
      }
    }
  }

  private void serve(Live term, BrokerConfig initial, CompletableFuture<?> end) throws IOException {
    BrokerEngine engine = term.engine();
    StoreEvents events = term.events();

    Deque<AutoCloseable> activated = new ArrayDeque<>();
    try {
      engine.failure().thenAccept(events.loss::complete);
      events.forwardTo(engine.storeListener());
      activated.push(
          analyzer.watch(
              "The store", () -> events.explainsDelay() ? 0 : engine.oldestPendingCommitNanos()));
      hasReadUsers = false;
      standbyUsers.accept(List.of());
      synchronized (this) {
        live = term;
        if (!config.equals(initial)) engine.reconfigure(config);
      }
      for (Activation activation : activations) activated.push(activation.activate(engine));
      // Not before: a load balancer that hears it sends clients to the acceptors at once.
      role = Role.LIVE;
      end.join();
    } finally {
      role = Role.STARTING;
      // The sockets stay open meanwhile, to confirm the sends that the engine has taken.
      CompletableFuture.anyOf(engine.stop(), events.loss)
          .exceptionally(failure -> true)
          .completeOnTimeout(true, FLUSH_MS, MILLISECONDS)
          .join();
      activated.forEach(Node::closeLogged);
    }
  }

  private static void stepDownOrThrow(RuntimeException failure) {
    Throwable cause = failure;
    while (cause instanceof CompletionException) cause = Objects.requireNonNull(cause.getCause());
    if (!(cause instanceof StoreException lost)) {
      LOG.error("The broker's engine failed", cause);
      throw new NodeException(
          "The broker stopped on " + cause + ". Start it again, and report this with its log.",
          cause);
    }
    if (lost.problem() != StoreException.Problem.SUPERSEDED) throw lost;
    LOG.warn("Stepping down: {}", lost.getMessage());
  }

  private void stopBecauseStuck(String problem) {
    stall = new NodeException(problem + ". The log has a thread dump.", null);
    stop();
  }

  private void pause(long millis) {
    nextWakeUp().completeOnTimeout(true, millis, MILLISECONDS).join();
  }

  /** A future that {@link #stop} completes. */
  private synchronized CompletableFuture<Boolean> nextWakeUp() {
    if (!stopping) wakeUp = new CompletableFuture<>();
    return wakeUp;
  }

  private synchronized boolean isStopping() {
    return stopping;
  }

  /** Whether the user may look at this node, even if it is not live. */
  public boolean mayLook(User user) {
    BrokerConfig.SecurityRule rule =
        new Rules(currentConfig()).securityOf(Broker.MANAGEMENT_ADDRESS);
    return Rules.grants(rule, user, Permission.VIEW) || Rules.grants(rule, user, Permission.MANAGE);
  }

  /** The configuration of this term or, on a standby, of the next. */
  public synchronized BrokerConfig currentConfig() {
    return config;
  }

  private static void closeLogged(AutoCloseable part) {
    try {
      part.close();
    } catch (Exception failure) {
      LOG.warn("Something did not close while stepping down", failure);
    }
  }
}
