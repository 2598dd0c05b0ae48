package io.letomq.core.engine;

import static io.letomq.core.engine.EngineFixture.JOBS;

import io.letomq.core.message.Destination;
import io.letomq.core.message.Message;
import io.letomq.core.session.ConsumerSpec;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.Settings;
import io.letomq.testkit.engine.TestClient;
import io.letomq.testkit.engine.TestConsumer;
import java.util.List;

/** Three members, all linked unless a test makes others. */
abstract class ClusterFixture {
  TestCluster cluster = new TestCluster(3, Settings.NONE, BrokerConfig.DEFAULT).linkAll();

  void restartWith(Settings settings, BrokerConfig base) {
    cluster = new TestCluster(3, settings, base).linkAll();
  }

  /** A consumer that every member has heard of. */
  TestConsumer consume(int member, Destination from) {
    return known(cluster.client(member).consume(from));
  }

  TestConsumer consume(int member, Destination from, String selector) {
    return known(cluster.client(member).consume(from, selector));
  }

  TestConsumer subscribe(int member, String address, String name) {
    return known(
        cluster
            .client(member)
            .consume(
                ConsumerSpec.of(new ConsumerSpec.FromSubscription(address, name, true, true))));
  }

  void close(TestConsumer consumer) {
    consumer.close();
    cluster.settle();
  }

  void send(int member, Destination to, List<String> texts) {
    TestClient client = cluster.client(member);
    texts.forEach(text -> client.send(to, text));
    cluster.settle();
  }

  void send(int member, Message message) {
    cluster.client(member).send(message);
    cluster.settle();
  }

  long jobsOn(int member) {
    return Math.max(0, cluster.client(member).depth(JOBS.name()));
  }

  private TestConsumer known(TestConsumer consumer) {
    cluster.settle();
    return consumer;
  }
}
