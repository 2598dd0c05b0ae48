package io.letomq.it.core;

import static javax.transaction.xa.XAResource.TMFAIL;
import static javax.transaction.xa.XAResource.TMJOIN;
import static javax.transaction.xa.XAResource.TMNOFLAGS;
import static javax.transaction.xa.XAResource.TMRESUME;
import static javax.transaction.xa.XAResource.TMSUCCESS;
import static javax.transaction.xa.XAResource.TMSUSPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.ClientProject;
import io.letomq.it.harness.JmsFixture;
import io.letomq.it.harness.Store;
import io.letomq.testkit.Commands;
import io.letomq.testkit.PrivatePostgres;
import io.letomq.testkit.Scratch;
import io.letomq.testkit.TestDatabase;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import java.sql.ResultSet;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.apache.activemq.artemis.core.transaction.impl.XidImpl;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** XA branches, driven by hand and by Narayana. */
class XaTest extends JmsFixture {
  private Branch branch;
  private XAResource resource;
  private String results;

  @Override
  protected Client client() {
    return Client.CORE;
  }

  @BeforeEach
  void openBranch() throws JMSException {
    branch = closedAfterTest(new Branch(broker, ""));
    resource = branch.resource;
    results = name + ".results";
  }

  @Test
  void aOnePhaseCommitAppliesSendsAndReceipts() throws Exception {
    send(queue, "job");
    Xid xid = branch.work(name, results);
    assertThat(branch.browse(results)).isEmpty();
    resource.commit(xid, true);
    assertThat(branch.browse(results)).containsExactly("result of job");
    assertEmpty(queue);
  }

  @Test
  void aPreparedBranchIsRolledBackFromAnotherConnection() throws Exception {
    send(queue, "job");
    Xid xid = branch.work(name, results);
    resource.prepare(xid);
    branch.close();
    openBranch();
    assertThat(branch.recover()).contains(xid);
    resource.rollback(xid);
    assertHolds(queue, "job");
    assertThat(branch.browse(results)).isEmpty();
  }

  @Test
  void aBranchIsSuspendedResumedAndJoined() throws Exception {
    Xid xid = Branch.newXid();
    resource.start(xid, TMNOFLAGS);
    branch.send(name, "first");
    resource.end(xid, TMSUSPEND);
    branch.send(name, "outside");
    resource.start(xid, TMRESUME);
    branch.send(name, "second");
    resource.end(xid, TMSUCCESS);
    Branch other = closedAfterTest(new Branch(broker, ""));
    assertThat(other.resource.isSameRM(resource)).isTrue();
    other.resource.start(xid, TMJOIN);
    other.send(name, "third");
    other.resource.end(xid, TMSUCCESS);
    resource.prepare(xid);
    resource.commit(xid, false);
    assertHolds(queue, "outside", "first", "second", "third");
  }

  @Test
  void aTimeoutRollsBackABranchThatIsNotPrepared() throws Exception {
    send(queue, "job");
    assertThat(resource.setTransactionTimeout(3)).isTrue();
    assertThat(resource.getTransactionTimeout()).isEqualTo(3);
    Xid xid = Branch.newXid();
    try (MessageConsumer consumer = branch.session.createConsumer(queue)) {
      resource.start(xid, TMNOFLAGS);
      expect(consumer, "job");
    }
    assertHolds(queue, "job");
    assertCode(XAException.XA_RBTIMEOUT, () -> resource.end(xid, TMSUCCESS));
  }

  @Test
  void misuseGetsTheStandardCodes() throws Exception {
    Xid xid = Branch.newXid();
    assertCode(XAException.XAER_NOTA, () -> resource.commit(xid, false));
    assertCode(XAException.XAER_NOTA, () -> resource.forget(xid));
    assertCode(
        XAException.XAER_INVAL,
        () -> resource.start(new XidImpl(new byte[65], 7, new byte[1]), TMNOFLAGS));
    resource.start(xid, TMNOFLAGS);
    assertCode(XAException.XAER_PROTO, () -> resource.prepare(xid));
    resource.end(xid, TMFAIL);
    assertCode(XAException.XAER_DUPID, () -> resource.start(xid, TMNOFLAGS));
    assertCode(XAException.XA_RBROLLBACK, () -> resource.prepare(xid));
  }

