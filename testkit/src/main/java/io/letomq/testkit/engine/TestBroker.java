package io.letomq.testkit.engine;

import io.letomq.core.engine.BrokerEngine;
import io.letomq.core.memory.MemoryState;
import io.letomq.core.memory.MemoryStore;
import io.letomq.core.security.Credentials;
import io.letomq.core.security.LoginAnswer;
import io.letomq.core.security.User;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreListener;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * The engine on a memory store that outlives crashes. Any password is right, and a user's one role
 * is its name.
 */
public final class TestBroker {
  private final ManualLoop loop = new ManualLoop();
  private final MemoryState state = new MemoryState();
  private final Random random;
  private final UnaryOperator<StorageManager> wrapper;
  private final TestLogins logins = new TestLogins();
  private BrokerConfig config;
  private StorageManager store;
  private BrokerEngine engine;

  public TestBroker(BrokerConfig config) {
    this(config, 1);
  }

  /** The seed gives it its node id. */
  public TestBroker(BrokerConfig config, long seed) {
    this(config, seed, UnaryOperator.identity());
  }

  /** The wrapper stands between the engine and each opening of the store. */
  public TestBroker(BrokerConfig config, long seed, UnaryOperator<StorageManager> wrapper) {
    random = new Random(seed);
    this.config = config;
    this.wrapper = wrapper;
    store = wrapper.apply(new MemoryStore(state, new StoreListener() {}));
    engine = start(config, store, loop, random);
  }

  public ManualLoop loop() {
    return loop;
  }

  public BrokerEngine engine() {
    return engine;
  }

  public StorageManager store() {
    return store;
  }

  public TestClient connect() {
    return connect(User.ADMIN_ROLE);
  }

  public TestClient connect(String user) {
    return new TestClient(this, user);
  }

  /** Says who has a name from now on. At first, everyone has the role of their name. */
  public void setUsers(Function<String, Optional<User>> byName) {
    logins.byName = byName;
  }

  /** A login without a connection, as an operator has. */
  public LoginAnswer.Accepted logIn(String name) {
    return (LoginAnswer.Accepted) logins.logIn(new Credentials.Password(name, ""), "").join();
  }

  /** Loses everything but the store, and starts again. */
  public void crash() {
    loop.clear();
    store.close();
    store = wrapper.apply(new MemoryStore(state, new StoreListener() {}));
    engine = start(config, store, loop, random);
  }

  public void reconfigure(BrokerConfig newConfig) {
    await(engine.reconfigure(newConfig));
    config = newConfig;
  }

  /** Moves the clock, and fails if the engine has. */
  public void advance(long ms) {
    loop.advance(ms);
    Throwable failure = engine.failure().getNow(null);
    if (failure != null) throw new AssertionError("the engine halted", failure);
  }

  /** Runs all that is due, and returns the result or throws the refusal. */
  public <T> T await(CompletableFuture<T> future) {
    advance(0);
    return resultOf(future);
  }

  private BrokerEngine start(
      BrokerConfig config, StorageManager store, ManualLoop loop, Random random) {
    CompletableFuture<BrokerEngine> started =
        BrokerEngine.start(config, store, logins, loop, random);
    loop.runUntilIdle();
    // The engine waits a moment for a slow census, and then serves without it.
    if (!started.isDone()) loop.advance(1000);
    return resultOf(started);
  }

  private static <T> T resultOf(CompletableFuture<T> future) {
    if (!future.isDone()) throw new AssertionError("no answer came");
    try {
      return future.join();
    } catch (CompletionException failure) {
      throw failure.getCause() instanceof RuntimeException cause ? cause : failure;
    }
  }
}
