package io.letomq.core.engine;

import io.letomq.core.cluster.Cluster;
import io.letomq.core.cluster.ClusterSettings;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Client;
import io.letomq.core.session.Connection;
import io.letomq.core.session.Consumer;
import io.letomq.core.session.ConsumerSpec;
import io.letomq.core.session.Delivery;
import io.letomq.core.session.Receiver;
import io.letomq.core.session.Session;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.BrokerSettings;
import io.letomq.core.settings.Settings;
import io.letomq.testkit.engine.TestBroker;
import io.letomq.testkit.engine.TestClient;
import io.letomq.testkit.engine.TestConsumer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.Executor;

/** Engines with so little memory that their queues are paged, and links that the test works. */
final class TestCluster {
  static final String USER = "member";

  private final List<TestBroker> members = new ArrayList<>();
  private final Map<List<Integer>, Link> links = new LinkedHashMap<>();
  private int crossings;

  /** They are not linked yet. */
  TestCluster(int size, Settings cluster, BrokerConfig base) {
    for (int i = 0; i < size; i++) {
      Settings top =
          Settings.NONE
              .with(BrokerSettings.GLOBAL_MAX_SIZE, "200KiB")
              .with(BrokerSettings.NAME, "m" + i);
      members.add(
          new TestBroker(
              base.withSettings(top).withCluster(cluster.with(ClusterSettings.USER, USER)), i));
    }
  }

  TestBroker member(int index) {
    return members.get(index);
  }

  TestClient client(int index) {
    return member(index).connect();
  }

  /** How many messages, without news, have crossed a link. */
  int crossings() {
    return crossings;
  }

  void link(int one, int other) {
    links.computeIfAbsent(List.of(one, other), absent -> new Link(member(one), member(other)));
    links.computeIfAbsent(List.of(other, one), absent -> new Link(member(other), member(one)));
  }

  TestCluster linkAll() {
    for (int one = 0; one < members.size(); one++) {
      for (int other = 0; other < one; other++) link(one, other);
    }
    settle();
    return this;
  }

  /** Cuts one direction. */
  void cut(int from, int to) {
    Link link = links.remove(List.of(from, to));
    if (link != null) link.close();
  }

  /** Cuts one direction after it has transmitted so many messages that nobody confirms. */
  void cutInDoubt(int from, int to, int count) {
    member(from).advance(0);
    Objects.requireNonNull(links.get(List.of(from, to))).taken.stream()
        .filter(next -> !next.message().header().address().equals(Cluster.ADDRESS))
        .limit(count)
        .forEach(next -> next.delivery().sent());
    cut(from, to);
  }

  void isolate(int index) {
    for (int other = 0; other < members.size(); other++) {
      cut(index, other);
      cut(other, index);
    }
  }

  /** It comes back without links. */
  void crash(int index) {
    isolate(index);
    member(index).advance(10);
    member(index).crash();
  }

  /** Lets each link carry up to so many messages. Returns whether any did. */
  boolean step(int most) {
    boolean moved = false;
    for (Link link : links.values()) moved |= link.carry(most);
    return moved;
  }

  /** Runs until nothing moves, and fails if something never stops. */
  void settle() {
    for (int round = 0; round < 1000; round++) {
      members.forEach(member -> member.advance(10));
      if (!step(100)) return;
    }
    throw new AssertionError("the members never stop talking");
  }

  private final class Link implements Client, Receiver {
    private final TestBroker from;
    private final TestClient far;
    private final Connection connection;
    private final Session session;
    private final ArrayDeque<TestConsumer.Received> taken = new ArrayDeque<>();

    Link(TestBroker from, TestBroker to) {
      this.from = from;
      far = to.connect(USER);
      UUID id = to.engine().nodeId();
      from.await(from.engine().cluster().meet(id));
      connection = from.engine().connectAsBroker(this);
      session = connection.openSession();
      from.await(
              session.consume(
                  ConsumerSpec.of(new ConsumerSpec.ForLink(Cluster.linkQueue(id), "member")), this))
          .allow(Consumer.UNLIMITED, Consumer.UNLIMITED);
    }

    boolean carry(int most) {
      from.advance(0);
      boolean any = !taken.isEmpty();
      for (int i = 0; i < most && !taken.isEmpty(); i++) {
        TestConsumer.Received next = taken.remove();
        Header header = next.message().header();
        if (!header.address().equals(Cluster.ADDRESS)) crossings++;
        far.send(
            next.message().withHeader(header.withDestination(TestClient.queue(Cluster.ADDRESS))));
        next.delivery().sent();
        session.acknowledge(next.delivery());
      }
      from.await(session.sync());
      return any;
    }

    void close() {
      from.await(connection.close(true));
    }

    @Override
    public void deliver(Delivery delivery, Message message) {
      taken.add(new TestConsumer.Received(delivery, message));
    }

    @Override
    public void ended(BrokerException reason) {
      taken.clear();
    }

    @Override
    public Executor executor() {
      return from.loop();
    }

    @Override
    public String protocol() {
      return "link";
    }

    @Override
    public String remoteAddress() {
      return "there";
    }

    @Override
    public void disconnected(BrokerException reason) {
      taken.clear();
    }
  }
}
