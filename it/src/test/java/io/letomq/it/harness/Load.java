package io.letomq.it.harness;

import io.letomq.it.harness.Ledger.Id;
import jakarta.jms.BytesMessage;
import jakarta.jms.CompletionListener;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.awaitility.core.ConditionTimeoutException;

/**
 * Paced clients that write everything they do in a ledger and reconnect to whichever broker
 * listens. They never send a message again, so a second copy is the broker's doing. Producers
 * alternate between two queues: one is consumed as it fills, the other is held so that it must come
 * back from the store.
 */
public final class Load implements AutoCloseable {
  public static final String FLOWING = "flowing";
  public static final String HELD = "held";

  private static final int BATCH = 10;
  private static final int WINDOW = 50;
  private static final AtomicInteger LOADS = new AtomicInteger();

  private interface Job {
    void run(Connection connection, Worker worker) throws JMSException, InterruptedException;
  }

  private record Route(BrokerProcess broker, ConnectionFactory factory) {}

  private final Ledger ledger;
  private final Duration patience;
  private final List<Route> routes;
  private final List<Worker> workers = new ArrayList<>();
  private final int serial = LOADS.incrementAndGet();
  private volatile boolean running = true;

  /**
   * @param patience how long a client waits for an answer before it gives the connection up
   */
  public Load(Ledger ledger, Client client, Duration patience, BrokerProcess... brokers) {
    this.ledger = ledger;
    this.patience = patience;
    routes =
        Arrays.stream(brokers)
            .map(broker -> new Route(broker, client.factory(broker.port(), patience)))
            .toList();
  }

  public static Message message(Session session, Id id) throws JMSException {
    BytesMessage message = session.createBytesMessage();
    message.setStringProperty("stream", id.stream());
    message.setIntProperty("number", id.number());
    message.setIntProperty("size", id.size());
    message.writeBytes(id.body());
    return message;
  }

  /**
   * Receives up to so many messages and commits. Returns how many there were.
   *
   * @param calm no fault is under way, so a body that cannot be read is damaged and not merely cut
   *     short
   */
  public static int take(
      Ledger ledger, Session session, MessageConsumer consumer, int most, boolean calm)
      throws JMSException {
    Ledger.Receipt receipt = ledger.new Receipt();
    int count = 0;
    for (Message message; count < most && (message = consumer.receive(50)) != null; count++) {
      Id id =
          new Id(
              message.getStringProperty("stream"),
              message.getIntProperty("number"),
              message.getIntProperty("size"));
      try {
        receipt.received(id, message.getBody(byte[].class));
      } catch (JMSException | RuntimeException unreadable) {
        if (!calm) throw unreadable;
        receipt.received(id, null);
      }
    }
    if (count == 0) return 0;
    receipt.acknowledging();
    session.commit();
    receipt.acknowledged();
    return count;
  }

  public Load withProducers() {
    workers.add(new Worker("sync", this::sendOneByOne));
    workers.add(new Worker("pipelined", this::sendPipelined));
    workers.add(new Worker("transacted", this::sendTransacted));
    return this;
  }

  public Load withConsumer() {
    workers.add(new Worker("consumer", this::consume));
    return this;
  }

  /** For each worker, how many of its messages or acknowledgements have been confirmed. */
  public long[] progress() {
    return workers.stream().mapToLong(worker -> worker.progress.get()).toArray();
  }

  /** The latest error of each client that has had one, and so has connected again. */
  public List<Exception> errors() {
    return workers.stream().map(worker -> worker.lastError).filter(Objects::nonNull).toList();
  }

  /**
   * Waits until every client has got beyond the answers already on their way, or no broker is left.
   */
  public void awaitTraffic() {
    long[] before = progress();
    for (int i = 0; i < before.length; i++) {
      Worker worker = workers.get(i);
      long goal = before[i] + WINDOW + 1;
      try {
        Wait.until(
            "the client " + worker.name + " to get on",
            () ->
                worker.progress.get() >= goal
                    || routes.stream().noneMatch(route -> route.broker().alive()));
      } catch (ConditionTimeoutException stuck) {
        throw new AssertionError(
            stuck.getMessage() + " (its last error: " + worker.lastError + ")");
      }
    }
  }

