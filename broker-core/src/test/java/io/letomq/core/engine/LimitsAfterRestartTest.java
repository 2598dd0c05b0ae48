package io.letomq.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.AddressSettings.FullPolicy;
import io.letomq.core.store.StorageManager;
import io.letomq.testkit.engine.TestBroker;
import io.letomq.testkit.engine.TestClient;
import java.lang.reflect.Proxy;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The broker serves while the store is still counting its queues. */
class LimitsAfterRestartTest extends EngineFixture {
  private CompletableFuture<Boolean> censusMayEnd = CompletableFuture.completedFuture(true);

  @ParameterizedTest
  @EnumSource(names = {"BLOCK", "FAIL", "DROP"})
  void aFullAddressTakesNothingMoreAndOthersDoNotWait(FullPolicy policy) {
    restartWithTwoJobs(2, policy);

    CompletableFuture<Void> extra = client.session().send(job("c"));
    broker.connect().send(TestClient.queue("other"), "after");
    broker.advance(5000);
    assertThat(extra).isNotDone();

    censusMayEnd.complete(true);
    broker.advance(10);
    assertThat(client.depth("jobs")).isEqualTo(2);
    assertThat(extra.isDone()).isEqualTo(policy != FullPolicy.BLOCK);
    assertThat(extra.isCompletedExceptionally()).isEqualTo(policy == FullPolicy.FAIL);
  }

  @ParameterizedTest
  @EnumSource(names = {"BLOCK", "FAIL", "DROP"})
  void aSenderThatLeavesDuringTheCountLosesNothing(FullPolicy policy) {
    restartWithTwoJobs(100, policy);
    TestClient visitor = broker.connect();
    visitor.session().send(job("c"));
    broker.await(visitor.connection().close(true));

    censusMayEnd.complete(true);
    broker.advance(10);
    assertThat(client.drain(JOBS)).containsExactly("a", "b", "c");
  }

  private void restartWithTwoJobs(int limit, FullPolicy policy) {
    broker = new TestBroker(config, 1, this::withSlowCensus);
    client = broker.connect();
    addressSettings(
        "jobs",
        set(AddressSettings.MAX_SIZE_MESSAGES, limit)
            .with(AddressSettings.ADDRESS_FULL_POLICY, policy));
    client.send(JOBS, "a", "b");
    client.send(TestClient.queue("other"), "before");
    censusMayEnd = new CompletableFuture<>();
    crash();
  }

  private StorageManager withSlowCensus(StorageManager store) {
    return (StorageManager)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {StorageManager.class},
            (proxy, method, arguments) ->
                method.getName().equals("census")
                    ? ((CompletableFuture<?>) method.invoke(store, arguments))
                        .thenCombine(censusMayEnd, (depths, go) -> depths)
                    : method.invoke(store, arguments));
  }
}
