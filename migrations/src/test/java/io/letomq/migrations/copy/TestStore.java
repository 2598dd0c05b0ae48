package io.letomq.migrations.copy;

import io.letomq.core.engine.BrokerEngine;
import io.letomq.core.memory.MemoryState;
import io.letomq.core.memory.MemoryStore;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.store.Change;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreListener;
import io.letomq.testkit.engine.ManualLoop;
import io.letomq.testkit.store.RandomHistory;
import io.letomq.testkit.store.StoreContents;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;

/** A memory store that a test can open again and again, and whose commits it can tamper with. */
final class TestStore implements Copier.TargetOpener {
  private final MemoryState state = new MemoryState();
  UnaryOperator<List<Change>> onCommit = UnaryOperator.identity();

  static TestStore generated(long seed, int commits) {
    TestStore generated = new TestStore();
    RandomHistory history = new RandomHistory(seed);
    try (StorageManager store = generated.open()) {
      for (int i = 0; i < commits; i++) store.commit(history.nextCommit()).join();
    }
    return generated;
  }

  @Override
  @SuppressWarnings("unchecked")
  public StorageManager open() {
    MemoryStore store = new MemoryStore(state, new StoreListener() {});
    return (StorageManager)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {StorageManager.class},
            (proxy, method, arguments) ->
                method.getName().equals("commit")
                    ? store.commit(onCommit.apply((List<Change>) arguments[0]))
                    : method.invoke(store, arguments));
  }

  TestStore with(Change... changes) {
    try (StorageManager store = open()) {
      store.commit(List.of(changes)).join();
    }
    return this;
  }

  ContentsDigest migrateTo(TestStore target) {
    try (StorageManager source = open()) {
      return new Copier(Progress.UNWATCHED).migrate(source, target, "the target");
    }
  }

  StoreContents contents() {
    try (StorageManager store = open()) {
      return StoreContents.of(store);
    }
  }

  boolean isIncomplete() {
    try (StorageManager store = open()) {
      return new StoreScan(store).marks().isUnfinished();
    }
  }

  boolean isRetired() {
    try (StorageManager store = open()) {
      return new StoreScan(store).marks().successor().isPresent();
    }
  }

  /** Starts a broker on it, and returns why that failed, if it did. */
  Optional<String> refusalOfBroker() {
    try (StorageManager store = open()) {
      ManualLoop loop = new ManualLoop();
      var broker =
          BrokerEngine.start(
              BrokerConfig.DEFAULT,
              store,
              (login, host) -> new CompletableFuture<>(),
              loop,
              new Random(1));
      loop.runUntilIdle();
      return broker
          .handle((engine, failure) -> Optional.ofNullable(failure))
          .getNow(Optional.empty())
          .map(Throwable::getMessage);
    }
  }
}
