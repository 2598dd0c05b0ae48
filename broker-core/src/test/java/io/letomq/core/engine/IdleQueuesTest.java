package io.letomq.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.store.StorageManager;
import io.letomq.testkit.engine.TestBroker;
import io.letomq.testkit.engine.TestClient;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class IdleQueuesTest {
  private static final int QUEUES = 10_000;

  private final List<String> storeCalls = new ArrayList<>();
  private final TestBroker broker = new TestBroker(BrokerConfig.DEFAULT, 1, this::watched);

  @Test
  void idleQueuesCommitNothingAndReadNothing() {
    TestClient client = broker.connect();
    for (int i = 0; i < QUEUES; i++) {
      client.consume(TestClient.queue("q" + i)).close();
      if (i % 100 == 0) client.send(TestClient.queue("q" + i), "waiting");
    }
    assertStoreIsLeftAlone();

    broker.crash();
    client = broker.connect();
    for (int i = 1; i < QUEUES; i += 100) client.consume(TestClient.queue("q" + i)).allow(10);
    assertStoreIsLeftAlone();

    assertThat(client.depth("q" + (QUEUES - 1))).isZero();
    client.send(TestClient.queue("q0"), "new");
    assertThat(storeCalls).as("the watch works").contains("commit");
  }

  private void assertStoreIsLeftAlone() {
    // What a start or a send sets off has a minute to end.
    broker.advance(60_000);
    storeCalls.clear();
    broker.advance(300_000);
    assertThat(storeCalls).isEmpty();
  }

  /** Notes the calls that reach a disk, which are those that answer later. */
  private StorageManager watched(StorageManager store) {
    return (StorageManager)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {StorageManager.class},
            (proxy, method, arguments) -> {
              if (method.getReturnType() == CompletableFuture.class)
                storeCalls.add(method.getName());
              return method.invoke(store, arguments);
            });
  }
}
