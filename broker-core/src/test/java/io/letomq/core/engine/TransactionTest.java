package io.letomq.core.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.message.Destination;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.session.Delivery;
import io.letomq.core.session.Scope;
import io.letomq.core.session.Transaction;
import io.letomq.core.session.XaSession;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.QueueSettings;
import io.letomq.core.store.BranchId;
import io.letomq.testkit.engine.TestClient;
import io.letomq.testkit.engine.TestConsumer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import javax.transaction.xa.XAException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TransactionTest extends EngineFixture {
  private static final Destination RESULTS = TestClient.queue("results");
  private static final BranchId XID = new BranchId(1, "aa", "bb");

  @Test
  void anEnlistedOutcomeWaitsForTheCommitAndARollbackUndoesIt() {
    client.send(JOBS, "a", "b");
    TestConsumer consumer = client.consume(JOBS);
    for (boolean commits : List.of(false, true)) {
      Transaction transaction = client.session().begin();
      List<TestConsumer.Received> taken = consumer.take(2);
      taken.forEach(each -> transaction.enlist(each.delivery()));
      taken.get(0).delivery().reject("bad");
      taken.get(1).delivery().release();
      assertThat(consumer.take(2)).isEmpty();
      assertThat(client.drain(DLQ)).isEmpty();
      broker.await(commits ? transaction.commit() : transaction.rollback());
    }
    assertThat(consumer.drain()).containsExactly("b");
    assertThat(client.drain(DLQ)).containsExactly("a");
  }

  @Test
  void aBranchThatTimesOutGivesItsMessagesBackAndCannotCommit() {
    XaSession xa = client.session().xa();
    broker.await(xa.start(XID));
    move(xa);
    broker.await(xa.end(XID, false));
    broker.advance(302_000);
    assertThat(client.drain(JOBS)).containsExactly("job");
    assertCode(XAException.XA_RBTIMEOUT, xa.commit(XID, true));
    assertThat(client.drain(RESULTS)).isEmpty();
  }

  @Test
  void aTransactionPastItsLimitIsRefusedWholeAndFreesItsMemory() {
    for (int round = 0; round < 3; round++) {
      Transaction transaction = client.session().begin();
      for (int i = 0; i < 200; i++) transaction.send(job("x".repeat(1000)));
      assertRefused(Reason.LIMIT_EXCEEDED, () -> broker.await(transaction.commit()));
    }
    Transaction small = client.session().begin();
    small.send(job("x".repeat(90_000)));
    broker.await(small.commit());
    assertThat(client.depth("jobs")).isOne();
  }

  @Test
  void aDuplicateIdFailsTheWholeTransaction() {
    client.send(job("first", header -> header.withDuplicateId("1")));
    Transaction transaction = client.session().begin();
    transaction.send(job("new", header -> header.withDuplicateId("2")));
    transaction.send(job("repeat", header -> header.withDuplicateId("1")));
    assertRefused(Reason.DUPLICATE_ID, () -> broker.await(transaction.commit()));
    client.send(job("new", header -> header.withDuplicateId("2")));
    assertThat(client.drain(JOBS)).containsExactly("first", "new");
  }

  @Test
  void acknowledgingAMessageThatWentBackFailsTheCommit() {
    client.send(JOBS, "job");
    TestConsumer consumer = client.consume(JOBS);
    Delivery delivery = consumer.take(1).get(0).delivery();
    consumer.close();
    Transaction transaction = client.session().begin();
    transaction.acknowledge(delivery);
    assertRefused(Reason.CLOSED, () -> broker.await(transaction.commit()));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aPreparedBranchOutlivesCrashesAndHidesWhatItAcknowledged(boolean commit) {
    XaSession xa = client.session().xa();
    xa.start(XID);
    move(xa);
    xa.end(XID, false);
    broker.await(xa.prepare(XID));
    crash();
    broker.advance(3_600_000);
    assertThat(client.drain(JOBS)).isEmpty();
    assertThat(broker.await(client.session().xa().recover())).containsExactly(XID);
    broker.await(
        commit ? client.session().xa().commit(XID, false) : client.session().xa().rollback(XID));
    crash();
    assertThat(client.drain(JOBS)).hasSize(commit ? 0 : 1);
    assertThat(client.drain(RESULTS)).hasSize(commit ? 1 : 0);
    assertThat(broker.await(client.session().xa().recover())).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 100})
  void aLastValueRolledBackAfterACrashDoesNotReplaceANewerOne(int redeliveryDelayMs) {
    addressSettings("jobs", set(AddressSettings.REDELIVERY_DELAY, redeliveryDelayMs));
    jobsWith(set(QueueSettings.LAST_VALUE_KEY, "key"));
    client.send(job("old", Map.of("key", 1)));
    XaSession xa = client.session().xa();
    xa.start(XID);
    xa.acknowledge(client.consume(JOBS).take(1).get(0).delivery());
    xa.end(XID, false);
    broker.await(xa.prepare(XID));
    crash();
    client.send(job("new", Map.of("key", 1)));
    broker.await(client.session().xa().rollback(XID));
    broker.advance(1000);
    assertThat(client.drain(JOBS)).containsExactly("new");
  }

  @Test
  void anAcknowledgementThatWaitsBehindASendOutlastsItsConsumer() {
    client.send(JOBS, "job");
    TestConsumer consumer = client.consume(JOBS);
    var delivery = consumer.take(1).get(0).delivery();
    broker.engine().storeListener().full(true);
    client.session().send(TestClient.text(RESULTS, "waits"));
    XaSession xa = client.session().xa();
    xa.start(XID);
    xa.acknowledge(delivery);
    consumer.close();
    broker.engine().storeListener().full(false);
    broker.advance(100);
    xa.end(XID, false);
    broker.await(xa.commit(XID, true));
    assertThat(client.depth("jobs")).isZero();
  }

  @Test
  void aBranchWhoseCommitWasRefusedStillTimesOut() {
    XaSession xa = client.session().xa();
    xa.start(XID);
    move(xa);
    xa.end(XID, false);
    assertCode(XAException.XAER_PROTO, xa.commit(XID, false));
    broker.advance(302_000);
    assertThat(client.drain(JOBS)).containsExactly("job");
  }

  @Test
  void aFailedBranchThatNobodyRollsBackIsForgotten() {
    XaSession xa = client.session().xa();
    xa.start(XID);
    move(xa);
    broker.await(xa.end(XID, true));
    broker.advance(3_600_000);
    assertCode(XAException.XAER_NOTA, xa.rollback(XID));
    assertThat(client.drain(JOBS)).containsExactly("job");
  }

  @Test
  void stepsOutOfOrderGetTheCodesOfTheSpecification() {
    XaSession xa = client.session().xa();
    assertCode(XAException.XAER_NOTA, xa.prepare(XID));
    xa.setTimeoutSeconds(1);
    xa.start(XID);
    assertCode(XAException.XAER_DUPID, broker.connect().session().xa().start(XID));
    assertCode(XAException.XAER_PROTO, xa.prepare(XID));
    assertCode(XAException.XAER_PROTO, xa.resume(XID));
    broker.advance(3000);
    assertCode(XAException.XA_RBTIMEOUT, xa.end(XID, false));
    assertCode(XAException.XA_RBTIMEOUT, xa.commit(XID, true));
  }

  private void move(Scope scope) {
    client.send(JOBS, "job");
    scope.acknowledge(client.consume(JOBS).take(1).get(0).delivery());
    broker.await(scope.send(TestClient.text(RESULTS, "result")));
  }

  private void assertCode(int code, CompletableFuture<Void> step) {
    assertThatThrownBy(() -> broker.await(step))
        .isInstanceOfSatisfying(
            BrokerException.class, refusal -> assertThat(refusal.xaCode()).isEqualTo(code));
  }

  @Test
  void aLocalTransactionMayTakeAsLongAsItsJob() {
    Transaction transaction = client.session().begin();
    move(transaction);
    broker.advance(3_600_000);
    broker.await(transaction.commit());
    assertThat(client.depth("jobs")).isZero();
    assertThat(client.drain(RESULTS)).containsExactly("result");
  }

  @Test
  void aMessageThatIsHeldAndNotSettledShowsInTheOldestAge() {
    client.send(JOBS, "job");
    Transaction transaction = client.session().begin();
    Delivery held = client.consume(JOBS).take(1).get(0).delivery();
    broker.advance(5000);
    assertThat(oldestAgeMs()).isEqualTo(5000);
    transaction.acknowledge(held);
    broker.advance(1000);
    assertThat(oldestAgeMs()).isEqualTo(6000);
    broker.await(transaction.commit());
    assertThat(oldestAgeMs()).isZero();
  }

  private long oldestAgeMs() {
    return broker.await(broker.engine().management().queue("jobs")).oldestAgeMs();
  }
}
