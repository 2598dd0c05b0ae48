package io.letomq.it.openwire;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.core.OlderClient;
import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.JmsFixture;
import io.letomq.it.harness.Setup;
import io.letomq.it.harness.Wait;
import io.letomq.testkit.Relay;
import io.letomq.testkit.TestPostgres;
import jakarta.jms.Connection;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TransactionRolledBackException;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.ActiveMQXAConnectionFactory;
import org.apache.activemq.artemis.core.transaction.impl.XidImpl;
import org.apache.activemq.command.ConnectionControl;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Clients with a failover: URL that names one node of a pair carry on with the other. */
@Timeout(value = 150, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class OpenWireFailoverTest extends JmsFixture {
  private BrokerProcess standby;

  @Override
  protected Client client() {
    return Client.OPENWIRE;
  }

  @Override
  protected Setup setup() {
    return BrokerProcess.on(TestPostgres.newDatabase()).sharedStore();
  }

  @AfterAll
  void closeStandby() {
    if (standby != null) standby.close();
  }

  @Test
  void everyKindOfWorkGoesOnThroughATakeover() throws Exception {
    standby = BrokerProcess.on(broker.database()).sharedStore().create().launch();
    CompletableFuture<String> announced = new CompletableFuture<>();
    var watched =
        (org.apache.activemq.ActiveMQConnection) failingOver(broker.port()).createConnection();
    watched.addTransportListener(
        new org.apache.activemq.transport.DefaultTransportListener() {
          @Override
          public void onCommand(Object command) {
            if (command instanceof ConnectionControl control)
              announced.complete(control.getConnectedBrokers());
          }
        });
    closedAfterTest(watched).start();
    assertThat(announced.get(2 * PATIENCE_MS, TimeUnit.MILLISECONDS))
        .contains(":" + standby.port());

    Session listener = watched.createSession();
    TemporaryQueue replies = listener.createTemporaryQueue();
    MessageConsumer answers = listener.createConsumer(replies);
    Queue results = session.createQueue(name + ".results");
    send(queue, "job");
    Session worker = connect(failingOver(broker.port())).createSession(Session.SESSION_TRANSACTED);
    MessageConsumer jobs = worker.createConsumer(queue);
    expect(jobs, "job");
    send(worker, results, "result");
    Queue booked = session.createQueue(name + ".booked");
    XASession branch =
        ((XAConnection) connect(new ActiveMQXAConnectionFactory(url(broker.port()))))
            .createXASession();
    Xid xid = new XidImpl(new byte[] {1}, 7, new byte[] {2});
    branch.getXAResource().start(xid, XAResource.TMNOFLAGS);
    send(branch, booked, "booking");
    branch.getXAResource().end(xid, XAResource.TMSUCCESS);
    branch.getXAResource().prepare(xid);
    Queue ticks = session.createQueue(name + ".ticks");
    send(ticks, "tick", Map.of("AMQ_SCHEDULED_PERIOD", 500L, "AMQ_SCHEDULED_REPEAT", 9));
    Queue stream = session.createQueue(name + ".stream");
    AtomicBoolean enough = new AtomicBoolean();
    FutureTask<Integer> sending =
        sendUntil(enough, connect(failingOver(broker.port())).createSession(), stream);

    new OlderClient("activemq-5.16").carriesOnAfter(broker, this::takeOver);

    enough.set(true);
    session = newSession(Session.AUTO_ACKNOWLEDGE);
    assertHolds(stream, numbers(0, sending.get(PATIENCE_MS, TimeUnit.MILLISECONDS)));
    branch.getXAResource().commit(xid, false);
    assertHolds(booked, "booking");
    MessageConsumer clock = newConsumer(ticks);
    for (int tick = 1; tick <= 10; tick++)
      assertThat(expect(clock, "tick").getJMSMessageID()).endsWith("-" + tick);
    expectNothing(clock);
    try {
      worker.commit();
    } catch (TransactionRolledBackException jobNotYetRedelivered) {
      expect(jobs, "job");
      send(worker, results, "result");
      worker.commit();
    }
    jobs.close();
    assertEmpty(queue);
    assertHolds(results, "result");
    send(listener, replies, "reply");
    expect(answers, "reply");
  }

  @Test
  void aSendWhoseAnswerWasLostIsNotStoredTwice() throws Exception {
    try (Relay relay = new Relay(broker.port())) {
      ActiveMQConnectionFactory factory =
          new ActiveMQConnectionFactory(
              "failover:(tcp://127.0.0.1:%d)?updateURIsSupported=false".formatted(relay.port()));
      factory.setClientID(name);
      Session sender = connect(factory).createSession();
      MessageProducer producer = sender.createProducer(queue);
      relay.loseReplies();
      FutureTask<Void> sending =
          new FutureTask<>(
              () -> {
                producer.send(sender.createTextMessage("once"));
                return null;
              });
      new Thread(sending).start();
      Wait.until("the message", () -> !browse(session, queue, null).isEmpty());
      relay.heal();
      relay.cut();

      sending.get(PATIENCE_MS, TimeUnit.MILLISECONDS);
      assertHolds(queue, "once");
    }
  }

  @Test
  void aConsumerMaySendWhatItGotToTheSameQueueAgain() throws Exception {
    send(connect(failingOver(broker.port())).createSession(), queue, "again");
    for (Client client : Client.values()) {
      try (Connection connection = broker.connect(client)) {
        Session worker = connection.createSession();
        Queue jobs = worker.createQueue(name);
        Message job = expect(worker.createConsumer(jobs), "again");
        worker.createProducer(jobs).send(job);
      }
    }
    assertHolds(queue, "again");
  }

  @Test
  void sqlShowsWhatTheClientSent() throws Exception {
    Session sender =
        connect(Client.OPENWIRE.factory(broker.port(), "jms.useCompression=true")).createSession();
    MapMessage map = sender.createMapMessage();
    map.setInt("count", 3);
    for (Message message :
        List.of(sender.createTextMessage("Grüße"), sender.createTextMessage("🚀"), map)) {
      message.setJMSCorrelationID("order-17");
      message.setStringProperty("city", "Oslo");
      sender.createProducer(queue).send(message);
    }

    List<String> rows = new ArrayList<>();
    String query =
        "select concat_ws(' ', protocol, correlation_id, properties->>'city', body_text) from leto.messages where queue = '%s' order by position";
    try (var database = broker.database().connect();
        var result = database.createStatement().executeQuery(query.formatted(name))) {
      while (result.next()) rows.add(result.getString(1));
    }
    assertThat(rows)
        .containsExactly(
            "openwire order-17 Oslo Grüße",
            "openwire order-17 Oslo 🚀",
            "openwire order-17 Oslo {\"count\":3}");
  }

  private void takeOver() {
    BrokerProcess killed = broker;
    killed.kill();
    broker = standby.awaitLive();
    standby = killed;
  }

  private static FutureTask<Integer> sendUntil(AtomicBoolean enough, Session sender, Queue to) {
    FutureTask<Integer> sending =
        new FutureTask<>(
            () -> {
              MessageProducer producer = sender.createProducer(to);
              int sent = 0;
              while (!enough.get())
                producer.send(sender.createTextMessage(Integer.toString(sent++)));
              return sent;
            });
    new Thread(sending).start();
    return sending;
  }

  private static String url(int port) {
    return "failover:(tcp://127.0.0.1:%d)?maxReconnectDelay=200".formatted(port);
  }

  private static ActiveMQConnectionFactory failingOver(int port) {
    return new ActiveMQConnectionFactory(BrokerProcess.USER, BrokerProcess.PASSWORD, url(port));
  }
}
