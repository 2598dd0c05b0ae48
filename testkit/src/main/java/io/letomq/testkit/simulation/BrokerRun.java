package io.letomq.testkit.simulation;

import io.letomq.core.engine.BrokerEngine;
import io.letomq.core.security.LoginAnswer;
import io.letomq.core.security.LoginSource;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoreListener;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** One run of the broker: the real engine on a real store, from its start to its crash or stop. */
final class BrokerRun implements StoreListener {
  private static final int MAX_STEPS_TO_REST = 2_000_000;

  final Threads threads;
  final StrictStore store;
  boolean hasBeenFull;

  private final Random random;
  private final SimulatedStorage storage;
  private final Referee referee;
  private BrokerEngine engine;
  private MemoryCheck memory;
  private boolean full;
  private boolean storeIsLost;

  /**
   * Opens the store. The engine starts later, so that the model can first see what was recovered.
   */
  BrokerRun(
      Random random,
      SimulatedStorage storage,
      Set<Long> largeBodyIds,
      Referee referee,
      long nowMs) {
    this.random = random;
    this.storage = storage;
    this.referee = referee;
    threads = new Threads(random, nowMs);
    store = new StrictStore(storage.open(this), largeBodyIds, referee::complain);
  }

  void startEngine(BrokerConfig config) {
    LoginSource nobody =
        (credentials, host) -> CompletableFuture.completedFuture(new LoginAnswer.Rejected());
    referee.expect(
        "the start",
        BrokerEngine.start(config, store, nobody, threads, random),
        started -> {
          engine = started;
          memory =
              new MemoryCheck(
                  engine.memory(),
                  engine.config().addressSettings().stream()
                      .anyMatch(rule -> rule.settings().texts().containsKey("history")));
          if (full) engine.storeListener().full(true);
          engine
              .failure()
              .thenAccept(
                  cause ->
                      referee.watch(
                          () -> {
                            if (!storeIsLost)
                              throw new AssertionError("the engine failed: " + cause, cause);
                          }));
        });
    while (engine == null && step()) {}
  }

  /** Null until it has started. */
  BrokerEngine engine() {
    return engine;
  }

  MemoryCheck memory() {
    return memory;
  }

  boolean hasEnded() {
    return storeIsLost || storage.isKilled();
  }

  /** Runs one task of the engine, a client or the store; false if there is none. */
  boolean step() {
    if (storage.isKilled()) return false;
    boolean stepped =
        random.nextInt(3) == 0
            ? storage.step() || threads.step()
            : threads.step() || storage.step();
    referee.raiseFault();
    if (memory != null) memory.afterStep();
    return stepped;
  }

  void runToRest() {
    for (int steps = 0; step(); steps++) {
      if (steps > MAX_STEPS_TO_REST) throw new AssertionError("the broker never comes to rest");
    }
  }

  @Override
  public void full(boolean isFull) {
    full = isFull;
    hasBeenFull |= isFull;

    referee.note("the store is " + (full ? "full" : "no longer full"));
    if (engine != null) engine.storeListener().full(full);
  }

  @Override
  public void reachable(boolean reachable) {
    if (engine != null) engine.storeListener().reachable(reachable);
  }

  @Override
  public void lost(StoreException cause) {
    storeIsLost = true;
    if (storage.isKilled()) return;
    if (!storage.explains(cause)) referee.complain("the store failed: " + cause.getMessage());
    if (engine != null) engine.storeListener().lost(cause);
  }
}
