package io.letomq.it.core;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.ClientProject;
import io.letomq.it.harness.Wait;
import io.letomq.testkit.Scratch;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestPostgres;
import jakarta.jms.Connection;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.Topic;
import jakarta.jms.TransactionRolledBackException;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.apache.activemq.artemis.api.core.client.FailoverEventType;
import org.apache.activemq.artemis.jms.client.ActiveMQConnection;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Clients that know one node of a pair, and have {@code ha=true}, carry on with the other. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CoreFailoverTest {
  private static final String HA = "ha=true&reconnectAttempts=900&retryInterval=100";
  private static final long PATIENCE_MS = Wait.PATIENCE.toMillis();

  private BrokerProcess live;
  private BrokerProcess standby;

  @BeforeAll
  void startPair() throws Exception {
    TestDatabase database = TestPostgres.newDatabase();
    live = BrokerProcess.on(database).sharedStore().start();
    standby = BrokerProcess.on(database).sharedStore().create();
  }

  @BeforeEach
  void standBy() throws Exception {
    if (!standby.alive()) standby.launch();
    Wait.until("the announcement of the standby", () -> namesStandby(topology(true)));
  }

  @AfterAll
  void closePair() {
    standby.close();
    live.close();
  }

  @Test
  void theStandbyIsNamedOnlyAfterLogin() throws Exception {
    assertThat(topology(false))
        .isNotEmpty()
        .doesNotContain("127.0.0.1")
        .matches(text -> !namesStandby(text));
  }

  @Test
  void sessionsConsumersAndBranchesCarryOn() throws Exception {
    try (Connection connection =
            Client.CORE
                .factory(live.port(), HA)
                .createConnection(BrokerProcess.USER, BrokerProcess.PASSWORD);
        Branch prepared = new Branch(live, HA);
        Branch interrupted = new Branch(live, HA)) {
      CountDownLatch failedOver = new CountDownLatch(1);
      connection.setClientID("survivor");
      ((ActiveMQConnection) connection)
          .setFailoverListener(
              event -> {
                if (event == FailoverEventType.FAILOVER_COMPLETED) failedOver.countDown();
              });
      connection.start();
      Session session = connection.createSession();
      Topic news = session.createTopic("news");
      TemporaryQueue replies = session.createTemporaryQueue();
      List<MessageConsumer> consumers =
          List.of(
              session.createConsumer(news),
              session.createDurableConsumer(news, "kept"),
              session.createSharedConsumer(news, "shared"),
              session.createConsumer(replies));
      Session transacted = connection.createSession(Session.SESSION_TRANSACTED);
      transacted
          .createProducer(transacted.createQueue("results"))
          .send(transacted.createTextMessage("uncommitted"));
      prepared.send("jobs", "job");
      Xid inDoubt = prepared.work("jobs", "results");
      prepared.resource.prepare(inDoubt);
      Xid lost = Branch.newXid();
      interrupted.resource.start(lost, XAResource.TMNOFLAGS);
      interrupted.send("results", "unprepared");

      failOver();
      assertThat(failedOver.await(PATIENCE_MS, TimeUnit.MILLISECONDS)).isTrue();

      session.createProducer(news).send(session.createTextMessage("after"));
      session.createProducer(replies).send(session.createTextMessage("after"));
      for (MessageConsumer consumer : consumers) {
        assertThat(consumer.receive(PATIENCE_MS).getBody(String.class)).isEqualTo("after");
      }
      assertThatThrownBy(transacted::commit).isInstanceOf(TransactionRolledBackException.class);
      assertThatThrownBy(
              () -> {
                interrupted.resource.end(lost, XAResource.TMSUCCESS);
                interrupted.resource.prepare(lost);
              })
          .isInstanceOf(XAException.class);
      try (Branch recovery = new Branch(live, "")) {
        assertThat(recovery.recover()).containsExactly(inDoubt);
        recovery.resource.commit(inDoubt, false);
        assertThat(recovery.browse("results")).containsExactly("result of job");
        assertThat(recovery.browse("jobs")).isEmpty();
      }
    }
  }

  @Test
  void theOlderClientsCarryOn() throws Exception {
    List<OlderClient> clients = OlderClient.all();
    // Nested, so that one failover serves both.
    clients
        .get(0)
        .carriesOnAfter(
            live,
            () -> {
              try {
                clients.get(1).carriesOnAfter(live, this::failOver);
              } catch (Exception failure) {
                throw new AssertionError(failure);
              }
            });
  }

  @Test
  void aSpringBootApplicationKeepsSendingAndListening() throws Exception {
    try (Scratch folder = new Scratch("spring")) {
      Path output = folder.resolve("output");
      Process application =
          new ClientProject("spring-boot")
              .java(
                  "shop.Orders",
                  "--spring.artemis.broker-url=tcp://127.0.0.1:" + live.port() + "?" + HA,
                  "--spring.artemis.user=" + BrokerProcess.USER,
                  "--spring.artemis.password=" + BrokerProcess.PASSWORD)
              .redirectErrorStream(true)
              .redirectOutput(output.toFile())
              .start();
      try (PrintWriter orders = new PrintWriter(application.getOutputStream(), true, UTF_8)) {
        for (int order = 0; order < 20; order++) {
          if (order == 10) failOver();
          orders.println(order);
          String handled = "handled " + order + ".";
          Wait.until(
              handled, () -> Files.readString(output).contains(handled) || !application.isAlive());
          assertThat(Files.readString(output)).contains(handled);
        }
      } finally {
        application.destroyForcibly().waitFor();
      }
    }
  }

  private void failOver() {
    BrokerProcess killed = live;
    killed.kill();
    live = standby.awaitLive();
    standby = killed;
  }

  /** The text of all that the live node says of the topology. */
  private String topology(boolean logIn) throws IOException {
    try (RawCore raw = new RawCore(live.port(), "ARTEMIS")) {
      raw.send(113, 0, false, 136);
      if (logIn) raw.createSession("probe", 10, BrokerProcess.PASSWORD);
      else raw.send(10, 0, 60_000L);
      StringBuilder said = new StringBuilder();
      for (RawCore.Frame frame = raw.read(); frame.type() == -17; frame = raw.read()) {
        said.append(new String(frame.payload(), ISO_8859_1));
      }
      return said.toString();
    }
  }

  private boolean namesStandby(String topology) {
    return topology.contains(
        new String(String.valueOf(standby.port()).getBytes(UTF_16BE), ISO_8859_1));
  }
}
