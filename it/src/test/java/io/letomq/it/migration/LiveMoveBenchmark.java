package io.letomq.it.migration;

import static io.letomq.it.migration.DataCommands.migrateTo;
import static io.letomq.it.migration.DataCommands.succeeded;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Store;
import io.letomq.testkit.store.Samples;
import jakarta.jms.BytesMessage;
import jakarta.jms.CompletionListener;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/**
 * Moves a running broker with a deep queue under a 128 MiB heap, while one client adds to that
 * queue and another takes as many from its head. With {@code -Dleto.rate=0} the sender waits for
 * each confirmation and goes as fast as it can.
 */
class LiveMoveBenchmark {
  private static final int MESSAGES = Integer.getInteger("leto.messages", 1_000_000);
  private static final int RATE = Integer.getInteger("leto.rate", 2000);
  private static final String ROUTE = System.getProperty("leto.route", "POSTGRES,POSTGRES,JOURNAL");
  private static final int BATCH = 100;
  private static final long CALM_MS = 4000;

  private final AtomicLong confirmed = new AtomicLong();
  private final AtomicLong refused = new AtomicLong();
  private final AtomicLong longestWaitNanos = new AtomicLong();
  private volatile boolean running = true;

  @Test
  void measure() throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    try (BrokerProcess broker = FilledJournal.with(MESSAGES).start();
        Connection sender = broker.connect(Client.AMQP);
        Connection receiver = broker.connect(Client.AMQP)) {
      List<Future<?>> clients =
          List.of(threads.submit(sending(sender)), threads.submit(receiving(receiver)));
      Thread.sleep(2 * CALM_MS);
      for (String store : ROUTE.split(",", -1)) {
        try (BrokerProcess target = BrokerProcess.on(Store.valueOf(store)).create()) {
          report("before", () -> LockSupport.parkNanos(CALM_MS * 1_000_000));
          report("moving to " + store, () -> succeeded(broker.leto(migrateTo(target))));
          // A journal's folder goes with its instance, so it must be the last.
          if (target.database() == null) stop(clients);
        }
      }
      stop(clients);
    } finally {
      threads.shutdownNow();
    }
  }

  /** A client that was disconnected fails here. */
  private void stop(List<Future<?>> clients) throws Exception {
    running = false;
    for (Future<?> client : clients) client.get();
    assertThat(refused).hasValue(0);
  }

  private void report(String phase, Runnable meanwhile) {
    long startNanos = System.nanoTime();
    long before = confirmed.get();
    longestWaitNanos.set(0);
    meanwhile.run();
    double seconds = (System.nanoTime() - startNanos) / 1e9;
    System.out.printf(
        Locale.ROOT,
        "%-20s %6.1f s, %,6.0f messages a second, longest wait %,5d ms%n",
        phase,
        seconds,
        (confirmed.get() - before) / seconds,
        longestWaitNanos.get() / 1_000_000);
  }

  private Callable<Long> sending(Connection connection) throws JMSException {
    Session session = connection.createSession();
    MessageProducer producer = session.createProducer(session.createQueue(Samples.ADDRESS));
    Semaphore window = new Semaphore(RATE == 0 ? 1 : RATE);
    byte[] body = Samples.bytes(0, 1024);
    return () -> {
      long startNanos = System.nanoTime();
      long sent = 0;
      for (; running; sent++) {
        if (RATE > 0)
          LockSupport.parkNanos(startNanos + sent * 1_000_000_000 / RATE - System.nanoTime());
        window.acquire();
        BytesMessage message = session.createBytesMessage();
        message.writeBytes(body);
        producer.send(message, new Confirmation(window));
      }
      return sent;
    };
  }

  private Callable<Long> receiving(Connection connection) throws JMSException {
    Session session = connection.createSession(Session.SESSION_TRANSACTED);
    MessageConsumer consumer = session.createConsumer(session.createQueue(Samples.ADDRESS));
    return () -> {
      long received = 0;
      while (running) {
        if (confirmed.get() < received + BATCH) {
          Thread.sleep(5);
          continue;
        }
        long startNanos = System.nanoTime();
        for (int i = 0; i < BATCH; i++) assertThat(consumer.receive(60_000)).isNotNull();
        session.commit();
        waitedSince(startNanos);
        received += BATCH;
      }
      return received;
    };
  }

  private void waitedSince(long startNanos) {
    longestWaitNanos.accumulateAndGet(System.nanoTime() - startNanos, Math::max);
  }

  private final class Confirmation implements CompletionListener {
    private final Semaphore window;
    private final long sentNanos = System.nanoTime();

    Confirmation(Semaphore window) {
      this.window = window;
    }

    @Override
    public void onCompletion(Message message) {
      waitedSince(sentNanos);
      confirmed.incrementAndGet();
      window.release();
    }

    @Override
    public void onException(Message message, Exception refusal) {
      refused.incrementAndGet();
      window.release();
    }
  }
}
