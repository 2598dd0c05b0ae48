package io.letomq.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.session.XaSession;
import io.letomq.core.store.BranchId;
import io.letomq.core.store.StorageManager;
import io.letomq.testkit.engine.TestBroker;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Which answers wait for a commit that is on its way. */
class SlowCommitTest extends EngineFixture {
  private static final BranchId XID = new BranchId(1, "aa", "bb");

  private final List<String> answers = new ArrayList<>();
  private CompletableFuture<Void> commitsMayEnd = CompletableFuture.completedFuture(null);
  private XaSession xa;

  @BeforeEach
  void holdAnotherClientsCommit() {
    broker = new TestBroker(config, 1, this::withSlowCommits);
    client = broker.connect();
    xa = client.session().xa();
    client.send(JOBS, "first");
    var other = broker.connect().session();
    commitsMayEnd = new CompletableFuture<>();
    other.send(job("slow"));
    broker.advance(0);
  }

  @Test
  void aBranchWaitsForTheStoreOnlyFromPrepareOn() {
    note("start", xa.start(XID));
    note("send", xa.send(job("gathered")));
    note("end", xa.end(XID, false));
    note("prepare", xa.prepare(XID));
    assertAnswers(List.of("start", "send", "end"), List.of("prepare"));
  }

  @Test
  void aSendOutsideABranchWaitsAndIsNotOvertaken() {
    note("plain", xa.send(job("at once")));
    note("start", xa.start(XID));
    note("send", xa.send(job("gathered")));
    assertAnswers(List.of(), List.of("plain", "start", "send"));
  }

  @Test
  void aRefusalWaitsAndIsNotOvertaken() {
    note("refused", xa.end(XID, false).exceptionally(unknownBranch -> null));
    note("start", xa.start(XID));
    assertAnswers(List.of(), List.of("refused", "start"));
  }

  @Test
  void aLocalTransactionWaitsOnlyAtItsCommit() {
    var transaction = client.session().begin();
    note("send", transaction.send(job("gathered")));
    note("commit", transaction.commit());
    assertAnswers(List.of("send"), List.of("commit"));
  }

  private void note(String name, CompletableFuture<Void> answer) {
    answer.thenRun(() -> answers.add(name));
  }

  private void assertAnswers(List<String> atOnce, List<String> onceDurable) {
    broker.advance(0);
    assertThat(answers).isEqualTo(atOnce);
    answers.clear();
    commitsMayEnd.complete(null);
    broker.advance(0);
    assertThat(answers).isEqualTo(onceDurable);
  }

  private StorageManager withSlowCommits(StorageManager store) {
    return (StorageManager)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {StorageManager.class},
            (proxy, method, arguments) -> {
              Object result = method.invoke(store, arguments);
              return method.getName().equals("commit")
                  ? commitsMayEnd.thenCompose(ended -> (CompletableFuture<?>) result)
                  : result;
            });
  }
}