  @Test
  void aPreparedBranchOutlivesAKillAndAMigration() throws Exception {
    try (BrokerProcess source = BrokerProcess.on(Store.JOURNAL).start();
        BrokerProcess target = BrokerProcess.on(Store.POSTGRES).create()) {
      Xid xid;
      try (Branch first = new Branch(source, "")) {
        first.send("jobs", "job");
        xid = first.work("jobs", "results");
        first.resource.prepare(xid);
        source.kill();
      }
      try (Branch restarted = new Branch(source.start(), "")) {
        assertThat(restarted.recover()).containsExactly(xid);
      }
      source.stop();
      TestDatabase database = target.database();
      Commands.Result migration =
          source.leto(
              "data",
              "migrate",
              "--to",
              database.url(),
              "--to-user",
              database.user(),
              "--to-password",
              database.password());
      assertThat(migration.exit()).as(migration.output()).isZero();
      assertThat(column(database, "select sends || ' ' || acks from leto.prepared_transactions"))
          .containsExactly("1 1");

      try (Branch migrated = new Branch(target.start(), "")) {
        assertThat(migrated.recover()).containsExactly(xid);
        assertThat(migrated.browse("jobs")).isEmpty();
        assertThat(migrated.browse("results")).isEmpty();
        migrated.resource.commit(xid, false);
        assertThat(migrated.browse("results")).containsExactly("result of job");
        assertThat(column(database, "select queue from leto.messages")).containsExactly("results");
      }
    }
  }

  @Test
  void narayanaCommitsOverTheBrokerAndPostgresAndRecoversAfterBothDied() throws Exception {
    ClientProject narayana = new ClientProject("narayana");
    try (PrivatePostgres postgres = new PrivatePostgres();
        Scratch log = new Scratch("narayana")) {
      postgres.set("max_prepared_transactions", "5");
      postgres.stop();
      postgres.start();
      TestDatabase ledger = postgres.newDatabase();
      try (java.sql.Connection connection = ledger.connect()) {
        connection.createStatement().execute("create table payments (name text)");
      }
      Function<List<String>, Commands.Result> payments =
          steps -> {
            ProcessBuilder command =
                narayana.java(
                    "Payment",
                    "tcp://127.0.0.1:" + broker.port(),
                    BrokerProcess.USER,
                    BrokerProcess.PASSWORD,
                    ledger.url(),
                    ledger.user(),
                    ledger.password());
            command.command(Stream.concat(command.command().stream(), steps.stream()).toList());
            return Commands.attempt(command.directory(log.path().toFile()), "");
          };

      Commands.Result died = payments.apply(List.of("rent", "halt", "wages"));
      assertThat(died.exit()).as(died.output()).isEqualTo(9);
      killAndRestart();
      openBranch();
      assertThat(branch.browse("payments")).containsExactly("rent");
      assertThat(column(ledger, "select name from payments")).containsExactly("rent");

      Commands.Result recovered = payments.apply(List.of("recover"));
      assertThat(branch.browse("payments")).as(recovered.output()).containsExactly("rent", "wages");
      assertThat(column(ledger, "select name from payments order by name"))
          .containsExactly("rent", "wages");
      assertThat(branch.recover()).isEmpty();
    }
  }

  private static void assertCode(int code, ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            XAException.class, refusal -> assertThat(refusal.errorCode).isEqualTo(code));
  }

  private static List<String> column(TestDatabase database, String query) throws Exception {
    try (java.sql.Connection connection = database.connect();
        ResultSet rows = connection.createStatement().executeQuery(query)) {
      List<String> values = new ArrayList<>();
      while (rows.next()) values.add(rows.getString(1));
      return values;
    }
  }
}