  @Override
  public void close() throws InterruptedException {
    running = false;
    for (Worker worker : workers) {
      worker.thread.join(5000);
      worker.thread.interrupt();
    }
  }

  private void sendOneByOne(Connection connection, Worker worker)
      throws JMSException, InterruptedException {
    Session session = connection.createSession();
    List<MessageProducer> producers = producers(session);
    while (running) {
      Id id = worker.next();
      ledger.attempted(List.of(id));
      worker.pick(producers).send(message(session, id));
      worker.confirmed(List.of(id));
      Thread.sleep(3);
    }
  }

  private void sendPipelined(Connection connection, Worker worker)
      throws JMSException, InterruptedException {
    Session session = connection.createSession();
    List<MessageProducer> producers = producers(session);
    Semaphore window = new Semaphore(WINDOW);
    for (int sent = 1; running; sent++) {
      if (!window.tryAcquire(patience.toMillis(), TimeUnit.MILLISECONDS))
        throw new JMSException("no confirmations");
      Id id = worker.next();
      ledger.attempted(List.of(id));
      worker
          .pick(producers)
          .send(
              message(session, id),
              new CompletionListener() {
                @Override
                public void onCompletion(Message message) {
                  worker.confirmed(List.of(id));
                  window.release();
                }

                @Override
                public void onException(Message message, Exception refusal) {
                  window.release();
                }
              });
      if (sent % BATCH == 0) Thread.sleep(20);
    }
  }

  /** Every seventh transaction is rolled back, so its messages must never appear. */
  private void sendTransacted(Connection connection, Worker worker)
      throws JMSException, InterruptedException {
    Session session = connection.createSession(Session.SESSION_TRANSACTED);
    List<MessageProducer> producers = producers(session);
    for (int transaction = 1; running; transaction++) {
      List<Id> ids = new ArrayList<>();
      for (int i = 0; i < BATCH; i++) {
        ids.add(worker.next());
        worker.pick(producers).send(message(session, ids.get(i)));
      }
      if (transaction % 7 == 0) {
        session.rollback();
      } else {
        ledger.attempted(ids);
        session.commit();
        worker.confirmed(ids);
      }
      Thread.sleep(20);
    }
  }

  private void consume(Connection connection, Worker worker)
      throws JMSException, InterruptedException {
    Session session = connection.createSession(Session.SESSION_TRANSACTED);
    MessageConsumer consumer = session.createConsumer(session.createQueue(FLOWING));
    connection.start();
    while (running) {
      worker.progress.addAndGet(take(ledger, session, consumer, BATCH, false));
      Thread.sleep(10);
    }
  }

  private static List<MessageProducer> producers(Session session) throws JMSException {
    return List.of(
        session.createProducer(session.createQueue(FLOWING)),
        session.createProducer(session.createQueue(HELD)));
  }

  /** A thread that does its job on one connection after another. */
  private final class Worker {
    final String name;
    final Thread thread;
    final AtomicLong progress = new AtomicLong();
    volatile Exception lastError;
    private int count;

    Worker(String name, Job job) {
      this.name = name + "-" + serial;
      thread = new Thread(() -> keepAt(job), this.name);
      thread.setDaemon(true);
      thread.start();
    }

    /** Bodies are small, but for an occasional one that brokers store as a large message. */
    Id next() {
      count++;
      int size = count % 499 == 0 ? 150_000 : 256 + count % 13 * 100;
      return ledger.next(name + ">" + pick(List.of(FLOWING, HELD)), size);
    }

    /** Whichever of the two belongs to the queue of the latest id. */
    <T> T pick(List<T> flowingAndHeld) {
      return flowingAndHeld.get(count % 2);
    }

    void confirmed(List<Id> ids) {
      ledger.confirmed(ids);
      progress.addAndGet(ids.size());
    }

    private void keepAt(Job job) {
      try {
        for (int turn = 0; running; turn++) {
          Route route = routes.get(turn % routes.size());
          if (route.broker().listening()) {
            try (Connection connection =
                route.factory().createConnection(BrokerProcess.USER, BrokerProcess.PASSWORD)) {
              job.run(connection, this);
            } catch (JMSException | RuntimeException e) {
              lastError = e;
            }
          }
          Thread.sleep(100);
        }
      } catch (InterruptedException closed) {
        // The load is over.
      }
    }
  }
}
