package io.letomq.core.node;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.letomq.core.memory.MemoryStoreProvider;
import io.letomq.core.security.LoginAnswer;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreContext;
import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoreListener;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A node with the real engine and loop, on a store whose lease the test hands out. */
@Timeout(120)
class NodeTest {
  private final ThreadLoop loop = new ThreadLoop();
  private final Semaphore lease = new Semaphore(0);
  private final BlockingQueue<String> events = new LinkedBlockingQueue<>();
  private final Node node =
      new Node(
          BrokerConfig.DEFAULT,
          this::open,
          (credentials, host) -> CompletableFuture.completedFuture(new LoginAnswer.Rejected()),
          loop);
  private volatile StoreListener store;
  private volatile boolean portTaken;
  private volatile boolean recoveryHangs;
  private CompletableFuture<Void> running;

  @AfterEach
  void stop() {
    node.stop();
    running.exceptionally(expected -> null).join();
    loop.close();
  }

  @Test
  void aStandbyActivatesNothingUntilItHasTheLeaseAndStopsInReverse() throws Exception {
    run();
    expect("standing by");
    assertThat(node.role()).isEqualTo(Node.Role.STANDBY);
    assertThat(node.isReady()).isFalse();
    lease.release();
    expect("open a", "open b");
    await().until(node::isReady);
    node.stop();
    expect("close b", "close a", "store closed");
    running.get(60, SECONDS);
  }

  @Test
  void aNodeIsNotReadyBeforeItsAcceptorsAreOpen() throws Exception {
    node.whileLive(
        engine -> {
          events.add("ready: " + node.isReady());
          return () -> {};
        });
    lease.release();
    run();
    expect("ready: false", "open a", "open b");
  }

  @Test
  void aStandbyCanBeStopped() throws Exception {
    run();
    expect("standing by");
    node.stop();
    running.get(60, SECONDS);
    assertThat(events).isEmpty();
  }

  @Test
  void aNodeThatWaitsForItsStoresRecoveryCanBeStopped() throws Exception {
    recoveryHangs = true;
    lease.release();
    run();
    expect("recovering");
    node.stop();
    running.get(60, SECONDS);
    expect("store closed");
  }

  @Test
  void anOutageTurnsReadinessOffAndEndsNothing() throws Exception {
    runLive();
    store.reachable(false);
    assertThat(node.isReady()).isFalse();
    store.reachable(true);
    assertThat(node.isReady()).isTrue();
    assertThat(events).isEmpty();
  }

  @Test
  void aSupersededNodeStandsByAndServesAgainWithANewEngine() throws Exception {
    runLive();
    var first = node.engine().orElseThrow();
    store.lost(new StoreException(StoreException.Problem.SUPERSEDED, "taken over"));
    expect("close b", "close a", "store closed", "standing by");
    assertThat(node.engine()).isEmpty();
    lease.release();
    expect("open a", "open b");
    assertThat(node.engine().orElseThrow()).isNotSameAs(first);
  }

  @Test
  void aNodeThatIsAskedToHandOverStandsBy() throws Exception {
    runLive();
    store.handOverRequested();
    expect("close b", "close a", "store closed", "standing by");
  }

  @Test
  void aFailedStoreEndsTheNode() throws Exception {
    runLive();
    store.lost(new StoreException(StoreException.Problem.FAILED, "the sync failed"));
    assertThatThrownBy(() -> running.get(60, SECONDS)).cause().hasMessage("the sync failed");
    expect("close b", "close a", "store closed");
  }

  @Test
  void aFailedFirstActivationGivesTheStoreUpAndEndsTheNode() throws Exception {
    portTaken = true;
    lease.release();
    run();
    expect("open a", "close a", "store closed");
    assertThatThrownBy(() -> running.get(60, SECONDS))
        .cause()
        .isInstanceOf(NodeException.class)
        .hasMessage("the port is taken");
  }

  @Test
  void aFormerStandbyThatCannotActivateGivesTheStoreUpAndTriesLater() throws Exception {
    portTaken = true;
    run();
    expect("standing by");
    lease.release();
    expect("open a", "close a", "store closed");
    portTaken = false;
    lease.release();
    expect("open a", "open b");
  }

  private void runLive() throws InterruptedException {
    lease.release();
    run();
    expect("open a", "open b");
    await().until(node::isReady);
  }

  private void run() {
    for (String name : List.of("a", "b")) {
      node.whileLive(
          engine -> {
            if (portTaken && name.equals("b")) throw new IOException("the port is taken");
            events.add("open " + name);
            return () -> events.add("close " + name);
          });
    }
    running = CompletableFuture.runAsync(node::run, task -> new Thread(task).start());
  }

  private StorageManager open(StoreListener listener) throws InterruptedException {
    if (!lease.tryAcquire()) {
      listener.standingBy("other");
      events.add("standing by");
      lease.acquire();
    }
    store = listener;
    StorageManager memory =
        new MemoryStoreProvider()
            .open(StoreContext.of(StoreContext.Purpose.SERVE, Settings.NONE, Path.of(".")));
    return (StorageManager)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {StorageManager.class},
            (proxy, method, arguments) -> {
              if (method.getName().equals("close")) events.add("store closed");
              if (method.getName().equals("recover") && recoveryHangs) hang();
              return method.invoke(memory, arguments);
            });
  }

  private void hang() {
    events.add("recovering");
    try {
      lease.acquire();
    } catch (InterruptedException stopped) {
      throw new StoreException(StoreException.Problem.FAILED, "interrupted", stopped);
    }
  }

  private void expect(String... expected) throws InterruptedException {
    for (String event : expected) assertThat(events.poll(60, SECONDS)).isEqualTo(event);
  }
}
