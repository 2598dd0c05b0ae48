package io.letomq.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.internal.commit.CommitBatcher;
import io.letomq.core.internal.commit.GuardedLoop;
import io.letomq.core.store.Change;
import io.letomq.core.store.StorageManager;
import io.letomq.testkit.engine.ManualLoop;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A change that nobody waits for, added while a slow store is busy with a sender's commit. */
class CommitBatcherTest {
  private static final Change FIRST = new Change.RaiseMark(1);
  private static final Change SECOND = new Change.RaiseMark(2);
  private static final Change LAZY = new Change.DeleteRecord("space", "key");

  private final ManualLoop loop = new ManualLoop();
  private final List<Object> commits = new ArrayList<>();
  private final CompletableFuture<Void> synced = new CompletableFuture<>();
  private final CommitBatcher log =
      new CommitBatcher(new GuardedLoop(loop), slowStore(), new MemoryBudget(1 << 30, loop));

  @BeforeEach
  void finishASlowCommit() {
    log.add(FIRST);
    loop.runUntilIdle();
    log.addLazily(LAZY);
    loop.advance(100);
    synced.complete(null);
    loop.runUntilIdle();
  }

  @Test
  void itRidesWithTheSendersNextCommit() {
    log.add(SECOND);
    loop.advance(100);
    assertThat(commits).containsExactly(List.of(FIRST), List.of(LAZY, SECOND));
  }

  @Test
  void itGoesAloneIfNoneFollows() {
    loop.advance(5);
    assertThat(commits).containsExactly(List.of(FIRST), List.of(LAZY));
  }

  private StorageManager slowStore() {
    return (StorageManager)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {StorageManager.class},
            (proxy, method, arguments) -> {
              commits.add(arguments[0]);
              return synced;
            });
  }
}
