package io.letomq.it.memory;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Wait;
import io.letomq.it.stomp.RawStomp;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Plays one {@link Mix}. Senders try until every message is confirmed, and subscribers connect
 * again until they have every one, so a round that ends has lost nothing.
 */
final class Round implements AutoCloseable {
  /** Takes the store, or the broker, away while the senders begin. */
  interface Outage {
    void around(Runnable startSenders) throws Exception;
  }

  private interface Visit {
    void on(Peer peer) throws Exception;
  }

  private static final long RETRY_MS = 200;

  /** A JMS connection costs the test far more than it does the broker. */
  private static final int MOST_JMS_CLIENTS = 8;

  private final BrokerProcess broker;
  private final String name;
  private final Mix mix;
  private final Random random;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Socket> stalledSenders = new ArrayList<>();

  /** The clients that have not finished, each with its latest trouble. */
  private final Map<String, String> working = new ConcurrentHashMap<>();

  private final Set<String> damaged = ConcurrentHashMap.newKeySet();
  private final AtomicInteger steps = new AtomicInteger();
  private final CountDownLatch sendersMayBegin = new CountDownLatch(1);
  private final CountDownLatch stallsEnd = new CountDownLatch(1);

  Round(BrokerProcess broker, String name, Mix mix, Random random) {
    this.broker = broker;
    this.name = name;
    this.mix = mix;
    this.random = random;
  }

  void play(Outage outage) throws Exception {
    int subscribers = mix.topics() * mix.subscribersPerTopic();
    CountDownLatch ready = new CountDownLatch(subscribers + mix.senders());
    for (int i = 0; i < subscribers; i++) subscribe(i, ready);
    for (int i = 0; i < mix.senders(); i++) send(i, ready);
    await("every client to connect", () -> ready.getCount() == 0);
    sendWhatExpires();
    for (int i = 0; i < mix.stalledSenders(); i++) stallInMidMessage();
    if (mix.outage()) outage.around(sendersMayBegin::countDown);
    else sendersMayBegin.countDown();
    await(
        "the clients that do not stall",
        () -> working.keySet().stream().allMatch(client -> client.endsWith("stalled")));
    stallsEnd.countDown();
    await("the clients that stalled", working::isEmpty);
    assertThat(damaged).isEmpty();
  }

  @Override
  public void close() throws IOException {
    threads.shutdownNow();
    for (Socket socket : stalledSenders) socket.close();
  }

  private void subscribe(int index, CountDownLatch ready) {
    int topic = index % mix.topics();
    boolean stalls = index >= mix.topics() * mix.subscribersPerTopic() - mix.stalledSubscribers();
    Set<String> missing =
        IntStream.range(0, mix.senders())
            .filter(sender -> sender % mix.topics() == topic)
            .boxed()
            .flatMap(sender -> ids(sender).stream())
            .collect(Collectors.toSet());
    Runnable arrive = once(ready);
    start(
        "reader" + index + (stalls ? "stalled" : ""),
        index,
        topic,
        peer -> {
          peer.subscribe();
          arrive.run();
          if (stalls) stallsEnd.await();
          while (!missing.isEmpty() && !threads.isShutdown()) {
            peer.receive(
                text -> {
                  String id = text.substring(0, Math.max(0, text.indexOf(' ')));
                  if (!text.equals(body(id))) damaged.add(id);
                  if (missing.remove(id)) steps.incrementAndGet();
                });
          }
        });
  }

  private void send(int index, CountDownLatch ready) {
    List<String> unconfirmed = new ArrayList<>(ids(index));
    Runnable arrive = once(ready);
    start(
        "sender" + index,
        index,
        index % mix.topics(),
        peer -> {
          arrive.run();
          sendersMayBegin.await();
          for (; !unconfirmed.isEmpty(); unconfirmed.remove(0)) {
            peer.send(body(unconfirmed.get(0)));
            steps.incrementAndGet();
          }
        });
  }

  private void sendWhatExpires() throws IOException {
    if (mix.expiringQueues() == 0) return;
    String topic = "/topic/" + name + "expiring";
    try (RawStomp client = RawStomp.connect(broker.port(), "client-id:" + name)) {
      for (int i = 0; i < mix.expiringQueues(); i++)
        client.request(
            "SUBSCRIBE", "destination:" + topic, "id:" + i, "durable-subscription-name:" + i);
      client.disconnect();
    }
    try (RawStomp client = RawStomp.connect(broker.port())) {
      for (int i = 0; i < 5; i++)
        client.send(
            topic,
            new byte[10_000],
            "persistent:true",
            "expires:" + (System.currentTimeMillis() + 500));
    }
  }

  private void stallInMidMessage() throws IOException {
    Socket socket = new Socket("127.0.0.1", broker.port());
    stalledSenders.add(socket);
    socket
        .getOutputStream()
        .write(
            "CONNECT\nlogin:%s\npasscode:%s\n\n\0"
                .formatted(BrokerProcess.USER, BrokerProcess.PASSWORD)
                .getBytes(UTF_8));
    assertThat(socket.getInputStream().read()).isEqualTo('C');
    byte[] half =
        ("SEND\ndestination:/queue/never\n\n" + "x".repeat(random.nextInt(600_000)))
            .getBytes(UTF_8);
    threads.submit(
        () -> {
          socket.getOutputStream().write(half);
          return half;
        });
  }

  /** Runs a client until it has finished, on as many connections as that takes. */
  private void start(String role, int index, int topic, Visit visit) {
    Peer.Protocol protocol =
        Peer.Protocol.values()[random.nextInt(index < MOST_JMS_CLIENTS ? 4 : 2)];
    String client = name + protocol + role;
    working.put(client, "no trouble");
    threads.submit(
        () -> {
          while (true) {
            try (Peer peer = protocol.connect(broker.port(), client, name + "topic" + topic)) {
              visit.on(peer);
              return working.remove(client);
            } catch (Exception | AssertionError trouble) {
              if (threads.isShutdown()) return client;
              working.put(client, trouble.toString());
              Thread.sleep(RETRY_MS);
            }
          }
        });
  }

  private List<String> ids(int sender) {
    return IntStream.range(0, mix.messagesPerSender()).mapToObj(i -> sender + "-" + i).toList();
  }

  private String body(String id) {
    return (id + " ").repeat(mix.bodyBytes() / (id.length() + 1));
  }

  private Runnable once(CountDownLatch latch) {
    CountDownLatch first = new CountDownLatch(1);
    return () -> {
      if (first.getCount() > 0) latch.countDown();
      first.countDown();
      steps.incrementAndGet();
    };
  }

  /** Patience runs out only while nothing moves. */
  private void await(String what, BooleanSupplier done) {
    try {
      while (!done.getAsBoolean()) {
        int before = steps.get();
        Wait.until(what, () -> done.getAsBoolean() || steps.get() > before || !broker.alive());
        assertThat(broker.alive()).as("whether the broker runs").isTrue();
      }
    } catch (RuntimeException | AssertionError failure) {
      throw new AssertionError(
          "%s of %s, with %s still working:%n%s"
              .formatted(
                  mix, name, working.entrySet().stream().limit(20).toList(), broker.output()),
          failure);
    }
  }
}
